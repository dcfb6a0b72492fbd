"""What a study adds up to. These read whichever partitions exist."""

import dagster as dg

from reeltext.assets.benchmark import ITEMS, questions, text_spans
from reeltext.assets.checks import check_specs, checked
from reeltext.assets.evaluation import SCORES
from reeltext.assets.preview import Result, previewed
from reeltext.evaluation.baselines import score_baselines
from reeltext.evaluation.leaderboard import rank
from reeltext.evaluation.statistics import describe_benchmark
from reeltext.resources.study import StudyStore
from reeltext.web.report.page import write_report


@dg.asset(group_name="results", deps=[questions, text_spans, *SCORES.values()])
def baselines(store: StudyStore) -> Result:
    """One row a reference that asks no model. Its scores lie beside the models'."""
    return previewed(score_baselines(store.open()))


@dg.asset(
    group_name="results", deps=[baselines, *SCORES.values()], check_specs=check_specs("leaderboard")
)
def leaderboard(store: StudyStore) -> Result:
    """One row a task, model, domain and metric, with its count, interval and chance level."""
    study = store.open()
    return previewed(rank(study), checked("leaderboard", study))


@dg.asset(group_name="results", deps=ITEMS)
def benchmark_statistics(store: StudyStore) -> Result:
    """One row a figure that describes the benchmark itself."""
    return previewed(describe_benchmark(store.open()))


@dg.asset(group_name="results", deps=[leaderboard, benchmark_statistics])
def report(store: StudyStore) -> Result:
    """A page that opens offline."""
    return dg.MaterializeResult(
        metadata={"page": dg.MetadataValue.path(write_report(store.open()))}
    )


ALL = [baselines, leaderboard, benchmark_statistics, report]
