"""Time and memory of a large study against a tenth of it, each through the real commands."""

import tempfile
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.process import run_module
from benchmarks.scale_study import QUESTIONS_A_VIDEO, generate_study
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS


def measure_scale(videos: int = 400, models: int = 15) -> dict[str, Any]:
    tenth, whole = (_measure_size(count, models) for count in (videos // 10, videos))
    ratios = {name: round(value / tenth["run"][name], 2) for name, value in whole["run"].items()}
    complete = all(
        (size["questions"], size["models_ranked"]) == (QUESTIONS_A_VIDEO * size["videos"], models)
        for size in (tenth, whole)
    )
    return {"tenth": tenth, "whole": whole, "ratios": ratios, "complete": complete}


def _measure_size(videos: int, models: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "study"
        say(f"Generating {videos} timelines, and running {models} scripted models on them")
        run = ["run", str(generate_study(root, videos, models))]
        commands = {"run": run, "status": ["status"], "rerun": run}
        costs = {
            name: run_module("reeltext", *command, "--study", root)[1]
            for name, command in commands.items()
        }
        study = StudyFolder(root)
        questions = study.frame(QUESTIONS).height
        ranked = study.frame(LEADERBOARD).filter(
            pl.col("n") == questions, role="protocol", metric="anls", coverage=1
        )
        return {
            "videos": videos,
            "questions": questions,
            "models_ranked": ranked["model"].n_unique(),
            **costs,
        }
