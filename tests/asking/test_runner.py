import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from reeltext.asking.ledger import dollars_spent
from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.models.protocol import Answer
from reeltext.study.folder import StudyFolder
from tests.support.items import PIXELS
from tests.support.scripted import Scripted
from tests.support.studies import configure

VIEW = View(video=PIXELS, times=tuple(range(8)))


@pytest.fixture
def study(tmp_path):
    return StudyFolder.create(tmp_path)


def requests(count, view=VIEW):
    return [Request(view=view, prompt=f"q{number}", max_tokens=8) for number in range(count)]


def ask(study, asked, limit=None, model="m"):
    return Runner(study, limit).ask(model, asked, "test")


def test_requests_that_share_frames_form_one_group_and_repeats_are_asked_once(study, cast):
    model = cast.add(study, "m")
    outcomes = ask(study, requests(2) + requests(1, VIEW.thinned(2)) + requests(3))
    assert [outcome.answer.reply for outcome in outcomes] == ["q0", "q1", "q0", "q0", "q1", "q2"]
    assert [len(group.prompts) for group in model.groups] == [3, 1]


def test_a_run_killed_at_the_eighth_question_resumes_there(study, cast):
    def dies(text, _times):
        if text == "q7":
            raise KeyboardInterrupt
        return text

    cast.add(study, "m", Scripted(dies))
    with pytest.raises(KeyboardInterrupt):
        ask(study, requests(10))
    (log,) = study.paid.glob("*/*.jsonl")
    log.write_bytes(log.read_bytes() + b'\n{"torn": {"ans')
    model = cast.add(study, "m")
    ask(study, requests(10))
    ask(study, requests(10))
    assert model.asked == ["q7", "q8", "q9"]


def test_another_video_with_the_same_question_is_asked_anew(study, cast):
    model = cast.add(study, "m")
    ask(study, requests(1) + requests(1, replace(VIEW, video=replace(PIXELS, key="other"))))
    assert len(model.asked) == 2


def test_an_error_is_asked_again_and_a_refusal_is_not(study, cast):
    cast.add(study, "m", Scripted(lambda text, _: Answer("error" if text == "q0" else "refused")))
    assert [outcome.answer.status for outcome in ask(study, requests(2))] == ["error", "refused"]
    model = cast.add(study, "m")
    ask(study, requests(2))
    assert model.asked == ["q0"]


def test_paid_answers_outlive_the_cache(study, cast):
    model = cast.add(study, "m", Scripted(usd=1))
    ask(study, requests(2))
    shutil.rmtree(study.cache, ignore_errors=True)
    ask(study, requests(2))
    assert len(model.asked) == 2


def test_two_commands_at_once_ask_each_request_once(study, cast):
    model = cast.add(study, "m")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: ask(study, requests(30)), range(3)))
    assert len(model.asked) == 30


@pytest.mark.parametrize(
    ("rule", "status", "fit", "times"),
    [
        ("thin", "ok", "thin", (1, 4, 6)),
        ("extrapolate", "ok", "extrapolate", VIEW.times),
        ("overflow", "overflow", "overflow", ()),
    ],
)
def test_the_models_file_decides_on_too_many_frames(study, cast, rule, status, fit, times):
    model = cast.add(study, "m", Scripted(most_frames=3), f'overflow = "{rule}"')
    (outcome,) = ask(study, requests(1))
    assert (outcome.answer.status, outcome.fit, outcome.times) == (status, fit, times)
    assert [tuple(group.prefix.times) for group in model.groups] == ([times] if times else [])


def test_changing_the_overflow_rule_asks_again_only_what_did_not_fit(study, cast):
    asked = requests(1) + requests(1, VIEW.thinned(2))
    cast.add(study, "m", more='max_frames = 3\noverflow = "overflow"')
    ask(study, asked)
    model = cast.add(study, "m", more="max_frames = 4")
    assert [outcome.fit for outcome in ask(study, asked)] == ["thin", "whole"]
    assert [len(group.prefix.times) for group in model.groups] == [4]


def test_raising_a_services_limit_asks_again_only_what_was_thinned(study, cast):
    asked = requests(1) + requests(1, VIEW.thinned(2))
    cast.add(study, "m", Scripted(most_frames=3), "limits.images = 3")
    ask(study, asked)
    model = cast.add(study, "m", more="limits.images = 8")
    ask(study, asked)
    assert [len(group.prefix.times) for group in model.groups] == [8]


def test_a_services_own_frame_limits_are_never_met_with_a_larger_stored_answer(study, cast):
    for limit, frames, side in [("", 8, 512), ("image_side = 64", 8, 64), ("images = 2", 2, 512)]:
        model = cast.add(study, "m", more=f"[limits]\n{limit}")
        ask(study, requests(1))
        assert [(len(g.prefix.times), g.prefix.max_side) for g in model.groups] == [(frames, side)]


def test_half_an_emoji_does_not_spoil_the_store(study, cast):
    cast.add(study, "m", Scripted(lambda *_: "ok \ud83d"))
    assert ask(study, requests(1))[0].answer.reply == "ok ?"


def test_a_prompt_that_never_fits_does_not_cost_the_others_their_frames(study, cast):
    cast.add(study, "m")
    huge, plain = ask(study, [Request(view=VIEW, prompt="x" * 3000, max_tokens=8), *requests(1)])
    assert (huge.answer.status, plain.times, plain.fit) == ("overflow", VIEW.times, "whole")


def test_thinned_frames_are_told_their_own_times(study, cast):
    model = cast.add(study, "m", more="max_frames = 2")
    ask(study, requests(1, replace(VIEW, time_prompt="list", duration=8)))
    assert "2 frames were uniformly sampled" in model.groups[0].prefix.parts[-1]
    assert "2s, 6s." in model.groups[0].prefix.parts[-1]


def test_a_blind_model_gets_no_frames(study, cast):
    model = cast.add(study, "m", more="blind = true")
    ask(study, requests(1))
    assert (model.groups[0].prefix.video, model.groups[0].prefix.parts) == (None, ())


def test_the_cap_covers_every_model_and_raising_it_resumes(study, cast):
    first = cast.add(study, "m", Scripted(usd=1, worst_usd=2))
    second = cast.add(study, "judge", Scripted(usd=1, worst_usd=2))
    ask(study, requests(2), limit=6)
    outcomes = ask(study, requests(10), limit=6, model="judge")
    assert [outcome.answer.status for outcome in outcomes] == ["ok"] * 3 + ["error"] * 7
    assert dollars_spent(study.paid) == 5
    ask(study, requests(10), limit=20, model="judge")
    assert (len(first.asked), len(second.asked)) == (2, 10)


def test_a_cap_refuses_a_vendors_model_without_prices(study):
    study.models.mkdir()
    (study.models / "m.toml").write_text('provider = "openai"\nmodel = "x"')
    with pytest.raises(ReeltextError, match="no prices"):
        ask(study, requests(1), limit=5)


def test_an_estimate_counts_only_what_is_not_stored(study, cast):
    model = cast.add(study, "m", Scripted(usd=1, worst_usd=2))
    ask(study, requests(2))
    estimate = Runner(study).estimate("m", requests(5))
    assert (estimate.stored, estimate.requests, estimate.usd) == (2, 3, 6)
    assert len(model.asked) == 2


def test_a_cap_refuses_a_server_that_takes_a_key_and_has_no_prices(study, cast):
    model = cast.add(study, "m", more='api_key_env = "KEY"')
    with pytest.raises(ReeltextError, match="no prices"):
        ask(study, requests(1), limit=5)
    assert not model.asked


def test_reasoning_is_set_apart_for_all_but_scoring(study, cast):
    cast.add(study, "m", Scripted(lambda *_: "<think>No, wait.</think>Yes"))
    answer = ask(study, requests(1))[0].answer
    assert (answer.reply, answer.reasoning) == ("Yes", "No, wait.")
    assert Runner(study).ask_for_scoring("m", requests(1), "")[0].answer.reply.startswith("<think>")


@pytest.mark.parametrize(
    "reply", [Answer("truncated"), Answer("truncated", "I see a"), "", "<think>Well"]
)
def test_a_run_whose_first_replies_lack_answers_stops_and_stays_stopped(study, cast, reply):
    model = cast.add(study, "m", Scripted(lambda *_: reply))
    for _run in range(2):
        with pytest.raises(ReeltextError, match="reasoning_tokens"):
            Runner(study).ask_for_scoring("m", requests(50), "")
    assert len(model.asked) == 8
    configure(study, checks={"max_cut_off_rate": 1})
    Runner(StudyFolder(study.root)).ask_for_scoring("m", requests(50), "")
    assert len(model.asked) == 50


def test_many_small_runs_without_an_answer_stop_too(study, cast):
    model = cast.add(study, "m", Scripted(lambda *_: Answer("truncated")))
    ask(study, requests(3))
    ask(study, requests(3, VIEW.thinned(2)))
    with pytest.raises(ReeltextError, match="cut off or empty"):
        ask(study, requests(3, VIEW.thinned(1)))
    assert len(model.asked) == 6


def test_one_answer_blank_frames_or_a_gates_cut_reply_stop_nothing(study, cast):
    model = cast.add(study, "m", Scripted(lambda text, _: "K47" if text == "q7" else ""))
    Runner(study).ask_for_scoring("m", requests(20), "")
    blank = [replace(each, prompt=f"{each.prompt}?", may_be_empty=True) for each in requests(20)]
    Runner(study).ask_for_scoring("m", blank, "")
    gate = cast.add(study, "gate", Scripted(lambda *_: Answer("truncated", "Yes, it")))
    ask(study, requests(20), model="gate")
    assert (len(model.asked), len(gate.asked)) == (40, 20)


@pytest.mark.parametrize("given", [{"q": Answer("ok", None)}, {"q": None}, {}, None])
def test_what_is_no_answer_is_an_error(study, cast, given):
    def answer(groups):
        for group in groups:
            yield given and {group.prompts[0].key: given["q"]}

    cast.add(study, "m").answer = answer
    assert [outcome.answer.status for outcome in ask(study, requests(2))] == ["error"] * 2
