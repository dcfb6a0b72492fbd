import json

import pytest

from reeltext.models.protocol import Answer
from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import Settings
from reeltext.training.instructions.captions import (
    CAPTION_PROMPT,
    LOOPED,
    NO_TEXT_QUOTED,
    caption_example,
    caption_video,
)
from tests.support.screens import DOWN, Replying, line, screen_of

SCREEN = screen_of(
    line("Oslo Harbour", 0, 10),
    line("Never sampled", 10.1, 12.4),
    line("Gate B12", 20, 40),
    seconds=40,
)
WITH_MODEL = Settings(instructions=InstructionSettings(captioner="writer"))
DIALOGUE = json.dumps({"turns": [{"question": "Which\ngate?", "reply": "B12."}]})


def captions(caption, dialogue=DIALOGUE):
    ask = Replying(lambda request: caption if request.view.times else dialogue)
    return caption_video(SCREEN, WITH_MODEL, ask), ask.requests


def test_without_a_model_the_caption_lists_what_the_frames_show():
    (found,) = caption_video(SCREEN, Settings(), None)
    assert found.caption == 'The clip shows the text "Oslo Harbour". Later: "Gate B12".'
    assert found.replies == ('"Oslo Harbour".', '"Gate B12".')


def test_a_clip_with_no_text_has_no_caption():
    assert caption_video(screen_of(), Settings(), None) == []


def test_the_captioner_gets_the_ocr_text_and_the_model_in_training_does_not():
    (found,), (first, second) = captions("A sign says Gate B12.")
    example = caption_example(found, SCREEN.video, SCREEN.file, WITH_MODEL)
    assert '["Oslo Harbour", "Gate B12"]' in first.prompt
    assert '"A sign says Gate B12."' in second.prompt
    assert example.prompts == (CAPTION_PROMPT, "Which gate?")
    assert example.replies == ("A sign says Gate B12.", "B12.")
    assert example.times == first.view.times
    assert example.dialogue


def test_a_model_that_cannot_write_json_gets_the_timelines_dialogue():
    (found,), _ = captions("A sign says Gate B12.", "Sure! Here you go.")
    assert found.replies == ('"Oslo Harbour".', '"Gate B12".')


def test_a_caption_cut_short_loses_its_repeats_and_its_last_sentence():
    (found,), _ = captions(Answer("truncated", 'It says "Gate B12." Boats. Boats. Bo'))
    assert found.caption == 'It says "Gate B12." Boats.'


def test_a_caption_that_quotes_nothing_is_in_doubt():
    assert [found.doubt for found in captions("Some boats.")[0]] == [NO_TEXT_QUOTED]


def test_a_caption_that_loops_is_in_doubt():
    assert [found.doubt for found in captions("It says Gate B12. " * 9)[0]] == [LOOPED]


@pytest.mark.parametrize(
    "replies", [(DOWN, DIALOGUE), (Answer("refused", "I cannot."), DIALOGUE), ("Gate B12.", DOWN)]
)
def test_a_failure_gives_no_caption(replies):
    assert captions(*replies)[0] == []
