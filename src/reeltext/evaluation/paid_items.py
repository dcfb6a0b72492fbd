"""Counts the paid answers that stand on stored items. No model is asked."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reeltext.asking.runner import Runner
from reeltext.evaluation.controls import controls_of
from reeltext.evaluation.trials import Trial, plan_trials, with_reworded
from reeltext.models.registry import RegisteredModel
from reeltext.models.spec import ElsewhereSpec
from reeltext.review.decisions import LogReader, standing
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore
from reeltext.study.records import Item, Video
from reeltext.study.tables import DRAFT_QUESTIONS, ITEM_TABLES, QUESTIONS, Table
from reeltext.tasks.catalog import TASKS, AnyTask

ByVideo = Mapping[Video, Sequence[Any]]


def paid_answers(
    study: StudyFolder,
    domain: str,
    table: Table[Any],
    dropped: ByVideo,
    successors: ByVideo | None = None,
) -> Counter[str]:
    """By item id, how many paid answers would go unused if stored rows were dropped.

    An answer stays in use if a successor makes the same request, or if its item was reviewed.
    Imported predictions count as paid, since the study cannot ask for them again.
    """
    unused: Counter[str] = Counter()
    if not any(isinstance(row, Item) for rows in dropped.values() for row in rows):
        return unused
    table = QUESTIONS if table is DRAFT_QUESTIONS else table
    registered = study.registry.valid(study.registry.registered())
    models = [m for m in registered if m.keeps_answers or isinstance(m.spec, ElsewhereSpec)]
    decided = standing(LogReader(study).read_new())
    old = {v: [r for r in rows if (v.key, r.id) not in decided] for v, rows in dropped.items()}
    new = [row for video in dropped for row in (successors or {}).get(video, ())]
    for task in TASKS.values():
        owners = list(_items_of(study, task, table, old, new))
        for model in models if owners else ():
            heirs = new if task.items is table else []
            still_asked = {t.request.key for t in _trials(study, task, domain, model, heirs)}
            trials = _trials(study, task, domain, model, [item for item, _ in owners])
            lost = {t.request.key: t for t in trials if t.request.key not in still_asked}
            ids = {item.id: owner for item, owner in owners}
            unused.update(ids[t.item.id] for t in _answered(study, task, model, [*lost.values()]))
    return unused


def paid_drafts(study: StudyFolder, dropped: ByVideo, successors: ByVideo) -> int:
    """How many of the dropped rows were written by a paid model, and have no successor."""
    items = [row for rows in dropped.values() for row in rows if isinstance(row, Item)]
    staying = {getattr(row, "id", None) for rows in successors.values() for row in rows}
    authors = {name for item in items for name in item.made_by}
    paid = {name for name in authors for m in study.registry.valid([name]) if m.keeps_answers}
    written = (item for item in items if item.generator.startswith(("designer", "draft")))
    return sum(item.id not in staying and not paid.isdisjoint(item.made_by) for item in written)


def _items_of(
    study: StudyFolder, task: AnyTask, table: Table[Any], old: ByVideo, new: Sequence[Any]
) -> Iterator[tuple[Item, str]]:
    """The task's items that go with the old rows, each with the id of the row that it goes with."""
    if task.items is table:
        yield from ((row, row.id) for rows in old.values() for row in rows)
    elif table is QUESTIONS and task.items not in ITEM_TABLES:
        store, staying = ItemStore(study, task.items), {row.id for row in new}
        for video, rows in old.items():
            gone = [row.id for row in rows if row.id not in staying]
            for item in store.rows(video):
                yield from ((item, source) for source in gone if source in item.id)


def _trials(
    study: StudyFolder, task: AnyTask, domain: str, model: RegisteredModel, items: Sequence[Item]
) -> list[Trial]:
    trials = plan_trials(study, task, domain, model.name, items=items)
    controls = controls_of(study, task, domain, model.name, trials)
    return [*with_reworded(trials), *(trial for each in controls for trial in each.trials)]


def _answered(
    study: StudyFolder, task: AnyTask, model: RegisteredModel, trials: Sequence[Trial]
) -> list[Trial]:
    if isinstance(model.spec, ElsewhereSpec):
        imported = {row.key for row in study.imported(task.predictions, model.name)}
        return [trial for trial in trials if trial.key in imported]
    outcomes = Runner(study).stored(model.name, [trial.request for trial in trials])
    return [trial for trial, outcome in zip(trials, outcomes, strict=True) if outcome]
