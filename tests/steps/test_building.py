"""A study built from end to end, with real files and OCR."""

import json
import shutil

import pytest

from reeltext.evaluation import guides
from reeltext.evaluation.results.quality import assess
from reeltext.evaluation.trials import plan_trials
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from tests.support.scenes import ByColour, film, scene
from tests.support.screens import assert_adds_up
from tests.support.scripted import Cast, Scripted
from tests.support.studies import configure, oracle, overall, reeltext

RED, BLUE = (200, 20, 30), (20, 60, 200)
SIGNS = ("Mill: Upton", RED, (40, 30)), ("Ferry: Dover", BLUE, (280, 200))
WALK = [
    (4, scene("meadow", *SIGNS)),
    (1, scene("cave")),
    (2, scene("desert", ("Water: 40 km", BLUE, (40, 30)))),
    (1, scene("cave")),
]


@pytest.fixture(scope="module")
def once(tmp_path_factory):
    study = StudyFolder.create(tmp_path_factory.mktemp("walks"))
    configure(study, grounding={"frames": 4})
    film(study.root / "videos" / "walks" / "walk.mp4", *WALK)
    film(
        study.root / "videos" / "walks" / "mill.mp4",
        (3, scene("meadow", ("Ferry: Calais", RED, (170, 110)))),
    )
    reeltext(study, "add", study.root / "videos")
    reeltext(study, "build")
    return study.root


@pytest.fixture
def walks(once, tmp_path, monkeypatch):
    study = StudyFolder(shutil.copytree(once, tmp_path / "study"))
    monkeypatch.setattr(guides, "SigLip", lambda *_: ByColour())
    study.cast = Cast(monkeypatch)
    return study


def by_answer(rows):
    return {getattr(row, "item", row).answers[0]: row for row in rows}


def test_a_build_with_no_key_writes_questions_and_indexes_no_pictures(walks):
    found = by_answer(walks.read(tables.QUESTIONS))
    assert set(found) == {"Upton", "Dover", "40 km", "Calais"}
    ferry, water = found["Dover"], found["40 km"]
    assert ferry.question == 'What is written next to the label "Ferry"?'
    assert (water.start, water.end, water.doubt) == (5, 7, None)
    assert not (walks.cache / "pictures").exists()
    funnel = [row for row in walks.read(tables.QUESTION_FUNNEL) if row.video_id == ferry.video_id]
    assert_adds_up(funnel, 3)
    shots = [(s.start, s.end) for s in walks.read(tables.SHOTS) if s.video_id == ferry.video_id]
    assert shots == [(0, 4), (4, 5), (5, 7), (7, 8)]


def test_text_that_is_there_from_the_start_has_no_twin(walks):
    needle, grounding = (
        by_answer(plan_trials(walks, TASKS[t], "walks")) for t in ("needle", "grounding")
    )
    assert needle["Upton"].request.view.times == (0, 2, 4, 6)
    assert set(grounding) == {"40 km"}


def test_transcriptions_are_drafted_and_not_scored_before_review(walks):
    drafts = walks.read(tables.FRAME_REFERENCES)
    assert "Mill: Upton\nFerry: Dover" in {draft.reference for draft in drafts}
    assert plan_trials(walks, TASKS["frame_ocr"], "walks") == []
    walks.write(
        tables.FRAME_REFERENCES,
        [type(d)(**vars(d) | {"review": "accepted"}) for d in drafts],
        domain="walks",
    )
    assert len(plan_trials(walks, TASKS["frame_ocr"], "walks")) == len(drafts)


def _read(trials, prompt, times):
    asked = (answer for answer, trial in trials.items() if trial.item.question in prompt)
    return next(
        (
            answer
            for answer in asked
            if any(trials[answer].item.start <= t < trials[answer].item.end for t in times)
        ),
        "",
    )


@pytest.mark.slow
def test_joined_clips_keep_unique_questions_at_their_true_frames(walks):
    alone = by_answer(plan_trials(walks, TASKS["needle"], "walks"))["40 km"]
    configure(walks, join={"minutes": 1})
    walks.cast.add(walks, "reader")
    reeltext(walks, "evaluate", "--dry-run")  # It joins them, as a build would.
    study = StudyFolder(walks.root)
    trials = by_answer(plan_trials(study, TASKS["needle"], "walks"))
    assert set(trials) == {"Upton", "40 km"}  # Both clips have a ferry.
    trial = trials["40 km"]
    assert (trial.video.duration, trial.video.source_hash) == (11, alone.video.source_hash)
    assert any(trial.item.start <= t < trial.item.end for t in trial.request.view.times)
    (frame,) = trial.request.view.video.frames_at([trial.item.time])
    assert frame.tobytes() == next(alone.request.view.video.frames_at([5])).tobytes()
    assert assess(study).asked_when_joined == 2

    walks.cast.add(
        study,
        "reader",
        Scripted(lambda prompt, times: _read(trials, prompt, times)),
        references="true",
    )
    reeltext(study, "evaluate", "--model", "reader", "--task", "needle")
    scores = {name: row.value for name, row in overall(study).items()}
    assert scores == {"reader": 1, "reader+evidence": 1, "reader+no-frames": 0}
    detail = next((study.report / "data").rglob("detail-0.js")).read_text()
    assert '"duration":11' in detail.replace(" ", "")


@pytest.mark.slow
def test_the_build_and_the_report_say_how_good_the_benchmark_is(walks):
    walks.cast.add(walks, "knower", oracle(walks), references="true")
    printed = reeltext(
        walks, "evaluate", "--model", "knower", "--task", "needle", "--task", "grounding"
    )
    quality = assess(walks)
    assert (quality.by_kind, quality.solved_by_lookup) == ({"quoted": 4}, 4)
    assert quality.solved_without_frames == {"knower": 0.75}  # It has one reply for both ferries.
    assert "4 questions on 2 of 2 videos" in next(quality.lines())
    assert any("That is few" in line and "--designer" in line for line in quality.lines())
    page = (walks.report / "index.html").read_text()
    assert "with no frames, knower 75%" in page
    assert "Not ranked: a guess earns over half marks" in printed
    assert "Not ranked: a guess earns over half marks" in page


def test_read_filters_by_role(once):
    video = once / "videos" / "walks" / "mill.mp4"
    (span,) = map(
        json.loads,
        reeltext(None, "read", video, "--role", "Watermark", "--role", "title").splitlines(),
    )
    assert span["text"] == "Ferry: Calais"
    assert reeltext(None, "read", video, "--role", "subtitle") == ""
