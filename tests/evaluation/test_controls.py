"""Floors, ceilings, guided rows and planted causes, through the steps that ask and score."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from reeltext.asking.request import View
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.controls import controls_of
from reeltext.evaluation.costs import CostModel
from reeltext.evaluation.predictions import predict
from reeltext.evaluation.scores import score
from reeltext.evaluation.trials import names_of, plan_trials
from reeltext.files import write_text
from reeltext.ingest.videos import ingest
from reeltext.models.protocol import Answer
from reeltext.retrieval.fused import FusedGuide
from reeltext.steps.shards import Shard, do_shard
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS
from reeltext.text.engine import read_frame
from reeltext.text.engines.catalog import EngineChoice
from reeltext.training.instructions.sets import (
    build_elite_set,
    mix_instruction_set,
    training_examples,
)
from reeltext.video.render.scenes import font
from reeltext.video.write import write_video
from tests.support.items import a_question
from tests.support.scripted import Scripted
from tests.support.studies import configure, oracle

NEEDLE, GROUNDING = TASKS["needle"], TASKS["grounding"]


def evaluated(study, model, task=NEEDLE, domain="talks"):
    runner = Runner(study)
    predict(study, runner, task, domain, model)
    return score(study, runner.ask, task, domain, model)


class Reader(Scripted):
    """Really reads its frames, but only the first that it is given, and will not say a secret."""

    def answer(self, groups):
        for group in groups:
            prefix, lines = group.prefix, []
            for frame in prefix.video.frames_at(prefix.times[:1], 160) if prefix.video else ():
                lines = read_frame(EngineChoice().load(), np.asarray(frame))
            said = Answer("ok", " ".join(line.text for line in lines))
            yield {p.key: Answer("refused") if "secret" in p.text else said for p in group.prompts}


@pytest.mark.slow
def test_planted_causes_are_each_diagnosed(tmp_path, cast):
    shown = [("first", 0, 80), ("brief", 20, 80), ("tiny", 24, 7), ("buried", 40, 80)]
    shown += [("secret", 60, 80), ("end", 79, 80)]
    frames = []
    for word, start, size in shown:
        frames.append((start, Image.new("RGB", (480, 270), "white")))
        ImageDraw.Draw(frames[-1][1]).text((40, 80), word.upper(), "black", font(size))
    write_video(tmp_path / "v.mp4", frames, (480, 270), 1)
    (tmp_path / "study.toml").write_text("needle.max_frames = 4\n")
    study = StudyFolder(tmp_path)
    add_sources(study, [str(tmp_path / "v.mp4")], "talks")
    (video_id,) = ingest(study, "talks")["video_id"]
    questions = [
        a_question(id=word, video_id=video_id, question=word, answers=(word,), time=start + 1.0)
        for word, start, _ in shown
    ]
    timed = (
        replace(question, start=float(now[1]), end=float(then[1]))
        for question, now, then in zip(questions, shown, shown[1:], strict=False)
    )
    study.write(QUESTIONS, timed, domain="talks")
    cast.add(study, "m", Reader(), references=None)
    rows = evaluated(study, "m")
    assert dict(rows.select("id", "cause").rows()) == {
        "first": None,
        "brief": "not_sampled",
        "tiny": "unreadable",
        "buried": "lost",
        "secret": "refused",
    }
    assert rows["needle_place"].to_list() == pytest.approx([t / 80 for t in (1, 21, 25, 41, 61)])


def test_a_free_model_gets_a_floor_and_a_ceiling_that_a_rerun_does_not_ask_again(built, cast):
    knows = oracle(built).script
    model = Scripted(lambda text, times: knows(text, times) if len(times) == 1 else "?")
    cast.add(built, "m", model, references=None)
    assert set(evaluated(built, "m")["cause"]) == {"lost"}
    rows = built.frame(NEEDLE.scores).select("model", "role", "reference_to", "n_frames", "anls")
    assert set(rows.rows()) == {
        ("m", "protocol", None, 6, 0),
        ("m+no-frames", "floor", "m", 0, 0),
        ("m+evidence", "ceiling", "m", 1, 1),
    }
    model.asked.clear()
    evaluated(built, "m")
    assert not model.asked


def test_grounding_has_a_floor_but_no_score_for_the_evidence_alone(built, cast):
    cast.add(built, "m", Scripted(lambda *_: "soon"), references=None)
    assert set(evaluated(built, "m", GROUNDING)["cause"]) == {"unparsed"}
    assert set(built.frame(GROUNDING.scores)["model"]) == {"m", "m+no-frames"}


def test_references_that_cost_money_are_asked_only_on_request_and_as_the_dry_run_says(built, cast):
    def dry_run():
        rows = CostModel(built, ["m"], [NEEDLE, GROUNDING], ["talks"]).dry_run(None, None)
        return sum(row["requests"] for row in rows)

    model = cast.add(built, "m", Scripted(usd=1), references=None)
    own = dry_run()
    assert own == 2 * len(built.read(QUESTIONS, domain="talks"))
    for task in (NEEDLE, GROUNDING):
        evaluated(built, "m", task)
    assert len(model.asked) == own
    cast.add(built, "m", model, references="true")
    further = dry_run()
    for task in (NEEDLE, GROUNDING):
        evaluated(built, "m", task)
    assert len(model.asked) - own == further > own


def test_references_stay_under_the_cap_and_leave_when_switched_off(built, cast):
    own = len(built.read(QUESTIONS, domain="talks"))
    model = cast.add(built, "m", Scripted(usd=1, worst_usd=1), references="true")
    predict(built, Runner(built, own + 2), NEEDLE, "talks", "m")
    assert len(model.asked) == own + 2
    assert len(model.groups[0].prefix.times) > 1
    cast.add(built, "m", model, references="false")
    evaluated(built, "m")
    assert set(built.frame(NEEDLE.scores)["model"]) == {"m"}


@pytest.mark.parametrize("task", [NEEDLE, GROUNDING])
def test_guidance_never_sees_the_evidence_or_the_answer(built, cast, task):
    def requests():
        return [trial.request for trial in plan_trials(built, task, "talks", "m")]

    cast.add(built, "m", more="guided = true")
    honest = requests()
    lies = {"answers": ("nothing",), "time": 11.0, "start": 10.5, "end": 12.0, "box": (0, 0, 9, 9)}
    questions = built.read(QUESTIONS, domain="talks")
    built.write(QUESTIONS, [replace(question, **lies) for question in questions], domain="talks")
    assert requests() == honest
    assert all(request.view.crops for request in honest)
    assert len({request.view.times for request in honest}) > 1


def test_a_guided_row_is_its_own_and_gives_back_the_pictures_that_the_model_had(built, cast):
    model = Scripted(lambda *_: "?")
    cast.add(built, "m", model, more="guided = true\nframe_size = 320", references="true")
    rows = evaluated(built, "m")
    assert (set(rows["role"]), set(rows["cause"])) == ({"guided"}, {"unreadable"})
    row, prefix = built.read(NEEDLE.predictions, model="m")[0], model.groups[0].prefix
    video = built.file_of(built.usable_videos()[row.video_id])
    view = View(video=video, times=row.times, crops=row.crops, max_side=row.max_side)
    seen = view.pixels.frames_at(row.times, row.max_side)
    assert list(seen) == list(prefix.video.frames_at(prefix.times, prefix.max_side))
    assert plan_trials(built, TASKS["frame_ocr"], "talks", "m") == []


def test_a_model_keeps_its_guided_frames_until_its_settings_change(built, cast, monkeypatch):
    def requests(name):
        trials = plan_trials(built, NEEDLE, "talks", name)
        _floor, ceiling = controls_of(built, NEEDLE, "talks", name, trials)
        return [trial.request for trial in (*trials, *ceiling.trials)]

    for name in ("m", "new"):
        cast.add(built, name, more="guided = true", references="true")
    evaluated(built, "m")
    before = requests("m")
    monkeypatch.setattr(FusedGuide, "request", lambda _guide, request, *_, **__: request)
    assert requests("m") == before != requests("new")
    cast.add(built, "m", more="guided.frames = 3", references="true")
    assert requests("m") == requests("new")


def test_a_worker_stores_the_frames_that_it_asks_about(built, cast, monkeypatch):
    model = cast.add(built, "m", more="guided = true")
    videos = list(built.usable_videos(domain="talks"))
    do_shard(built, Runner(built), Shard("talks", videos, "m", ["needle"]))
    assert model.asked
    model.asked.clear()
    monkeypatch.setattr(FusedGuide, "request", lambda _guide, request, *_, **__: request)
    evaluated(built, "m")
    assert not model.asked


def test_a_needle_is_looked_for_in_its_window_alone(built, cast, monkeypatch):
    monkeypatch.setattr("reeltext.tasks.built_in.needle._windows", lambda *_: {1: range(2, 4)})
    cast.add(built, "m", more="guided = { least_frames = 4 }")
    trials = plan_trials(built, NEEDLE, "talks", "m")
    assert {4 <= time < 8 for trial in trials for time in trial.request.view.times} == {True}


def test_training_on_guided_frames_sees_what_evaluation_would(built, cast):
    cast.add(built, "m", more="guided = true")
    asked = {
        t.request.view
        for task in (NEEDLE, GROUNDING)
        for t in plan_trials(built, task, "talks", "m")
    }
    settings = built.settings_file.read_text()
    built.settings_file.write_text(f"splits.train = 1.0\ninstructions.guided = true\n{settings}")
    study = StudyFolder(built.root)
    ingest(study, "talks")
    build_elite_set(study)
    mix_instruction_set(study)
    assert {view for _example, view in training_examples(study)} == asked


@pytest.mark.parametrize("more", ["guided = true\nmax_frames = 2", "guided.least_frames = 5"])
def test_a_file_that_asks_for_more_guided_frames_than_it_allows_is_refused(built, cast, more):
    cast.add(built, "m", more=more)
    with pytest.raises(ReeltextError, match="frames"):
        built.registry.find("m")


@pytest.mark.parametrize(("written", "wanted"), [("", False), ("references = true", True)])
def test_a_python_model_has_references_if_its_file_asks(built, written, wanted):
    write_text(built.models / "m.toml", f'provider = "python"\nmodel = "mine:Model"\n{written}')
    trials = plan_trials(built, TASKS["needle"], "talks", "m")
    floor, ceiling = controls_of(built, TASKS["needle"], "talks", "m", trials)
    assert bool(floor.trials) == bool(ceiling.trials) == wanted


def test_a_judge_named_by_its_provider_is_the_same_model_as_its_file(built):
    write_text(built.models / "m.toml", 'provider = "openai"\nmodel = "gpt-4o"')
    configure(built, judge="openai/gpt-4o")
    study = StudyFolder(built.root)
    assert names_of(study, study.registry.find("m").spec) == {"m", "openai/gpt-4o"}
