"""Still pictures that are long, tilted or hard to read."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

from reeltext.questions.video_text import MIN_ANSWER_CONFIDENCE
from reeltext.text.boxes import text_of
from reeltext.text.engine import read_frame
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.timeline import read_video
from tests.support.pictures import picture
from tests.support.scripts import written
from tests.support.studies import reeltext


@pytest.mark.slow
def test_a_long_screenshot_is_read_from_top_to_bottom(tmp_path):
    lines = [(f"Order {101 + n} was shipped", 20, 100 + 1400 * n) for n in range(10)]
    Image.fromarray(picture(*lines, size=(400, 14_000), text_size=16)).save(tmp_path / "long.png")
    printed = reeltext(None, "read", tmp_path / "long.png", "--format", "vtt")
    assert printed.strip().splitlines()[-10:] == [text for text, _x, _y in lines]


@pytest.mark.parametrize("degrees", [-6, 3, 6])
def test_each_item_of_a_tilted_receipt_has_its_own_price(degrees):
    rows = [("GREEN TEA", "3.40"), ("RYE BREAD", "5.15"), ("OLIVE OIL", "12.80"), ("SUM", "21.35")]
    cells = (
        (text, x, 120 + 45 * n)
        for n, row in enumerate(rows)
        for text, x in zip(row, (80, 520), strict=True)
    )
    level = Image.fromarray(picture(*cells, size=(700, 420), text_size=26))
    tilted = np.array(level.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white"))
    assert text_of(read_frame(EngineChoice().load(), tilted)) == "\n".join(map(" ".join, rows))


@pytest.mark.slow
@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize(
    "text", ["Hải Phòng", "Hà Nội", "Đà Nẵng", "Cần Thơ", "Phở bò", "Việt Nam"]
)
def test_a_word_that_loses_a_letter_is_never_sure_enough_for_an_answer(text, quick):
    lines = read_frame(EngineChoice(quick=quick).load(), written(text))
    assert all(x.text == text or x.confidence < MIN_ANSWER_CONFIDENCE for x in lines), lines


@pytest.mark.parametrize("text", ["Crème brûlée", "Über die Straße", "Mañana sí", "Joining in"])
def test_accents_that_are_read_cost_no_confidence(text):
    (line,) = read_frame(EngineChoice().load(), written(text))
    assert (line.text, line.confidence >= MIN_ANSWER_CONFIDENCE) == (text, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spoil", [lambda x: x.rotate(180), lambda x: x.filter(ImageFilter.GaussianBlur(4))]
)
def test_unread_latin_text_is_not_blamed_on_its_script(spoil, tmp_path, capsys):
    spoil(Image.fromarray(written("Departures from gate four"))).save(tmp_path / "sign.png")
    spans = read_video(tmp_path / "sign.png").spans
    assert not any(span.language for span in spans)
    assert "another script" not in capsys.readouterr().err
