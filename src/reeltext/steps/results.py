"""The steps that add a study up. They read whichever partitions exist."""

from functools import partial

from reeltext.evaluation import baselines
from reeltext.evaluation.human import HUMAN, score_human_answers
from reeltext.evaluation.results.leaderboard import rank
from reeltext.evaluation.results.statistics import STATISTICS, describe_benchmark
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.steps.evaluation import NOT_FOR_ASKING, PLANNING, SCORES
from reeltext.steps.snapshot import Source
from reeltext.steps.sources import (
    HUMAN_ANSWERS,
    LOCKED_BENCHMARKS,
    MANIFEST,
    MODEL_FILES,
    reviews_of,
)
from reeltext.steps.step import Step, Work
from reeltext.study.tables import JOINED_CLIPS, VIDEOS
from reeltext.tasks.catalog import ITEM_TYPES, TASKS

_step = partial(Step, group="results", ignores=NOT_FOR_ASKING)


def _score_baselines(work: Work) -> None:
    baselines.score_baselines(work.study)
    score_human_answers(work.study)


BASELINES = _step(
    name="baselines",
    about="One row a reference that asks no model. Its scores lie beside the models'.",
    reads=(
        *PLANNING,
        *ITEM_TYPES.values(),
        MANIFEST,
        HUMAN_ANSWERS,
        # The models' scores themselves do not matter, and change after every evaluation.
        Source("scored_tasks", lambda snapshot, _: baselines.wanted(snapshot.study)),
    ),
    after=[SCORES[task.name].name for task in TASKS.values() if task.baselines],
    writes=[table for task in TASKS.values() for table in (task.predictions, task.scores)],
    writes_as=[*baselines.FREE_ROWS, HUMAN],
    run=_score_baselines,
    shows=lambda study, _partition: baselines.counts(study),
)
RANKING = _step(
    name="leaderboard",
    about="One row a task, model, domain and metric, with its count, interval and chance level.",
    reads=(
        *(task.scores for task in TASKS.values()),
        VIDEOS,
        JOINED_CLIPS,
        *ITEM_TYPES.values(),
        MANIFEST,
        MODEL_FILES,
        LOCKED_BENCHMARKS,
    ),
    after=[BASELINES.name],
    writes=(LEADERBOARD,),
    run=lambda work: rank(work.study),
)
BENCHMARK_STATISTICS = _step(
    name="benchmark_statistics",
    about="One row a figure that describes the benchmark itself.",
    reads=(
        *PLANNING,
        *ITEM_TYPES.values(),
        *map(reviews_of, ITEM_TYPES.values()),
        MANIFEST,
    ),
    writes=(STATISTICS,),
    run=lambda work: describe_benchmark(work.study),
)
STEPS = (BASELINES, RANKING, BENCHMARK_STATISTICS)
