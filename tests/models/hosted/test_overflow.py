"""A server that has less room than its model's file says."""

import json

import pytest

from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.files import append_record, read_records, read_toml
from reeltext.models.hosted.model import HostedModel
from reeltext.models.hosted.overflow import frames_that_fit, is_too_large
from reeltext.models.registry import EXAMPLES
from reeltext.models.spec import HostedSpec
from reeltext.study.folder import StudyFolder
from tests.support.api_server import Raw
from tests.support.groups import GreyVideo, group_of
from tests.support.studies import configure

VIEW = View(video=GreyVideo(), times=tuple(map(float, range(32))))
OLLAMA = "request ({needed} tokens) exceeds the available context size ({context} tokens)"


def with_context(context, words=OLLAMA):
    def script(asked):
        if (needed := 1024 * len(asked.images) + len(asked.text)) <= context:
            return "B12"
        return Raw(400, {"error": {"message": words.format(needed=needed, context=context)}})

    return script


def ask(study, *prompts):
    requests = [Request(view=VIEW, prompt=prompt, max_tokens=8) for prompt in prompts]
    return Runner(study).ask_for_scoring("m", requests, "")


@pytest.fixture
def study(tmp_path):
    return StudyFolder.create(tmp_path)


@pytest.mark.parametrize(
    ("message", "frames"),
    [
        (OLLAMA.format(needed=40000, context=10000), 9),
        ("You passed 20000 input tokens. However, the model's context length is only 10000", 18),
        ("This model's maximum context length is 5000 tokens. However, you requested 10000", 18),
        ("prompt is too long: 400000 tokens > 200000 maximum", 18),
        ("The input token count (200) exceeds the maximum number of tokens allowed (100)", 18),
        ("At most 5 image(s) may be provided in one prompt.", 5),
        ("prompt too long; exceeded max context length by 9 tokens", 30),
        ("the input length exceeds the context length", 30),
    ],
)
def test_each_servers_words_tell_how_many_of_40_frames_fit(message, frames):
    assert is_too_large(message.lower())
    assert frames_that_fit(message, 40) == frames


@pytest.mark.parametrize(("words", "frames", "sent"), [(OLLAMA, 14, 4), ("too many images", 13, 6)])
def test_an_overflow_is_thinned_and_asked_again(serve, study, words, frames, sent):
    server = serve(with_context(16384, words))
    server.register(study, "m", concurrency=1)
    for _run in range(2):
        outcomes = ask(study, "a", "b", "c")
        assert {(o.answer.reply, o.fit, len(o.times)) for o in outcomes} == {
            ("B12", "thin", frames)
        }
    assert (len(server.asked), len(server.asked[-1].images)) == (sent, frames)

    server.script = with_context(65536)
    server.register(study, "m", limits={"context_tokens": 65536})
    assert [outcome.fit for outcome in ask(study, "a")] == ["whole"]


def test_a_prompt_that_never_fits_costs_the_others_no_frames(serve, study):
    serve(with_context(34000)).register(study, "m", concurrency=1)
    huge, plain = ask(study, "x" * 40000, "a")
    assert (huge.answer.status, plain.fit) == ("error", "whole")


@pytest.mark.parametrize(("rule", "context"), [("thin", 500), ("overflow", 16384)])
def test_what_cannot_be_thinned_is_asked_again_once_there_is_room(serve, study, rule, context):
    server = serve(with_context(context))
    server.register(study, "m", overflow=rule)
    [outcome] = ask(study, "a")
    assert (outcome.answer.status, "raise its context" in outcome.answer.detail) == ("error", True)
    server.script = with_context(65536)
    assert [(o.answer.reply, o.fit) for o in ask(study, "a")] == [("B12", "whole")]


def test_an_overflow_that_an_earlier_release_stored_is_asked_again(serve, study):
    serve("B12").register(study, "m")
    ask(study, "a")
    (log,) = study.paid.glob("*/*.jsonl")
    (pack,) = read_records(log)
    log.unlink()
    append_record(log, json.loads(json.dumps(pack).replace('"ok"', '"overflow"')))
    configure(study, format=1)
    StudyFolder(study.root, rewrite=True)
    assert [outcome.answer.status for outcome in ask(study, "a")] == ["ok"]


def test_the_ollama_example_has_room_for_32_frames_as_ollama_counts_them():
    model = HostedModel(spec := HostedSpec(**read_toml(EXAMPLES / "ollama.toml")))
    group = group_of("Which gate?", video=GreyVideo(size=(1920, 1080)), frames=32)
    assert model.fits(group)
    assert model.estimate(group)[0].input_tokens > 32 * 1024
    assert f"LENGTH={spec.limits.context_tokens} " in (EXAMPLES / "ollama.toml").read_text()
