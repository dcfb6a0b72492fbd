"""Guided frames against uniform ones, on long videos. The work is a study, so it resumes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl
import tomli_w

from reeltext.asking.runner import Runner
from reeltext.bench.guidance_videos import join_clips, lecture_questions
from reeltext.errors import ReeltextError
from reeltext.evaluation.baselines import score_baselines
from reeltext.evaluation.predictions import predict
from reeltext.evaluation.scores import score
from reeltext.files import read_toml, write_text
from reeltext.ingest import timeline
from reeltext.ingest import videos as ingest
from reeltext.metrics.intervals import clustered_interval
from reeltext.models.registry import BUILT_IN
from reeltext.steps import questions
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, add_entries, domains
from reeltext.study.records import Question, Split
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.tasks.diagnosis import frames_showing
from reeltext.training.adapter import train_adapter
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.sets import build_elite_set, mix_instruction_set
from reeltext.video.render.lecture import plan_lecture, render_lecture

TUNED = "tuned-of-four"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OF_FOUR = {"frames": 4, "least_frames": 4, "gap_seconds": 60}
_FIRST_SEEDS: dict[Split, int] = {"test": 0, "train": 1000}
_MARK = "# Made by `reeltext bench guidance`.\n"
_SETTINGS = {
    "builder": 1,  # Guidance is measured on questions that quote the screen.
    "needle": {"window_minutes": [20], "max_frames": 32},
    "grounding": {"time_prompt": "interleaved"},
    "questions": {"per_video": 30},
    "instructions": {"elite_tasks": ["grounding"], "guided": OF_FOUR},
}
MODELS: dict[str, dict[str, Any]] = {
    "uniform": {},
    "guided": {"guided": True},
    "guided-meaning": {"guided": {"encoder": ENCODER}},
    "guided-of-four": {"guided": OF_FOUR, "tasks": ["grounding"]},
}


def open_bench(root: Path) -> StudyFolder:
    """A study of the user's own is refused, and so never written to."""
    settings = root / "study.toml"
    if settings.exists() and not settings.read_text().startswith(_MARK):
        raise ReeltextError(f"{root} is another study. Name a new folder with --work.")
    write_text(settings, _MARK + tomli_w.dumps(_SETTINGS))
    study, base = StudyFolder(root), read_toml(BUILT_IN / "smolvlm2-256m.toml")
    for name, own in MODELS.items():
        write_text(study.models / f"{name}.toml", tomli_w.dumps(base | {"references": False} | own))
    return study


def add_lectures(study: StudyFolder, split: Split, count: int, seed: int = 0) -> None:
    """Render talks and read them by OCR. Their questions come from what was drawn."""
    domain, written = f"talks-{split}", list[Question]()
    for own_seed in range(_FIRST_SEEDS[split] + seed, _FIRST_SEEDS[split] + seed + count):
        name, slides = f"talk{own_seed}", plan_lecture(own_seed)
        if not (path := study.root / "videos" / f"{name}.mp4").exists():
            render_lecture(path, slides)
        add_entries(study, [ManifestRow(source=str(path), domain=domain, id=name, split=split)])
        written += lecture_questions(name, slides, for_training=split == "train")
    _read(study, domain)
    study.write(QUESTIONS, written, domain=domain)


def add_clips(study: StudyFolder, folder: Path) -> None:
    """Join real clips into one long video. The templates write its questions from the OCR."""
    if not (path := study.root / "videos" / "clips.mp4").exists():
        join_clips(folder, path)
    add_entries(study, [ManifestRow(source=str(path), domain="clips")])
    _read(study, "clips")
    questions.select_key_frames(study, "clips", Runner(study).ask)
    questions.draft_questions(study, "clips", Runner(study).ask)
    questions.finish_questions(study, "clips")


def tune(study: StudyFolder, videos: int, epochs: int) -> None:
    """Teach the choice among four guided frames, on other talks than those asked about."""
    add_lectures(study, "train", videos)
    build_elite_set(study)
    mix_instruction_set(study)
    recipe = {"model": "uniform", "epochs": epochs, "it_rope": "off", "nupi": {"evaluations": 0}}
    finetune = Finetune.declare(study, TUNED, recipe)
    train_adapter(finetune)
    finetune.register(**MODELS["guided-of-four"], references=False)


def evaluate(study: StudyFolder, models: Sequence[str]) -> None:
    runner = Runner(study)
    for model in models:
        for domain in domains(study):
            for task in (TASKS["needle"], TASKS["grounding"]):
                predict(study, runner, task, domain, model)
                score(study, runner.ask, task, domain, model)
    score_baselines(study)


def figures(study: StudyFolder) -> list[dict[str, object]]:
    """A row for each kind of question, task and model, and for each wording that quotes."""
    rows = [row for name in ("needle", "grounding") for row in _figures(study, TASKS[name])]
    return sorted(rows, key=lambda row: str(row["questions"]))


def _read(study: StudyFolder, domain: str) -> None:
    ingest.ingest(study, domain)
    timeline.index_frames(study, domain)
    timeline.read_text(study, domain)


def _figures(study: StudyFolder, task: AnyTask) -> Iterator[dict[str, object]]:
    asked, metric = {q.id: q for q in study.read(QUESTIONS)}, task.metrics[0].name
    for (model,), scores in study.frame(task.scores).group_by("model", maintain_order=True):
        given = {row.id: row for row in study.read(task.predictions, model=str(model))}
        for kind, rows in _by_kind(scores.drop_nulls(metric)):
            shown = [given[name] for name in rows["id"] if given[name].times]
            found = [bool(frames_showing(asked[row.id], row)) for row in shown]
            gaps = [b - a for row in shown for a, b in pairwise(row.times)]
            interval = clustered_interval(rows[metric].to_list(), rows["source_hash"].to_list(), 1)
            yield {
                "questions": kind,
                "task": task.name,
                "model": model,
                "n": rows.height,
                "metric": metric,
                "value": rows[metric].mean(),
                "ci_low": interval and interval[0],
                "ci_high": interval and interval[1],
                "evidence_shown": sum(found) / len(found) if found else None,
                "frames": rows["n_frames"].mean(),
                "least_frames": rows["n_frames"].min(),
                "least_gap": min(gaps, default=None),
            }


def _by_kind(scores: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    starts = ("quoted", "quoted:label", "quoted:phrase", "quoted:heading", "paraphrased", "scene")
    parts = {start: scores.filter(pl.col("id").str.starts_with(f"{start}:")) for start in starts}
    for kind, rows in (parts | {"real clips": scores.filter(domain="clips")}).items():
        if not rows.is_empty():
            yield kind, rows
