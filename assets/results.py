"""The report's step, and what the UI shows of the results."""

from collections.abc import Callable, Mapping
from typing import Any

import dagster as dg

from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.steps.results import BENCHMARK_STATISTICS, RANKING
from reeltext.steps.sources import MANIFEST, MODEL_FILES
from reeltext.steps.step import Step
from reeltext.study.folder import StudyFolder
from reeltext.web.report.leaderboard import leaderboard_markdown
from reeltext.web.report.page import write_report
from reeltext.web.static_server import report_address

REPORT = Step(
    name="report",
    about="A page that opens offline.",
    group="results",
    reads=(*RANKING.writes, *BENCHMARK_STATISTICS.writes, MANIFEST, MODEL_FILES),
    run=lambda work: write_report(work.study),
    resumes=True,
)


def report_links(study: StudyFolder) -> dict[str, Any]:
    """Links to the report. `reeltext ui` serves it, since a web page may not link to a file."""
    return {
        "open the report": dg.MetadataValue.url(report_address(study.report)),
        "page": dg.MetadataValue.path(study.report / "index.html"),
    }


def ranked_tables(study: StudyFolder) -> dict[str, Any]:
    """The leaderboard as Markdown."""
    return {"ranking": dg.MetadataValue.md(leaderboard_markdown(study.read(LEADERBOARD)))}


SHOWN: dict[Step, Callable[[StudyFolder], Mapping[str, Any]]] = {
    RANKING: ranked_tables,
    REPORT: report_links,
}
"""What the UI shows of a step in place of its table's first rows."""
