import queue

import pytest

from reeltext import progress as module
from reeltext.progress import WorkCounter, progress, relaying, spoken_duration, working_on


@pytest.fixture
def log(monkeypatch):
    """The lines that a run's log gets, with almost no pause between them."""
    monkeypatch.setattr(module, "SECONDS_BETWEEN_LINES", 0.01)
    with relaying((lines := queue.Queue()).put):
        yield lines


def next_with(log, text):
    while text not in (line := log.get(timeout=60)):
        pass
    return line


def test_a_file_gets_lines_while_one_item_is_still_in_progress(log, capsys):
    with progress("Asking [m]", 4) as advance:
        assert "left" not in next_with(log, "Asking [m]: 0 of 4 (0%)")
        advance(1)
        lines = [next_with(log, "1 of 4 (25%)") for _ in range(2)]
    assert all(line.endswith(" left") for line in lines)
    assert set(lines) <= set(capsys.readouterr().err.splitlines())


def test_work_that_counts_nothing_says_that_it_goes_on(log):
    with working_on("shots"):
        assert log.get(timeout=60).startswith("Still working on shots: ")


def test_the_time_left_follows_the_recent_pace_and_not_a_leap_through_the_cache():
    times = iter([0, 30, 60, 90])
    counter = WorkCounter("Reading", 1000, lambda: next(times))
    counter.advance(800)
    counter.next_line()
    counter.advance(10)
    assert counter.next_line() == "Reading: 810 of 1000 (81%), 1 min 0 s so far, about 10 min left"
    assert counter.next_line().endswith("about 19 min left")


@pytest.mark.parametrize(
    ("seconds", "exact", "rough"),
    [(45, "45 s", "45 s"), (100, "1 min 40 s", "2 min"), (3599, "59 min 59 s", "1 h 0 min")],
)
def test_durations(seconds, exact, rough):
    assert (spoken_duration(seconds), spoken_duration(seconds, rough=True)) == (exact, rough)
