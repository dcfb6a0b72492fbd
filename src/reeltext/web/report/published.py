"""The papers' figures, as tables to stand beside ours."""

from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from reeltext.evaluation.results.figures import title_of
from reeltext.files import read_toml
from reeltext.tasks.task import Metric
from reeltext.web.report.table import Cell, Row, Table


def published(key: str, metric: Metric) -> list[Table]:
    """The paper's table for one of ours, if it has one."""
    return [
        _table(found, metric)
        for found in _printed()
        if (found["key"], found["metric"]) == (key, metric.name)
    ]


def source_of(key: str) -> str | None:
    return next((found["source"] for found in _printed() if found["key"] == key), None)


@cache
def _printed() -> list[dict[str, Any]]:
    return list(read_toml(Path(__file__).with_name("published.toml"))["table"])


def _table(printed: dict[str, Any], metric: Metric) -> Table:
    percent = printed.get("percent", False)
    # Decimals keep the digits that the paper printed, and add none.
    rows = {
        model: [Decimal(figure).scaleb(-2 * percent) for figure in figures.split()]
        for model, figures in printed["rows"].items()
    }
    caption = [
        f"Published on other data: {printed['data']}. Not measured here.",
        "The paper prints these in percent." * percent,
        printed.get("note", ""),
    ]
    return Table(
        slug=f"published-{printed['key']}-{printed['metric']}",
        title=printed["source"]
        + f": {title_of(metric)}" * (title_of(metric) not in printed["columns"]),
        columns=printed["columns"],
        rows=[
            Row(
                model,
                [Cell(f"{figure:f}" if figure else "0", value=float(figure)) for figure in figures],
                "published",
            )
            for model, figures in rows.items()
        ],
        caption=" ".join(filter(None, caption)),
        published=True,
    )
