import shutil
import subprocess
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from reeltext.errors import ReeltextError
from reeltext.text.blocks import join_lines
from reeltext.text.boxes import text_of
from reeltext.text.engine import Reading, quad_of, read_frame, read_lines
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.engines.paddle import networks
from reeltext.text.engines.paddle.recogniser import PaddleRecogniser, _in_reading_order
from reeltext.text.engines.scripts import sources, tesseract
from reeltext.text.engines.scripts.languages import LANGUAGES
from reeltext.text.engines.scripts.tesseract import Tesseract
from reeltext.text.engines.scripts.tesseract_process import end_processes
from reeltext.text.span import Span
from tests.support.pictures import picture, weights_of
from tests.support.scripts import LINES, font, reading, written


def lines_of(choice, frame):
    engine = choice.load()
    return read_lines(engine, frame, engine.detect(frame, [(0, len(frame))], 80_000))


@pytest.mark.slow
@pytest.mark.parametrize("code", LINES)
def test_a_named_language_is_read_to_the_letter(code):
    text, family = LINES[code]
    assert text_of(lines_of(reading(code), written(text, family))) == text


@pytest.mark.parametrize("text", ["МОСКВА", "Новый iPhone 15", "STOP", "Room 14"])
def test_latin_and_its_cyrillic_look_alikes_are_told_apart(text):
    choice = EngineChoice(languages=("en", reading("ru") and "RU-ru"))
    assert text_of(lines_of(choice, written(text))) == text


@pytest.mark.parametrize("code", sorted(set(LINES) - {"vi"}))
def test_letters_that_the_default_lacks_make_no_sure_reading(code):
    assert max(line.confidence for line in lines_of(EngineChoice(), written(*LINES[code]))) < 0.8


def test_no_listed_language_is_wholly_in_the_bundled_alphabet():
    alphabet = set(networks.recogniser(networks.RECOGNISER, None)[1])
    letters = [letter for letter in map(chr, range(0xD800)) if letter.isalpha()]
    for script in {language.script for language in LANGUAGES.values()}:
        assert any(script.fits(letter) for letter in letters if letter not in alphabet)


def test_a_language_with_no_recogniser_says_how_to_get_one(monkeypatch, tmp_path):
    monkeypatch.setattr(sources, "_tesseract_packs", frozenset)
    with pytest.raises(ReeltextError, match=r"curl .*korean_PP-OCRv5.*https.*tesseract-ocr-kor"):
        EngineChoice(languages=("ko",), weights=tmp_path).load()


def test_a_pack_that_is_installed_meanwhile_is_used_by_the_same_process(monkeypatch, tmp_path):
    reading("ko")
    listing = subprocess.check_output(["tesseract", "--list-langs"], text=True)
    packs, choice = Path(listing.split('"')[1]), EngineChoice(languages=("ko",), weights=tmp_path)
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    monkeypatch.setattr(sources, "_LISTING_SECONDS", 1e-6)
    with pytest.raises(ReeltextError, match="tesseract-ocr-kor"):
        choice.load()
    before = choice.fingerprint()
    for name in ("kor.traineddata", "eng.traineddata"):
        (tmp_path / name).symlink_to(packs / name)
    assert [line.text for line in lines_of(choice, written(*LINES["ko"]))] == [LINES["ko"][0]]
    assert choice.fingerprint() != before
    end_processes()  # Theirs is this test's folder of packs.


def test_a_downloaded_network_is_preferred_and_judged_by_its_alphabet(tmp_path):
    choice = EngineChoice(languages=("ko",), weights=tmp_path)
    before, file = choice.fingerprint(), sources.network_file(LANGUAGES["ko"], tmp_path)
    file.write_text("<html>Not found</html>")
    assert choice.fingerprint() != before
    with pytest.raises(ReeltextError, match="not a whole network"):
        choice.load()
    shutil.copy(networks.RECOGNISER, file)
    with pytest.raises(ReeltextError, match="lacks the letters of Korean"):
        choice.load()


def test_another_of_rapidocrs_networks_reads_on_the_same_boxes():
    weights_of("rapidocr-legacy")
    older = files("rapidocr_onnxruntime") / "models" / "ch_PP-OCRv4_rec_infer.onnx"
    frame = picture(("Harbour", 20, 20), size=(256, 96))
    quads = EngineChoice().load().detect(frame, [(0, 96)], 40_000)
    assert PaddleRecogniser(older).recognise(frame, quads)[0][0] == "Harbour"


def test_a_networks_arabic_is_turned_round_but_not_its_numbers():
    assert _in_reading_order("12:30 " + "الساعة"[::-1]) == "الساعة 12:30"


@pytest.mark.parametrize("turn", [90, -90])
def test_a_line_is_read_upward_or_downward(turn):
    level = Image.fromarray(picture(("Monthly rainfall", 30, 110), size=(256, 256)))
    lines = read_frame(EngineChoice().load(), np.array(level.rotate(turn)))
    assert text_of(lines) == "Monthly rainfall"


def test_an_interlaced_ticker_is_read_though_nothing_flags_it():
    frame, later = (picture(("Markets close higher", x, 60), size=(480, 160)) for x in (60, 54))
    frame[1::2] = later[1::2]
    assert text_of(read_frame(EngineChoice().load(), frame)) == "Markets close higher"


def test_hebrew_words_are_joined_from_the_right():
    words = [Reading("עולם", (0, 0, 60, 20), 1), Reading("שלום", (70, 0, 130, 20), 1)]
    assert text_of(words) == "שלום עולם"


def test_japanese_columns_are_one_block_from_the_right():
    columns = {"いい天気ですね": (100, 20, 130, 230), "今日は": (138, 20, 168, 110)}
    spans = [Span(text=t, box=b, start=0, end=2, time=0, confidence=1) for t, b in columns.items()]
    assert [block.text for block in join_lines(spans)] == ["今日はいい天気ですね"]


def test_a_failing_tesseract_is_named_and_the_next_reading_is_sound():
    text, family = LINES["ru"]
    choice, frame = reading("ru"), written(text, family)
    lacking = replace(LANGUAGES["ru"], tesseract="no_such_pack")
    with pytest.raises(ReeltextError, match="Tesseract failed with no_such_pack"):
        Tesseract(lacking).recognise(frame, [quad_of((0, 0, 200, 60))])
    assert text_of(lines_of(choice, frame)) == text


@pytest.mark.parametrize("code", ["ru", "hi"])
def test_a_reading_holds_nothing_of_the_one_before(code):
    text, family = LINES[code]
    engine, frame = reading(code).load(), written(text, family)
    quads = engine.detect(frame, [(0, len(frame))], 80_000)
    recogniser = Tesseract(LANGUAGES[code])
    assert [read for read, _sure in recogniser.recognise(frame, quads * 3)] == [text] * 3


def test_outlined_letters_are_read_on_a_background_of_middle_grey():
    text, image = "СТАНДАРТНАЯ БИБЛИОТЕКА", Image.new("RGB", (480, 160), (160, 160, 160))
    pen, letters = ImageDraw.Draw(image), font("Noto Sans", 28)
    for shade, thickness in (("black", 2.5), ("white", 1)):
        pen.text((240, 80), text, shade, letters, "mm", stroke_width=thickness)
    assert text_of(lines_of(reading("ru"), np.array(image))) == text


def test_a_latin_look_alike_does_not_displace_a_word_of_the_language(monkeypatch):
    answers = {"rus": ("ДВС", 0.8), "rus+eng": ("ABC", 0.95)}
    monkeypatch.setattr(tesseract, "read_page", lambda _page, packs: answers[packs])
    quads = [quad_of((200, 60, 280, 100))]
    assert Tesseract(LANGUAGES["ru"]).recognise(picture(), quads) == [("ДВС", 0.8)]
