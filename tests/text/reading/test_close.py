import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from benchmarks.reading.subtitles import panning, render_cues
from reeltext.cli.main import app
from reeltext.ingest.timeline import index_frames, read_text
from reeltext.ingest.unread import unread_warnings
from reeltext.ingest.videos import ingest
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.engines.scripts import sources
from reeltext.text.reading.intervals import intervals_of
from reeltext.text.subtitles import Cue, format_vtt
from reeltext.video.lazy_frames import LazyFrame
from reeltext.video.write import write_video
from tests.support.pictures import picture
from tests.support.scripts import LINES, reading, written
from tests.support.studies import reeltext
from tests.support.watching import read_frames, story

SIZE = (480, 160)


def watched(*shots, step=1.0):
    """Each shot is (frames at 25 fps, a picture)."""
    pictures = [frame for count, frame in shots for _ in range(count)]
    frames = [(index / 25, frame) for index, frame in enumerate(pictures)]
    return read_frames(frames, len(frames) / 25, SIZE, step=step)


def caption(text, x=40):
    return picture((text, x, 100), size=SIZE)


def study_of(root, frames, settings=""):
    root.mkdir(exist_ok=True)
    write_video(
        root / "clip.mp4", ((n / 5, Image.fromarray(f)) for n, f in enumerate(frames)), SIZE, 5
    )
    (root / "study.toml").write_text(settings)
    study = StudyFolder(root)
    add_sources(study, [str(root / "clip.mp4")], "news")
    ingest(study, "news")
    return study


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setattr(sources, "_tesseract_packs", frozenset)


@pytest.mark.parametrize("places", [(40, 40, 40, 40), (58, 40, 70, 76)])
def test_cues_that_read_alike_are_each_a_span(places):
    texts = [
        "I think we can go home now",
        "I think we cannot go home now",
        "She told him the truth",
        "He told him the truth",
    ]
    timeline = watched(*((50, caption(*each)) for each in zip(texts, places, strict=True)))
    assert story(timeline) == [(text, 2 * n, 2 * n + 2) for n, text in enumerate(texts)]


def test_a_caption_between_two_samples_is_found_and_all_are_timed_to_their_frames():
    shots = (7, caption("")), (23, caption("Lap 17")), (13, caption("Pit stop")), (17, caption(""))
    assert story(watched(*shots)) == [("Lap 17", 0.28, 1.2), ("Pit stop", 1.2, 1.72)]


def test_a_line_in_the_last_moment_is_found():
    assert story(watched((30, caption("")), (9, caption("The end")))) == [("The end", 1.2, 1.56)]


def test_a_line_that_is_typed_is_one_span_from_when_it_is_whole():
    text = "Harbour report"
    stages = [(4, caption(text[:count] + "|")) for count in range(1, len(text))]
    ((found, start, _end),) = story(watched(*stages, (50, caption(text))))
    assert found == text
    assert 1.9 <= start <= 2.1


def test_subtitles_come_whole_and_without_the_watermark(tmp_path):
    cues = [
        Cue(0.48, 1.4, "Where is the lantern?"),
        Cue(1.4, 1.92, "Down there."),
        Cue(2.2, 4.0, "Bring it to the harbour\nbefore the tide turns."),
    ]
    render_cues(tmp_path / "film.mp4", cues, panning(0, (640, 360)))
    printed = reeltext(None, "read", tmp_path / "film.mp4", "--role", "subtitle", "--format", "vtt")
    assert printed == format_vtt([]) + "".join(
        f"00:00:{cue.start:06.3f} --> 00:00:{cue.end:06.3f}\n{cue.text}\n\n" for cue in cues
    )


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.integers(1, 2500), min_size=1, max_size=20), st.sampled_from([0.2, 0.5, 1, 2]))
def test_each_sample_has_the_frame_on_show_however_uneven_the_frames(gaps, step):
    *times, duration = np.cumsum([0, *gaps]) / 1000
    frames = [LazyFrame.of(time, np.full((2, 2, 3), n, np.uint8)) for n, time in enumerate(times)]
    samples = [each for each in intervals_of(frames, step, duration) if each.is_sample]
    grid = [round(n * step, 6) for n in range(300) if round(n * step, 6) < duration]
    assert [each.time for each in samples] == grid
    assert [each.frame[0, 0, 0] for each in samples] == [
        np.searchsorted(times, t, "right") - 1 for t in grid
    ]


def test_an_unread_script_is_named_and_makes_no_span(tmp_path, no_tesseract):
    study = study_of(tmp_path, [written(*LINES["ru"])] * 15)
    index_frames(study, "news")
    ((video, sentence),) = unread_warnings(study).items()
    assert sentence.startswith(video)
    assert "timeline.languages" in sentence
    assert read_text(study, "news").is_empty()
    told = CliRunner().invoke(app, ["read", str(tmp_path / "clip.mp4")])
    assert "clip.mp4 shows text that could not be read" in told.stderr
    assert "--language" in told.stderr


def test_an_installed_recogniser_is_found_unasked(tmp_path):
    reading("ko")
    study = study_of(tmp_path, [written("Welcome")] * 5 + [written(*LINES["ko"])] * 15)
    index_frames(study, "news")
    spans = read_text(study, "news").select("text", "start", "language").rows()
    assert spans == [("Welcome", 0, None), (LINES["ko"][0], 1, "ko")]
    assert unread_warnings(study) == {}


def test_the_base_rate_is_a_setting(tmp_path):
    study = study_of(tmp_path, [caption("Lap 17")] * 10, "timeline.fps = 2")
    assert index_frames(study, "news")["time"].to_list() == [0, 0.5, 1, 1.5]


def test_a_slide_that_is_wiped_ends_its_lines_and_costs_no_detection(monkeypatch):
    engine, asked = EngineChoice().load(), []
    detect = engine.detect

    def counted(frame, bands, pixels=None):
        asked.extend(bands)
        return detect(frame, bands, pixels)

    monkeypatch.setattr(engine, "detect", counted)
    assert story(watched((50, caption("Lap 17 of 40")), (50, caption("")))) == [
        ("Lap 17 of 40", 0, 2)
    ]
    ((top, bottom),) = asked
    assert bottom - top < SIZE[1]
