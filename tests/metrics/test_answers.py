import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.metrics.answers import final_answer
from reeltext.metrics.reasoning import split_reasoning


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("\\boxed{\\text{Gate B12}}", "Gate B12"),
        ("\\[ \\boxed{50\\%} \\]", "50%"),
        ("First \\boxed{1}, but no: \\boxed{2}", "2"),
        ("It is blue. **Final answer: K47**", "K47"),
        ("### Final Answer\nK47", "K47"),
        ("**Answer**: K47\nExplanation: the board says so", "K47"),
        ("I looked. So the answer is K47", "K47"),
        ("看到了。答案：出口", "出口"),
        ("<answer>K47", "K47"),
        ("**K47**<|im_end|>", "K47"),
        ('{"gate": 1.50}', "1.50"),
        ('["Pier 9", "closed"]', "Pier 9\nclosed"),
        ('[{"bbox_2d": [1, 2, 3, 4], "text_content": "Exit"}]', "Exit"),
        ("Here is the text:\n```\nPier 9\n```", "Pier 9"),
        ('"He said "go" twice"', 'He said "go" twice'),
        ("'Joe's'", "Joe's"),
        ("K47<think>Was that right?</think>", "K47"),
    ],
)
def test_the_answer_is_found(reply, answer):
    assert final_answer(reply, verbatim=True) == answer


@pytest.mark.parametrize(
    "text",
    [
        "Type `</think>` to stop",
        "The tags <think>x</think> hold it",
        "Use the <answer> tag",
        "We answer: always",
        "$5 or 6$ each",
        "$5 - $9",
        "*****",
        "* one *",
        "**a** and **b**",
        "「a」と「b」",
        "```\na\n```\nor\n```\nb\n```",
        "[Music]",
        "\\boxed{never closed",
        " padded ",
    ],
)
def test_text_that_only_looks_like_markup_stays(text):
    assert final_answer(text, verbatim=True) == text


def test_a_misread_text_keeps_the_markup_that_its_reference_has():
    assert final_answer("`__imit__`", ["__init__"]) == "__imit__"
    assert final_answer("Quiz 3\nAnswer: 41", ["Quiz 3 Answer: 42"]) == "Quiz 3\nAnswer: 41"


def test_only_a_brief_answer_ends_with_its_paragraph():
    reply = "**Answer:** K47\n\nThe board shows it."
    assert final_answer(reply, brief=True) == "K47"
    assert final_answer(reply) == "K47\n\nThe board shows it."


def test_reasoning_is_kept_even_when_it_was_cut_off():
    assert split_reasoning("<think>a</think><think>b</think> c") == ("a\n\nb", "c")
    assert split_reasoning("<think>a, and") == ("a, and", "")


PIECES = ["<think>", "</think>", "<answer>", "\\boxed{", "Answer:", *'{}[]"*`$\n a1']


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_an_answer_is_never_longer_than_its_reply(reply, verbatim):
    assert len(final_answer(reply, verbatim=verbatim)) <= len(reply)
