"""A fine-tune on the builder's questions for half of some clips, tested on the other half's."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

import tomli_w

from benchmarks.natural import HELD_OUT, TUNING, Natural, NaturalBench
from reeltext.errors import ReeltextError
from reeltext.files import read_toml, write_text
from reeltext.models.registry import BUILT_IN
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.settings import overlay
from reeltext.study.tables import VIDEOS
from reeltext.tasks.built_in.needle import Needle
from reeltext.training.adapter import train_adapter
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.sets import build_elite_set, mix_instruction_set
from reeltext.training.seeds import difference_over_seeds, reseeded

BASE = "smolvlm2-256m-guided"
_RECIPE = {"model": BASE, "it_rope": "off", "learning_rate": 3e-4, "batch": 2, "epochs": 100}


def tuning_gain(
    study: StudyFolder, asked: Sequence[Natural], seeds: int, steps: int
) -> list[dict[str, object]]:
    """A row for each seed, and one for their mean with its paired interval."""
    held_out = [one for one in asked if one.half == HELD_OUT]
    if not held_out:
        raise ReeltextError("The questions are all on one clip. Tuning needs another to test on.")
    work = _halved(study, asked)
    build_elite_set(work)
    mix_instruction_set(work)
    bench = NaturalBench(work, held_out)
    base, tuned = list(bench.anls(BASE).values()), {}
    first = Finetune.declare(work, "tuned", _RECIPE | {"max_steps": steps, "seed": 0})
    for finetune in reseeded(first, seeds):
        train_adapter(finetune)
        tuned[f"seed {finetune.settings.seed}"] = [*bench.anls(finetune.register().stem).values()]
    rows: list[dict[str, object]] = []
    sides = {name: [scores] for name, scores in tuned.items()} | {"mean": list(tuned.values())}
    for name, runs in sides.items():
        gap = difference_over_seeds(runs, [base], [one.video.key for one in held_out])
        named = {"measure": f"gain of tuning, {name}", "half": HELD_OUT, "kind": "all", "n": gap.n}
        rows.append(named | {"value": gap.value, "ci_low": gap.ci_low, "ci_high": gap.ci_high})
    return rows


def _halved(study: StudyFolder, asked: Sequence[Natural]) -> StudyFolder:
    """A study inside the cache, with the same tables, in which only the tuning half is `train`."""
    root, base = study.cache / "bench-tuning", read_toml(BUILT_IN / f"{BASE}.toml")
    guided = {
        Needle.name: {"prompt": base["prompts"][Needle.name]},
        "instructions": {"elite_tasks": [Needle.name], "guided": base["guided"]},
    }
    write_text(root / "study.toml", tomli_w.dumps(overlay(read_toml(study.settings_file), guided)))
    work = StudyFolder(root)
    work.cache = study.cache
    shutil.rmtree(work.tables, ignore_errors=True)
    shutil.copytree(study.tables, work.tables, ignore=shutil.ignore_patterns("video_t*"))
    shutil.copy(study.manifest_file, work.manifest_file)
    trained = {one.video.source_hash for one in asked if one.half == TUNING}
    for domain in domains(study):
        videos = (
            replace(
                video,
                path=str(study.root / video.path),
                split="train" if video.source_hash in trained else "test",
            )
            for video in study.read(VIDEOS, domain=domain)
        )
        work.write(VIDEOS, videos, domain=domain)
    return work
