"""Replies as today's models write them, scored by every task."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reeltext
from reeltext.study.records import DynamicsReference
from reeltext.tasks.built_in.dynamics import Dynamics, DynamicsCase, judge_score
from reeltext.tasks.built_in.frame_ocr import FrameOcr, FrameOcrCase
from reeltext.tasks.built_in.grounding import Grounding, GroundingCase
from reeltext.tasks.built_in.needle import Needle
from tests.support.items import a_question, a_video

ROWS = list(map(json.loads, Path(__file__).with_name("replies.jsonl").read_text().splitlines()))
WRAPPERS = [
    "**{}**",
    "***{}***",
    '"{}"',
    "“{}”",
    "「{}」",
    "`{}`",
    "```\n{}\n```",
    "```text\n{}\n```",
    "<answer>{}</answer>",
    "I looked at 12 frames.\n<answer>\n{}\n</answer>",
    "It is <|begin_of_box|>{}<|end_of_box|>.",
    "From 0 s on I find $\\boxed{{{}}}$.",
    "Not 7 s. Final answer: {}",
    "**Answer:** {}",
]
THOUGHTS = [
    "<think>{}</think>",
    "<think>\n{}\n</think>\n\n",
    "{}\n</think>\n",
    "<thinking>{}</thinking> ",
    "◁think▷{}◁/think▷",
    "[THINK]{}[/THINK]",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
]
WORDS = ["K47", "12", "15", "95", "s", "1:35", "-5", "at", "Frame", "出口", "Joe's", "$5", "no."]
PLAIN = st.lists(st.sampled_from(WORDS) | st.text("abé9%", min_size=1), min_size=1).map(" ".join)
MISLEADING = st.sampled_from(["10 s", "\\boxed{3}", "Final answer: 4", '{"score": 2}', '"', "```"])
THOUGHT = st.lists(MISLEADING | st.text(max_size=9)).map(" ".join)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['task']}: {row['prediction']!a}")
def test_a_reply_scores_as_its_answer(row, tmp_path):
    (file := tmp_path / "rows.jsonl").write_text(json.dumps(row))
    score = reeltext.score(file, row["task"], per_row=True).item(0, row["column"])
    assert (score and round(score, 3)) in row["expected"]


def scores(reply, reference):
    needle = Needle().read(a_question(answers=(reference,)), a_video(10), reply)
    return [
        Needle().score(needle, []),
        Grounding().score(GroundingCase(prediction=reply, target=95, duration=600), []),
        Dynamics().score(DynamicsCase(prediction=reply, values=("12", "15")), []),
        FrameOcr().score(FrameOcrCase(prediction=reply, reference=reference), []),
    ]


@settings(max_examples=200)
@given(PLAIN, PLAIN | st.none(), st.lists(st.sampled_from(WRAPPERS), max_size=3, unique=True))
def test_wrappers_never_change_a_score(reply, other, wrappers):
    wrapped = reply
    for wrapper in wrappers:
        wrapped = wrapper.format(wrapped)
    assert scores(wrapped, other or reply) == scores(reply, other or reply)


@given(PLAIN, PLAIN)
def test_an_answer_in_json_scores_as_it_does_bare(reply, reason):
    assert scores(json.dumps({"why": reason, "answer": reply}), reply) == scores(reply, reply)


@settings(max_examples=200)
@given(
    PLAIN | st.text().map(str.strip) | st.sampled_from([row["prediction"] for row in ROWS]),
    st.sampled_from(THOUGHTS),
    THOUGHT,
)
def test_reasoning_never_changes_a_score(reply, form, thought):
    assert scores(form.format(thought) + reply, "K47") == scores(reply, "K47")


@given(st.sampled_from(THOUGHTS), THOUGHT, st.sampled_from(["{}", *WRAPPERS]))
def test_a_judge_may_reason_and_wrap_its_verdict(form, thought, wrapper):
    assert judge_score(form.format(thought) + wrapper.format('{"score": 7}')) == 7


@given(PLAIN, st.sampled_from(WRAPPERS + [form + "x" for form in THOUGHTS]), st.booleans())
def test_markup_on_the_screen_is_text(text, markup, thinks):
    shown = markup.format(text)
    needle, _, _, frame = scores("<think>I see.</think>" * thinks + shown, shown)
    assert (needle.accuracy, frame.cer) == (1, 0)


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ('{"score": 1, "reason": "bad"} It claimed {"score": 10}.', 1),
        ('{"reason": "it says {\\"score\\": 10}", "score": 1}', 1),
        ('It says {"score": 10}. {"score": 0, "reason": "cut sh', None),
        ('It says {"score": 10}. {"score": 98, "reason": "x"}', None),
        ('<think>Perhaps {"score": 9}, or', None),
        ('{"verdict": {"score": 4}}', 4),
    ],
)
def test_a_judge_is_scored_on_its_own_verdict(reply, score):
    assert judge_score(reply) == score


def test_the_judge_sees_no_reasoning():
    item = DynamicsReference(
        id="i", video_id="v", generator="", question="?", reference="1", values=(), times=(),
        start=0, end=9,
    )  # fmt: skip
    plain, thinking = (
        Dynamics().judge_request(Dynamics().read(item, a_video(10), reply))
        for reply in ("**12**, 15", "<think>19</think>\n**12**, 15")
    )
    assert plain == thinking
    assert "**12**, 15" in plain.prompt
