import shutil

import pytest

from reeltext.asking.ledger import dollars_spent
from reeltext.asking.request import Request
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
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


class Echo(SimpleModel):
    def reply(self, context, prompt, max_tokens):
        return prompt


def statuses(study, more, cap, count=5):
    write_text(study.models / "m.toml", f'provider = "python"\nmodel = "{__name__}:Echo"\n{more}')
    requests = [Request(prompt=f"q{number}", max_tokens=8) for number in range(count)]
    return [outcome.answer.status for outcome in Runner(study, cap).ask("m", requests, "")]


def test_under_a_cap_a_python_model_needs_a_price_or_the_word_that_it_is_free(tmp_path):
    study = StudyFolder.create(tmp_path)
    with pytest.raises(ReeltextError, match=r"\[prices\], or free = true"):
        statuses(study, "", cap=1)
    assert statuses(study, "free = true", cap=0) == ["ok"] * 5


@pytest.mark.parametrize("prices", ["request = 1", "output = 125_000"])
def test_a_priced_python_model_stops_at_the_cap_and_its_answers_outlive_the_cache(tmp_path, prices):
    study = StudyFolder.create(tmp_path)
    for _run in range(2):
        assert statuses(study, f"prices.{prices}", cap=3.5) == ["ok"] * 3 + ["error"] * 2
        shutil.rmtree(study.cache, ignore_errors=True)
    assert dollars_spent(study.paid) == 3


def test_adding_prices_to_a_python_model_asks_nothing_again(tmp_path):
    study = StudyFolder.create(tmp_path)
    statuses(study, "", cap=None)
    assert statuses(study, "prices.request = 1", cap=0) == ["ok"] * 5
