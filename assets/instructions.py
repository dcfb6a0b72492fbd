"""The instruction sets, from the training videos of every domain."""

import dagster as dg

from reeltext.assets.benchmark import questions, text_spans
from reeltext.assets.checks import check_specs, checked
from reeltext.assets.preview import Result, previewed
from reeltext.resources.models import ModelClients
from reeltext.resources.study import StudyStore
from reeltext.training.instructions import first_stage
from reeltext.training.instructions import sets as instructions


@dg.asset(group_name="instructions", deps=[text_spans])
def video_text_cap(store: StudyStore, models: ModelClients) -> Result:
    """One row a random clip of a training video: its caption, then a dialogue on its text."""
    study = store.open()
    return previewed(first_stage.build_video_text_cap(study, models.runner(study).ask))


@dg.asset(group_name="instructions", deps=[questions])
def video_text_qa(store: StudyStore) -> Result:
    """One row a view of clips from six scenarios, joined, with questions on their text."""
    return previewed(first_stage.build_video_text_qa(store.open()))


@dg.asset(group_name="instructions", deps=[text_spans])
def video_time(store: StudyStore) -> Result:
    """One row a clip, with questions on when a moment begins or a text appears."""
    return previewed(first_stage.build_video_time(store.open()))


@dg.asset(group_name="instructions", deps=[questions])
def elite_set(store: StudyStore) -> Result:
    """One row a view of a training video, with the benchmark's own questions on it."""
    return previewed(instructions.build_elite_set(store.open()))


SETS = [video_text_cap, video_text_qa, video_time, elite_set]


@dg.asset(
    group_name="instructions",
    deps=SETS,
    check_specs=check_specs("instruction_set"),
)
def instruction_set(store: StudyStore) -> Result:
    """One row a training example: the four sets, mixed by weight, in two stages."""
    study = store.open()
    table = instructions.mix_instruction_set(study)
    return previewed(table, checked("instruction_set", study))


ALL = [*SETS, instruction_set]
