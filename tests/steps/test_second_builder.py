"""New studies from end to end: real files and OCR, with a scripted describer."""

import json
import shutil

import pytest

from reeltext.errors import ReeltextError
from reeltext.evaluation.results.quality import assess
from reeltext.evaluation.trials import plan_trials
from reeltext.questions import inputs as contexts
from reeltext.steps.freshness import needs_building
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from tests.support.scenes import ByColour, film, scene
from tests.support.screens import assert_adds_up
from tests.support.scripted import Cast, Scripted
from tests.support.studies import configure, oracle, overall, reeltext

RED, BLUE = (200, 20, 30), (20, 60, 200)
SIGNS = ("Old Mill", RED, (40, 30)), ("Ferry Lane", BLUE, (300, 200))
WALK = [
    (4, scene("meadow", *SIGNS)),
    (1, scene("cave")),
    (1, scene("desert", ("Last Water", BLUE, (40, 30)))),
    (2, scene("cave")),
]


def stand_in(monkeypatch, study):
    def describe(_prompt, times):
        return f"A path leads through a {'desert' if 5 <= times[0] < 6 else 'meadow'}."

    monkeypatch.setattr(contexts, "SigLip", lambda *_: ByColour())
    cast = Cast(monkeypatch)
    cast.add(study, "describer", Scripted(describe), more="tasks = []")
    return cast


@pytest.fixture(scope="module")
def once(tmp_path_factory):
    study = StudyFolder.create(tmp_path_factory.mktemp("walks"))
    configure(study, questions={"describer": "describer"}, grounding={"frames": 4})
    film(study.root / "videos" / "walks" / "walk.mp4", *WALK)
    film(
        study.root / "videos" / "walks" / "mill.mp4",
        (3, scene("meadow", ("New Forge", RED, (170, 110)))),
    )
    with pytest.MonkeyPatch.context() as monkeypatch:
        stand_in(monkeypatch, study)
        reeltext(study, "add", study.root / "videos")
        reeltext(study, "build")
    return study.root


@pytest.fixture
def walks(once, tmp_path, monkeypatch):
    study = StudyFolder(shutil.copytree(once, tmp_path / "study"))
    study.cast = stand_in(monkeypatch, study)
    return study


def by_answer(rows):
    return {getattr(row, "item", row).answers[0]: row for row in rows}


def test_a_scene_question_points_at_its_text_and_quotes_none(walks):
    found = by_answer(walks.read(tables.QUESTIONS))
    assert set(found) == {"Old Mill", "Ferry Lane", "Last Water", "New Forge"}
    ferry, water = found["Ferry Lane"], found["Last Water"]
    assert ferry.question == (
        "Find this scene: a path leads through a meadow. "
        "What is written in white on a blue background at the bottom right?"
    )
    assert (water.kind, water.start, water.end, water.doubt) == ("scene", 5, 6, None)
    assert "desert" in water.grounding_question
    assert "Water" not in water.grounding_question
    funnel = [row for row in walks.read(tables.QUESTION_FUNNEL) if row.video_id == ferry.video_id]
    assert_adds_up(funnel, 3)
    shots = [(s.start, s.end) for s in walks.read(tables.SHOTS) if s.video_id == ferry.video_id]
    assert shots == [(0, 4), (4, 5), (5, 6), (6, 8)]


def test_each_task_decides_on_brief_and_lasting_text(walks):
    needle, grounding = (
        by_answer(plan_trials(walks, TASKS[t], "walks")) for t in ("needle", "grounding")
    )
    assert 5 in needle["Last Water"].request.view.times
    assert needle["Old Mill"].request.view.times == (0, 2, 4, 6)
    assert set(needle) - set(grounding) == {"New Forge"}


def test_transcriptions_are_drafted_and_not_scored_before_review(walks):
    drafts = walks.read(tables.FRAME_REFERENCES)
    assert "Old Mill\nFerry Lane" in {draft.reference for draft in drafts}
    assert plan_trials(walks, TASKS["frame_ocr"], "walks") == []
    walks.write(
        tables.FRAME_REFERENCES,
        [type(d)(**vars(d) | {"review": "accepted"}) for d in drafts],
        domain="walks",
    )
    assert len(plan_trials(walks, TASKS["frame_ocr"], "walks")) == len(drafts)


def test_joined_clips_keep_unique_questions_at_their_true_frames(walks):
    alone = by_answer(plan_trials(walks, TASKS["needle"], "walks"))["Last Water"]
    configure(walks, join={"minutes": 1})
    reeltext(walks, "build")
    study = StudyFolder(walks.root)
    trials = by_answer(plan_trials(study, TASKS["needle"], "walks"))
    assert set(trials) == {"Last Water"}  # Both clips have a meadow with a sign.
    trial = trials["Last Water"]
    assert (trial.video.duration, trial.video.source_hash) == (11, alone.video.source_hash)
    assert trial.item.time in trial.request.view.times
    (frame,) = trial.request.view.video.frames_at([trial.item.time])
    assert frame.tobytes() == next(alone.request.view.video.frames_at([5])).tobytes()
    assert assess(study).asked_when_joined == 1

    walks.cast.add(
        study,
        "reader",
        Scripted(lambda _, times: "Last Water" * (trial.item.time in times)),
        references="true",
    )
    reeltext(study, "evaluate", "--model", "reader", "--task", "needle")
    scores = {name: row.value for name, row in overall(study).items()}
    assert scores == {"reader": 1, "reader+evidence": 1, "reader+no-frames": 0}
    detail = next((study.report / "data").rglob("detail-0.js")).read_text()
    assert '"duration":11' in detail.replace(" ", "")


def test_the_build_and_the_report_say_how_good_the_benchmark_is(walks):
    walks.cast.add(walks, "knower", oracle(walks), references="true")
    printed = reeltext(
        walks, "evaluate", "--model", "knower", "--task", "needle", "--task", "grounding"
    )
    quality = assess(walks)
    assert (quality.by_kind, quality.solved_by_lookup) == ({"scene": 4}, 0)
    assert quality.solved_without_frames == {"knower": 1.0}
    assert "4 questions on 2 of 2 videos" in next(quality.lines())
    page = (walks.report / "index.html").read_text()
    assert "with no frames, knower 100%" in page
    assert "Not ranked: a guess earns over half marks" in printed
    assert "Not ranked: a guess earns over half marks" in page


def test_without_its_models_a_build_goes_on_and_tries_again(walks, monkeypatch):
    class Offline(ByColour):
        @property
        def fingerprint(self):
            raise ReeltextError("Cannot download it.")

    monkeypatch.setattr(contexts, "SigLip", lambda *_: Offline())
    configure(walks, seed=1)
    reeltext(walks, "build")
    assert {question.kind for question in walks.read(tables.QUESTIONS)} <= {"role", "order"}
    assert needs_building(walks, "walks")


def test_an_earlier_study_keeps_its_questions_until_it_opts_in(built):
    configure(built, questions={"scenes": False})
    built.origin_file.unlink()
    built.settings_file.write_text(built.settings_file.read_text().replace("builder = 1", ""))
    before = built.read(tables.QUESTIONS)
    reeltext(built, "build")
    assert (built.read(tables.QUESTIONS), built.origin_file.exists()) == (before, False)
    configure(built, builder=2)
    reeltext(built, "build")
    after = built.read(tables.QUESTIONS)
    assert after
    assert all(question.kind for question in after)
    configure(built, builder=1)
    reeltext(built, "build")
    assert built.read(tables.QUESTIONS) == before


def test_a_study_whose_settings_were_typed_is_new_too(tmp_path):
    (tmp_path / "study.toml").write_text("seed = 3")
    StudyFolder(tmp_path).write(tables.VIDEOS, [], domain="d")
    assert StudyFolder(tmp_path).settings.builder == 3


def test_read_filters_by_role(once):
    video = once / "videos" / "walks" / "mill.mp4"
    (span,) = map(
        json.loads,
        reeltext(None, "read", video, "--role", "Watermark", "--role", "title").splitlines(),
    )
    assert span["text"] == "New Forge"
    assert reeltext(None, "read", video, "--role", "subtitle") == ""
