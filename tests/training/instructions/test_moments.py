from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import Settings
from reeltext.training.instructions.clips import random_clips
from reeltext.training.instructions.moments import timeline_examples
from tests.support.screens import line, screen_of

TRUE_TIMES = Settings(instructions=InstructionSettings(time_answer="true"))


def test_times_count_from_the_start_of_the_clip():
    second = random_clips(screen_of(seconds=900).video, TRUE_TIMES)[1]
    screen = screen_of(line("Oslo Harbour", second.start + 7, second.start + 50), seconds=900)
    (example,) = timeline_examples(screen, TRUE_TIMES)
    assert example.replies == ("7",)
    assert (example.clip_starts, example.times[0]) == ((second.start,), 0)
    assert example.duration == second.end - second.start


def test_a_line_that_comes_twice_is_not_asked():
    spans = line("Oslo Harbour", 0, 9), line("Bergen Quay", 10, 19), line("Oslo Harbour", 20, 29)
    (example,) = timeline_examples(screen_of(*spans, seconds=30), TRUE_TIMES)
    assert example.replies == ("10",)


def test_a_crowded_screen_does_not_crowd_out_other_times():
    crowd = [line(f"Platform {n + 10}", 0, 9, y=40 * n) for n in range(9)]
    settings = Settings(instructions=InstructionSettings(time_answer="true", turns=2))
    (example,) = timeline_examples(
        screen_of(*crowd, line("Bergen Quay", 10, 19), seconds=30), settings
    )
    assert sorted(example.replies) == ["0", "10"]
