"""Writes the report: one folder that opens offline."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import polars as pl
from filelock import FileLock
from jinja2 import Environment, PackageLoader, StrictUndefined

from reeltext.evaluation.leaderboard import current, tables_key
from reeltext.evaluation.quality import assess
from reeltext.evaluation.statistics import STATISTICS, correction_rates, thin_domains
from reeltext.evaluation.summary import LEADERBOARD, RANKED
from reeltext.files import content_key, file_hash
from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.study import tables
from reeltext.study.experiments import ABLATIONS
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from reeltext.web.boards import Board, boards, decimals
from reeltext.web.report import benchmark, names
from reeltext.web.report.ablations import ablation_cards
from reeltext.web.report.chapters import chapter
from reeltext.web.report.exports import exported
from reeltext.web.report.folder import DATA, TABLES, ReportFolder
from reeltext.web.report.leaderboard import leaderboard_card
from reeltext.web.report.questions import QuestionData
from reeltext.web.report.table import GROUP_TITLES
from reeltext.web.report.trials import trials_by_dataset

_HERE = Path(__file__).parent
_SCRIPTS = ("dom", "data", "questions", "question", "main")
_PAGE_TABLES = (LEADERBOARD, STATISTICS, ABLATIONS, tables.FRAME_FUNNEL, tables.QUESTION_FUNNEL)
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
        plots = sorted(plot.name for plot in study.report.glob("*.svg"))
        heading = [study.root.name, study.settings.preset, study.settings.seed]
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
    return content_key([file_hash(file) for file in sorted([*files, _HERE.with_name("boards.py")])])


def _write_page(
    study: StudyFolder, folder: ReportFolder, trials: Trials, plots: Sequence[str]
) -> Iterator[str]:
    # Dagster's UI can materialize the report alone, under a leaderboard that is out of date.
    found = [b for b in boards(study.read(LEADERBOARD)) if b.dataset in trials(b.task.name)]
    leaderboards = [leaderboard_card(board) for board in found]
    chapters = [chapter(board, trials(board.task.name)[board.dataset]) for board in found]
    ablations = list(ablation_cards(study.read(ABLATIONS), found))
    cards = [*leaderboards, *ablations, *(card for own in chapters for card in own.cards)]
    exports = {
        file: text
        for table in (table for card in cards for tab in card.tabs for table in tab.tables)
        for file, text in exported(table).items()
    }
    yield from (folder.write(f"{TABLES}/{file}", text) for file, text in exports.items())
    yield folder.write_data("tables", exports)
    scripts = ((_HERE / "static" / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    yield folder.write(f"{DATA}/report.js", "\n".join(scripts))
    statistics, quality = study.frame(STATISTICS), assess(study)
    ranked = sorted({row.model for board in found for row in board.standings if row.role in RANKED})
    page = (
        _templates()
        .get_template("report.html")
        .render(
            name=study.root.name,
            settings=study.settings,
            leaderboards=leaderboards,
            chapters=chapters,
            ablations=ablations,
            plots=plots,
            models=ranked,
            guide=_guide(found),
            videos=current(study, tables.VIDEOS).to_dicts(),
            panels=benchmark.bar_panels(statistics),
            kinds=benchmark.kind_panels(quality),
            lengths=benchmark.length_histograms(statistics),
            clouds=benchmark.word_clouds(statistics),
            quality=quality,
            funnels=benchmark.funnels(study),
            corrections=correction_rates(statistics),
            thin_domains=thin_domains(statistics),
        )
    )
    yield folder.write("index.html", page)


def _guide(found: Sequence[Board]) -> dict[str, object]:
    """What the page's scripts need, to name things as the tables do."""

    def described(board: Board) -> dict[str, object]:
        task = board.task.name
        return {
            "title": names.board_title(board),
            "axis": board.task.axis,
            "groups": [
                (group, [line.model for line in lines])
                for group, lines in board.overall().groups.items()
            ],
            "metrics": [
                {
                    "key": m.name,
                    "name": names.metric_name(task, m.name),
                    "decimals": decimals(task, m.name),
                }
                for m in board.metrics
            ],
        }

    return {
        "boards": {names.board_slug(b.task.name, b.dataset): described(b) for b in found},
        "outcomes": names.OUTCOMES,
        "places": names.PLACES,
        "groups": GROUP_TITLES,
    }


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("reeltext.web.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["percent"] = lambda share: f"{100 * share:.1f}%"
    templates.globals |= {
        "groups": GROUP_TITLES,
        "outcomes": names.OUTCOMES,
        "min_videos": MIN_CLUSTERS,
    }
    return templates
