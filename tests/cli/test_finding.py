import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from reeltext.errors import ReeltextError
from reeltext.evaluation.guides import Guides
from reeltext.models.protocol import Answer
from reeltext.models.registry import RegisteredModel
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS, TEXT_SPANS
from tests.support.pictures import picture
from tests.support.scripted import Scripted
from tests.support.studies import oracle, reeltext, render


def test_search_finds_a_mistyped_line_across_the_study(built):
    span = max(built.read(TEXT_SPANS, domain="talks"), key=lambda span: len(span.text))
    first, *_ = reeltext(built, "search", span.text.upper()[:5] + span.text[6:], "--json")
    assert (first["video"], first["start"], first["text"]) == (span.video_id, span.start, span.text)
    assert reeltext(built, "search", "xylophonist", "--json") == []


@pytest.mark.slow
def test_search_reads_an_imported_video(tmp_path):
    study = StudyFolder.create(tmp_path / "study")
    Image.fromarray(picture(("Xylophonist wanted", 30, 30))).save(tmp_path / "notice.png")
    (tmp_path / "set.csv").write_text("video,question,answer\nnotice.png,Who is wanted?,nobody")
    reeltext(study, "import", "table", tmp_path / "set.csv", "--videos", tmp_path)
    reeltext(study, "build")
    assert [video.build for video in study.usable_videos().values()] == [False]
    (hit,) = reeltext(study, "search", "xylophonist", "--json")
    assert hit["text"] == "Xylophonist wanted"


@pytest.mark.parametrize(("text", "cause"), [("?!", "no letter"), ("a" * 1001, "Shorten")])
def test_search_refuses_what_cannot_be_looked_for(built, text, cause):
    with pytest.raises(ReeltextError, match=cause):
        reeltext(built, "search", text)


def test_ask_answers_with_the_time_and_the_frame(built, cast):
    model, question = cast.add(built, "m", oracle(built)), built.read(QUESTIONS)[-1]
    found = reeltext(built, "ask", question.video_id, question.question, "-m", "m", "--json")
    assert found["answer"] == question.answers[0]
    assert question.answers[0] in found["text"]
    assert question.start <= found["time"] < question.end
    assert Image.open(found["frame"]).size == (480, 270)
    assert model.groups[0].prefix.times[0] == found["time"]
    assert found["confidence"] in {"high", "low"}


def test_ask_loads_no_model_by_default(built, monkeypatch):
    monkeypatch.setattr(RegisteredModel, "open", lambda entry: pytest.fail(entry.name))
    question = built.read(QUESTIONS)[-1]
    found = reeltext(built, "ask", question.video_id, question.question, "--json")
    assert found["answer"] == question.answers[0]


def test_ask_says_that_it_found_nothing_and_asks_no_model(built, cast):
    line = ("ask", next(iter(built.usable_videos())), "Is it snowing?", "-m", "m")
    model = cast.add(built, "m", Scripted(lambda *_: "no"))
    assert set(reeltext(built, *line, "--json").values()) == {None, "none"}
    assert reeltext(built, *line).startswith("Nothing in the video fits")
    assert not model.groups


def test_ask_doubts_a_reply_that_ocr_did_not_read_and_stops_at_a_refusal(built, cast):
    question = built.read(QUESTIONS)[-1]
    line = ("ask", question.video_id, question.question, "-m", "m", "--json")
    cast.add(built, "m", Scripted(lambda *_: "xylophonist"))
    assert {"answer": "xylophonist", "confidence": "low"}.items() <= reeltext(built, *line).items()
    cast.add(built, "m", Scripted(lambda *_: "xylophonist"), more="guided = { frames = 1 }")
    assert reeltext(built, *line)["answer"] == question.answers[0]
    cast.add(built, "m", Scripted(lambda *_: Answer("refused")), more="frame_size = 64")
    with pytest.raises(ReeltextError, match="gave no answer"):
        reeltext(built, *line)


def test_a_second_ask_goes_to_the_process_that_the_first_left(built):
    question = built.read(QUESTIONS)[-1]
    with TemporaryDirectory() as caches:  # The path of a socket must be short.

        def ask(video, seconds):
            words = ["ask", video, question.question, "-m", "ocr-lookup", "--keep-warm", seconds]
            command = [sys.executable, "-m", "reeltext", *words, "--study", built.root, "--json"]
            environment = os.environ | {"XDG_CACHE_HOME": caches}
            return subprocess.run(command, env=environment, capture_output=True, text=True)

        first = ask(question.video_id, "60")
        made = (address := Path(caches, "reeltext", "resident", "socket")).stat().st_ctime_ns
        assert json.loads(first.stdout)["answer"] == question.answers[0]
        assert ask(question.video_id, "60").stdout == first.stdout
        # A failure is reported by the command, and ends the process.
        assert "error: Cannot read tlak.mp4" in ask("tlak.mp4", "1").stderr
        assert address.stat().st_ctime_ns == made


def test_ask_reads_a_file_with_no_study_and_leaves_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "caches"))
    monkeypatch.delenv("REELTEXT_STUDY", raising=False)
    last = render(tmp_path / "talk.mp4", 1).lines[-1]
    found = reeltext(None, "ask", "talk.mp4", f'When does "{last.text}" appear?', "--json")
    assert (found["answer"], found["time"]) == ("8 s", last.start)
    assert not (tmp_path / "study").exists()
    with pytest.raises(ReeltextError, match="no such file"):
        reeltext(None, "ask", "tlak.mp4", "What is the gate?")


def test_search_finds_a_described_scene_unless_a_line_is_exact(built, monkeypatch):
    def pictures(_guides, video):
        vectors = np.eye(3, dtype=np.float32) * (video.video_id.startswith("talk1"))
        encoder = SimpleNamespace(texts=lambda _texts: np.array([[0.05, 0.13, 0.0]]))
        return PictureIndex(built.file_of(video), [0, 4, 8], 12, vectors, encoder, built.cache)

    monkeypatch.setattr(Guides, "pictures", pictures)
    (hit,) = reeltext(built, "search", "xylophonist", "--json")
    assert (hit["match"], hit["start"], hit["end"], hit["score"]) == ("picture", 4, 8, 0.13)
    hits = reeltext(built, "search", built.read(TEXT_SPANS)[0].text, "--json")
    assert {hit["match"] for hit in hits} == {"text"}


def test_search_finds_a_caption_that_runs_over_two_lines(built):
    first = replace(built.read(TEXT_SPANS, domain="talks")[0], box=(20, 20, 200, 40))
    rows = [replace(first, text="Harbour tours"), replace(first, box=(20, 42, 200, 62))]
    built.write(TEXT_SPANS, [rows[0], replace(rows[1], text="leave hourly")], domain="talks")
    found = [reeltext(built, "search", text, "--json") for text in ("tours leave", "leave hourly")]
    assert [[hit["text"] for hit in hits] for hits in found] == [
        ["Harbour tours leave hourly"],
        ["leave hourly"],
    ]
