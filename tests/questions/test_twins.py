import pytest

from tests.support.screens import line, screen_of, written


@pytest.mark.parametrize(
    ("spans", "has_twin"),
    [
        ([line("Gate: B12", 10, 20)], True),
        ([line("Gate: B12", 0, 20)], False),
        ([line("Gate: B12", 10, 11), line("Gate: B12", 12, 20)], False),
        ([line("Host: Maria Oka", 10, 13), line("Host: Maria Okafor", 13, 20)], False),
    ],
    ids=["clear", "from the start", "flickering", "typed"],
)
def test_a_twin_needs_one_clear_first_appearance(spans, has_twin):
    (question,), _ = written(screen_of(*spans))
    assert bool(question.grounding_question) == has_twin
