"""The steps that write the instruction sets, from the training videos of every domain."""

from collections.abc import Callable, Iterable
from typing import Any

from reeltext.steps.evaluation import PLANNING
from reeltext.steps.snapshot import Source
from reeltext.steps.sources import MANIFEST, imports_of, reviews_of
from reeltext.steps.step import Step, Work
from reeltext.study.tables import CLIP_CAPTIONS, MOMENTS, QUESTIONS, Table
from reeltext.training.instructions import first_stage, sets
from reeltext.training.instructions.example import INSTRUCTION_SET, SETS
from reeltext.training.instructions.sets import training_examples as training_examples


def _step(
    writes: list[Table[Any]],
    about: str,
    reads: Iterable[Table[Any] | Source],
    write: Callable[[Work], object],
    **more: Any,
) -> Step:
    def run(work: Work) -> None:
        sets.check_instructable(work.study)
        write(work)

    return Step(
        name=writes[0].name,
        about=about,
        group="instructions",
        reads=(*PLANNING, MANIFEST, *reads),
        writes=writes,
        run=run,
        **more,
    )


STEPS = (
    _step(
        [SETS["video_text_cap"], CLIP_CAPTIONS],
        "One row a random clip of a training video: its caption, then a dialogue on its text.",
        [imports_of(CLIP_CAPTIONS), reviews_of(CLIP_CAPTIONS)],
        lambda work: first_stage.build_video_text_cap(work.study, work.ask),
        models=lambda settings, _partition: [settings.instructions.captioner],
    ),
    _step(
        [SETS["video_text_qa"]],
        "One row a view of clips from six scenarios, joined, with questions on their text.",
        [QUESTIONS],
        lambda work: first_stage.build_video_text_qa(work.study),
    ),
    _step(
        [SETS["video_time"]],
        "One row a set of frames, with questions on when a text appears or a moment begins.",
        [imports_of(MOMENTS)],
        lambda work: first_stage.build_video_time(work.study),
    ),
    _step(
        [SETS["elite_set"]],
        "One row a view of a training video, with the benchmark's own questions on it.",
        [QUESTIONS],
        lambda work: sets.build_elite_set(work.study),
    ),
    _step(
        [INSTRUCTION_SET],
        "One row a training example: the four sets, mixed by weight, in two stages.",
        SETS.values(),
        lambda work: sets.mix_instruction_set(work.study),
    ),
)
