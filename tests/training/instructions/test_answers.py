from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import TASKS
from reeltext.training.instructions.answers import planned_turns
from tests.support.items import PIXELS, a_question, a_video


def replies(task, start, end, **settings):
    """Grounding's 16 frames are 100 s apart."""
    question = a_question(time=start, start=start, end=end, grounding_question="When?")
    chosen = Settings(instructions=InstructionSettings(**settings))
    turns = planned_turns(TASKS[task], question, a_video(1600), PIXELS, chosen)
    return [turn.reply for turn in turns]


def test_the_time_taught_is_the_first_frame_that_shows_the_text():
    assert replies("grounding", 190.5, 320) == ["200"]


def test_the_true_time_can_be_taught_instead():
    assert replies("grounding", 190.5, 320, time_answer="true") == ["190.5"]


def test_text_between_frames_teaches_nothing_unless_asked_to():
    assert replies("grounding", 110, 200) == []
    assert replies("grounding", 110, 200, visible_only=False) == ["110"]


def test_a_needle_is_taught_once_for_each_window_that_shows_it():
    assert replies("needle", 110, 200) == ["B12", "B12"]
