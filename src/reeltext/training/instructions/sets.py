"""The four instruction sets, their mix, and what training reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nsmallest

import polars as pl

from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import Trial, guided, plan_trials
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains, entries_of
from reeltext.study.records import Question, Split, Video
from reeltext.study.sections.training import InstructionSettings
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.diagnosis import times_showing
from reeltext.training.instructions.answers import turn_for
from reeltext.training.instructions.example import INSTRUCTION_SET, SETS, STAGES, Example
from reeltext.training.instructions.first_stage import texts_in
from reeltext.training.instructions.leaks import refuse_leaks
from reeltext.training.instructions.mix import mix
from reeltext.training.instructions.timeline_turns import timeline_examples
from reeltext.training.instructions.views import Footage, Turn, packed

NO_TRAIN_SPLIT = (
    "No video is in the train split. Add some with `reeltext add FOLDER --split train`, "
    "set train under [splits] in study.toml, or let `reeltext train` draw a split."
)
MIN_USEFUL_TURNS = 1000
_MAX_VALIDATED = 8
"""Examples of each set. Every validation runs them all, so this bounds its cost."""


def has_train_split(study: StudyFolder) -> bool:
    """Whether the settings or the manifest set any videos aside for training."""
    return bool(study.settings.splits.train) or any(e.split == "train" for e in entries_of(study))


def check_instructable(study: StudyFolder) -> None:
    """Raise whatever would stop the instruction set, before a video is read or a model paid."""
    if not has_train_split(study):
        raise ReeltextError(NO_TRAIN_SPLIT)
    if captioner := study.settings.instructions.captioner:
        study.registry.find(captioner)


def build_elite_set(study: StudyFolder) -> pl.DataFrame:
    """Write the benchmark's own questions on training videos, planned as evaluation plans them."""
    return study.write(SETS["elite_set"], _elite_examples(study, "train"))


def mix_instruction_set(study: StudyFolder) -> pl.DataFrame:
    """Write the sets that exist, by weight, in seeded order within each stage."""
    examples = (example for table in SETS.values() for example in study.read(table))
    weights = study.settings.instructions.weights.model_dump()
    return study.write(INSTRUCTION_SET, mix(examples, weights, study.settings.seed))


def training_examples(study: StudyFolder) -> list[tuple[Example, View]]:
    """The mix in order, each example with its view. Refuses an empty mix, or one that leaks."""
    examples = study.read(INSTRUCTION_SET)
    if not examples:
        raise ReeltextError(
            "There are no training examples. Add videos with `reeltext add FOLDER --split train`, "
            "then run `reeltext instructions`."
        )
    refuse_leaks(study, examples)
    footage = Footage(study)
    return [(example, footage.view_of(example)) for example in examples]


def validation_examples(study: StudyFolder) -> list[tuple[Example, View]]:
    """A fixed sample of what EliteSet and VideoTime would hold for the `val` split's videos."""
    texts = texts_in(study, "val") if study.settings.instructions.weights.video_time else ()
    timed = (example for text in texts for example in timeline_examples(text, study.settings))
    footage = Footage(study)
    return [
        (example, footage.view_of(example))
        for examples in (_elite_examples(study, "val"), timed)
        for example in nsmallest(_MAX_VALIDATED, examples, key=lambda example: example.id)
    ]


def size_notice(study: StudyFolder) -> str:
    """How many turns the mix holds, with a warning if they are too few to teach much."""
    examples = study.frame(INSTRUCTION_SET).unique("id")
    turns = int(examples["prompts"].list.len().sum())
    videos = examples["video_keys"].explode().drop_nulls().n_unique()
    notice = f"The instruction set has {turns:,} turns in {examples.height:,} examples"
    notice += f", from {videos:,} video{'s' * (videos != 1)}."
    if turns >= MIN_USEFUL_TURNS:
        return notice
    return (
        f"{notice} Fewer than {MIN_USEFUL_TURNS:,} turns are unlikely to teach a model more than "
        "the form of an answer. Add videos that show more text with "
        "`reeltext add FOLDER --split train`."
    )


def count_sets(study: StudyFolder) -> list[dict[str, object]]:
    """A row for each set: what it holds, and how many examples it gives to the mix."""
    mixed = Counter(study.frame(INSTRUCTION_SET)["set_name"])
    rows = []
    for name, table in SETS.items():
        examples = study.read(table)
        counts: dict[str, object] = {
            "examples": len(examples),
            "turns": sum(len(example.prompts) for example in examples),
            "videos": len({key for example in examples for key in example.video_keys}),
            "model_labelled": sum(example.model_labelled for example in examples),
        }
        rows.append({"set": name, "stage": STAGES[name], **counts, "in_mix": mixed[name]})
    return rows


def _is_cropped_away(trial: Trial, settings: InstructionSettings) -> bool:
    """Whether guidance's frames and crops miss the answer, which would teach guessing."""
    if not (settings.guided and settings.visible_only and isinstance(trial.item, Question)):
        return False
    return times_showing(trial.item, trial.request.view.times, trial.request.view.crops) == []


def _elite_examples(study: StudyFolder, split: Split) -> Iterator[Example]:
    by_video: dict[Video, list[Turn]] = defaultdict(list)
    for video, turn in _elite_turns(study, split):
        by_video[video].append(turn)
    for video, turns in by_video.items():
        yield from packed("elite_set", [video], turns, study.settings.instructions.turns)


def _elite_turns(study: StudyFolder, split: Split) -> Iterator[tuple[Video, Turn]]:
    settings = study.settings.instructions
    for domain in domains(study):
        for task in (TASKS[name] for name in settings.elite_tasks):
            trials = plan_trials(study, task, domain, split=split)
            if settings.guided:
                trials = guided(study, task, domain, trials, settings.guided)
            for trial in trials:
                # A public set's questions belong to VideoTextQA.
                if isinstance(trial.item, Question) and trial.item.dataset:
                    continue
                if _is_cropped_away(trial, settings):
                    continue
                if turn := turn_for(task, trial.item, trial.request, settings):
                    yield trial.video, turn
