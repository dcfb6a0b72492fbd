from dataclasses import replace

from reeltext.evaluation.results.quality import assess
from tests.support.reviewing import GATE, small_study


def test_a_checkers_many_wordings_of_doubt_make_one_short_line(tmp_path):
    doubts = ["OCR did not read this answer."] * 2 + [f"It read {n}." for n in range(20)]
    asked = [replace(GATE, id=f"q{n}", doubt=doubt) for n, doubt in enumerate(doubts)]
    [line] = (one for one in assess(small_study(tmp_path, asked)).findings if "Doubted" in one)
    assert line.startswith("Doubted: 2 (OCR did not read this answer), 1 (It read 0)")
    assert "and 18 more" in line
