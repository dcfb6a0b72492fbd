"""Writes the report: one folder that opens offline."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import polars as pl
from filelock import FileLock

from reeltext.evaluation.results.boards import Board, boards
from reeltext.evaluation.results.figures import title_of
from reeltext.evaluation.results.findings import findings
from reeltext.evaluation.results.leaderboard import current, tables_key
from reeltext.evaluation.results.outcomes import OUTCOMES
from reeltext.evaluation.results.quality import assess
from reeltext.evaluation.results.statistics import (
    STATISTICS,
    correction_rates,
    reviewer_agreements,
    thin_domains,
)
from reeltext.evaluation.results.summary import LEADERBOARD, RANKED
from reeltext.evaluation.sweeps import sweeps
from reeltext.files import content_key, file_hash
from reeltext.study import tables
from reeltext.study.experiments import ABLATIONS, CHANNEL_SCORES, TRAINING_LOSS
from reeltext.study.folder import StudyFolder
from reeltext.study.privacy import without_addresses
from reeltext.study.terms import TAG_TERMS, prefix_label
from reeltext.tasks.catalog import TASKS
from reeltext.web.report import benchmark
from reeltext.web.report.ablations import ablation_panels
from reeltext.web.report.chapters import chapter
from reeltext.web.report.exports import exported
from reeltext.web.report.folder import DATA, ReportFolder
from reeltext.web.report.leaderboard import leaderboard_panel
from reeltext.web.report.names import board_slug
from reeltext.web.report.questions import QuestionData
from reeltext.web.report.rendering import render
from reeltext.web.report.table import GROUP_TITLES, Panel, Table
from reeltext.web.report.training import plot_all
from reeltext.web.report.trials import facets, trials_by_dataset

_HERE = Path(__file__).parent
_SCRIPTS = ("dom", "data", "gap", "questions", "viewer", "question", "main")
_PAGE_TABLES = (
    LEADERBOARD,
    STATISTICS,
    ABLATIONS,
    tables.FRAMES,
    tables.FRAME_FUNNEL,
    tables.QUESTION_FUNNEL,
)
Trials = Callable[[str], Mapping[str | None, pl.DataFrame]]


def write_report(study: StudyFolder) -> Path:
    """Bring the report up to date with the tables. With nothing changed, only reads them."""
    memos = study.cache / "report"
    memos.mkdir(parents=True, exist_ok=True)
    trials = cache(lambda name: trials_by_dataset(study, TASKS[name]))
    with FileLock(memos / ".lock"):
        folder = ReportFolder(study.report, memos / "parts.json")
        keys = [_study_key(study)]

        def questions(name: str) -> Iterator[str]:
            return QuestionData(study, TASKS[name], trials(name), folder, memos).write()

        for name, task in TASKS.items():
            keys.append(tables_key(study, [task.scores, task.predictions, task.items]))
            folder.part(name, content_key(keys[0], keys[-1]), partial(questions, name))
        training = tables_key(study, [TRAINING_LOSS, CHANNEL_SCORES])
        folder.part("plots", content_key(_own_key(), training), partial(plot_all, study))
        plots = sorted(plot.name for plot in study.report.glob("*.svg"))
        heading = [study.root.name, study.settings.seed]
        key = content_key(keys, tables_key(study, _PAGE_TABLES), plots, heading)
        folder.part("page", key, lambda: _write_page(study, folder, trials, plots))
        folder.finish()
    return study.report / "index.html"


def _study_key(study: StudyFolder) -> str:
    """Changes with what every part depends on, down to a video that has come back."""
    present = [study.file_of(video).path.exists() for video in study.usable_videos().values()]
    joining = [study.settings.join.minutes, study.settings.seed]
    return content_key(_own_key(), tables_key(study, [tables.VIDEOS]), present, joining)


@cache
def _own_key() -> str:
    files = (file for file in _HERE.rglob("*.*") if file.suffix != ".pyc")
    return content_key([file_hash(file) for file in sorted([*files, *_HERE.parent.glob("*.py")])])


def _write_page(
    study: StudyFolder, folder: ReportFolder, trials: Trials, plots: Sequence[str]
) -> Iterator[str]:
    # Dagster's UI can materialize the report alone, under a leaderboard that is out of date.
    found = [b for b in boards(study.read(LEADERBOARD)) if b.dataset in trials(b.task.name)]
    leaderboards, swept = [leaderboard_panel(board) for board in found], sweeps(study)
    chapters = [chapter(board, trials(board.task.name)[board.dataset], swept) for board in found]
    ablations = list(ablation_panels(study.read(ABLATIONS), found))
    sheets = [
        table
        for board, leaderboard, own in zip(found, leaderboards, chapters, strict=True)
        for table in _cited([leaderboard, *own.panels], [board])
    ]
    sheets += _cited(ablations, [board for board in found if board.dataset is None])
    exports = {file: text for table in sheets for file, text in exported(table).items()}
    yield from folder.write_tables(exports)
    scripts = ((_HERE / "static" / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    yield folder.write(f"{DATA}/report.js", "\n".join(scripts))
    statistics, quality = study.frame(STATISTICS), assess(study)
    ranked = sorted({row.model for board in found for row in board.standings if row.role in RANKED})
    page = render(
        "report.html",
        findings=[findings(board) for board in found],
        citations=[board.citation for board in found],
        name=study.root.name,
        settings=study.settings,
        leaderboards=leaderboards,
        chapters=chapters,
        ablations=ablations,
        plots=plots,
        models=ranked,
        guide=_guide(found, trials),
        videos=[
            row | {"cause": without_addresses(row["cause"])}
            for row in current(study, tables.VIDEOS).to_dicts()
        ],
        charts=benchmark.bar_charts(statistics),
        left_out=benchmark.left_out(statistics),
        kinds=benchmark.kind_charts(quality),
        lengths=benchmark.length_histograms(statistics),
        clouds=benchmark.word_clouds(statistics),
        quality=quality,
        funnels=benchmark.funnels(study),
        corrections=correction_rates(statistics),
        agreements=reviewer_agreements(statistics),
        thin_domains=thin_domains(statistics),
    )
    yield folder.write("index.html", page)


def _cited(panels: Sequence[Panel], of: Sequence[Board]) -> Iterator[Table]:
    """The panels' tables, each naming these boards' benchmark, unless it quotes a paper."""
    rows = [row for board in of for row in board.standings if row.overall and row.benchmark]
    names = " + ".join(dict.fromkeys(row.benchmark or "" for row in rows))
    departures = list(dict.fromkeys(each for row in rows for each in row.departures))
    for table in (table for panel in panels for tab in panel.tabs for table in tab.tables):
        yield table if table.published else replace(table, benchmark=names, departures=departures)


def _guide(found: Sequence[Board], trials: Trials) -> dict[str, object]:
    """What the page's scripts need, to name things as the tables do."""

    def described(board: Board) -> dict[str, object]:
        rows = trials(board.task.name)[board.dataset]
        return {
            "title": board.title,
            "first": board.first.name,
            "timed": board.task.asks_for_time,
            "parsed": bool(board.task.parsed),
            "facets": [
                {
                    "key": facet.column,
                    "name": facet.noun,
                    "labels": {v: facet.label(v) for v in rows[facet.column].drop_nulls().unique()},
                }
                for facet in facets(board.task).values()
            ],
            "tags": [
                {"prefix": prefix, "name": prefix_label(prefix), "tags": tags}
                for prefix, tags in board.tags.items()
            ],
            "groups": [
                (group, [line.model for line in lines])
                for group, lines in board.overall().groups.items()
            ],
            "ranked": RANKED,
            "beats": {
                metric.name: {
                    r.model: r.beats for role in RANKED for r in board.ranking(role, metric)
                }
                for metric in board.metrics
            },
            "metrics": [
                {
                    "key": metric.name,
                    "name": title_of(metric) if metric in board.listed else metric.name,
                    "about": metric.about,
                    "decimals": metric.decimals,
                    "bit": board.task.metrics.index(metric),
                }
                for metric in board.metrics
            ],
        }

    return {
        "boards": {board_slug(b.task.name, b.dataset): described(b) for b in found},
        "outcomes": OUTCOMES,
        "tagTerms": TAG_TERMS,
        "groups": GROUP_TITLES,
    }
