from reeltext.asking.request import Request
from reeltext.asking.runner import Runner
from reeltext.files import write_text
from reeltext.models.custom import SimpleModel
from reeltext.study.folder import StudyFolder


class Careless(SimpleModel):
    def reply(self, context, prompt, max_tokens):
        return {"nothing": None, "gate": "K47"}[prompt]


def test_a_python_models_none_or_exception_costs_only_that_answer(tmp_path):
    study = StudyFolder.create(tmp_path)
    write_text(study.models / "m.toml", f'provider = "python"\nmodel = "{__name__}:Careless"')
    requests = [Request(prompt=text, max_tokens=8) for text in ("nothing", "unknown", "gate")]
    answers = [outcome.answer for outcome in Runner(study).ask("m", requests, "")]
    assert [(answer.status, answer.detail) for answer in answers] == [
        ("error", "the model gave NoneType, not text"),
        ("error", "KeyError: 'unknown'"),
        ("ok", ""),
    ]
