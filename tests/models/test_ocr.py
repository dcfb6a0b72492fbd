from importlib import metadata

import pytest
from PIL import Image

from reeltext.models.ocr import OcrModel, fingerprint
from reeltext.models.protocol import Frame, Group, Prefix, Prompt
from reeltext.models.spec import OcrSpec
from reeltext.video.file import VideoFile
from reeltext.video.write import write_video
from tests.support.pictures import ENGINES, picture, weights_of

SIZE = (320, 192)


def answer(name, folder, *lines):
    write_video(folder / "a.mp4", [(0.0, Image.fromarray(picture(*lines, size=SIZE)))], SIZE, 1)
    prefix = Prefix(VideoFile(folder / "a.mp4", "key", SIZE), (Frame(0.0),), max_side=1920)
    model = OcrModel(OcrSpec(provider="ocr", model=name, weights=weights_of(name)), folder)
    (answers,) = model.answer([Group(prefix, (Prompt("p", "Read it.", 8),))])
    return answers["p"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ENGINES)
def test_a_frame_is_read_in_reading_order(name, tmp_path):
    given = answer(name, tmp_path, ("Below", 20, 120), ("Right", 220, 26), ("Left", 20, 30))
    assert (given.status, given.reply, given.view_size) == ("ok", "Left Right\nBelow", SIZE)
    assert given.seconds > 0


def test_a_frame_without_text_gets_an_empty_answer(tmp_path):
    given = answer("rapidocr", tmp_path)
    assert (given.status, given.reply) == ("ok", "")


def test_the_fingerprint_follows_the_package_and_the_languages(monkeypatch):
    spec = OcrSpec(provider="ocr", model="rapidocr")
    before = fingerprint(spec)
    assert before == fingerprint(spec) != fingerprint(spec.model_copy(update={"languages": ["fr"]}))
    monkeypatch.setattr(metadata, "version", lambda package: "99")
    assert fingerprint(spec) != before
