"""Decides which videos get new items, has a writer write them, and stores the result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self

from reeltext.asking.request import Ask, Outcome, Request
from reeltext.errors import ReeltextError
from reeltext.evaluation.paid_items import paid_answers, paid_drafts
from reeltext.ingest.timeline import engine_of
from reeltext.ingest.unread import unread_warnings
from reeltext.models.protocol import UNANSWERED
from reeltext.questions.video_text import VideoText
from reeltext.questions.video_texts import built_videos, text_loader
from reeltext.study.folder import StudyFolder
from reeltext.study.given_settings import GivenSettings
from reeltext.study.item_store import ItemStore, Origin, Stored
from reeltext.study.records import FunnelCount, Video
from reeltext.study.settings import Settings
from reeltext.study.table import Row, Table


@dataclass(frozen=True)
class Written(Generic[Row]):
    """What a writer has made of one video."""

    video: Video
    rows: Sequence[Row]
    funnel: Sequence[FunnelCount] = ()
    finished: bool = True
    """False if a model was missing or has yet to answer. The next build then tries again."""
    questions: dict[str, str] = field(default_factory=dict)
    """See `Origin.questions`."""


@dataclass
class Batch:
    """Some of a domain's videos, with their text and the study's models."""

    study: StudyFolder
    domain: str
    videos: Sequence[Video]
    text_of: Callable[[Video], VideoText]
    """Loads a video's text anew at each call, since all of it at once may not fit in memory."""
    unread: frozenset[str]
    """The ids of the videos that show text which no installed recogniser could read."""
    ask_model: Ask
    outstanding: int = 0
    """How many of the requests put through `ask` have failed or are pending."""

    @classmethod
    def of_domain(cls, study: StudyFolder, domain: str, ask: Ask) -> Self:
        videos, unread = built_videos(study, domain), frozenset(unread_warnings(study, domain))
        return cls(study, domain, videos, text_loader(study, domain), unread, ask)

    def ask(self, model: str, requests: Sequence[Request], label: str) -> list[Outcome]:
        outcomes = self.ask_model(model, requests, label)
        self.outstanding += sum(each.answer.status in UNANSWERED for each in outcomes)
        return outcomes

    def one_by_one(self, write: Callable[[VideoText], Written[Row]]) -> Iterator[Written[Row]]:
        """Write each video in turn. One that is unread or awaits an answer is unfinished."""
        for video in self.videos:
            text, before = self.text_of(video), self.outstanding
            written = write(text)
            is_whole = bool(text.samples) and self.outstanding == before
            yield replace(written, finished=written.finished and is_whole)


@dataclass(frozen=True, kw_only=True)
class ItemWriter(Generic[Row]):
    """How one table of the item store is written."""

    table: Table[Row]
    settings: Sequence[str]
    """The dotted keys, or whole sections, by which a user changes these rows."""
    write: Callable[[Batch], Iterable[Written[Row]]]
    """Is given all the videos that need rows at once, and yields one `Written` for each."""
    models: Callable[[Settings], Iterable[str | None]] = lambda _settings: ()
    """The models that it asks."""
    serves: Sequence["ItemWriter[Any]"] = ()
    """The writers that build on these rows, whose paid answers are at stake with them."""


def update_store(writer: ItemWriter[Row], batch: Batch) -> dict[str, Stored[Row]]:
    """Write rows for the videos that need them. Returns what is then stored, by video id."""
    store, wanted = ItemStore(batch.study, writer.table), _Wanted(writer, batch.study)
    stored = {video.video_id: found for video in batch.videos if (found := store.read(video))}
    due = [
        v for v in batch.videos if wanted.is_due(stored.get(v.video_id), v.video_id in batch.unread)
    ]
    if due and _asks_a_paid_model(writer, batch.study):
        # What the new rows leave unused is known only once they are paid for, so all of it counts.
        for each in (writer, *writer.serves):
            _stop_before_loss(each, batch, due)
    replacements: dict[Video, Stored[Row]] = {}
    for written in writer.write(replace(batch, videos=due)) if due else ():
        video, old = written.video, stored.get(written.video.video_id)
        new = Stored(written.rows, _origin(written, wanted.settings, batch))
        if old and old.origin.state != "provisional" and not written.finished:
            continue  # The old rows stay in use until the new ones are whole.
        if old and wanted.changes(old):
            replacements[video] = new
            continue
        if old and old.origin.state != "to_rewrite":
            new = _keeping_paid_rows(writer.table, batch, video, old, new)
        store.write(video, new)
        stored[video.video_id] = new
    successors = {video: new.rows for video, new in replacements.items()}
    _stop_before_loss(writer, batch, list(successors), successors)
    for video, new in replacements.items():
        if stored[video.video_id].rows != new.rows:
            store.keep_copy(video)
        store.write(video, new)
        stored[video.video_id] = new
    return {video.video_id: stored[video.video_id] for video in batch.videos}


def is_settled(writer: ItemWriter[Row], study: StudyFolder, videos: Iterable[Video]) -> bool:
    """Whether each video has final rows, written under the settings that the user now gives."""
    store, wanted = ItemStore(study, writer.table), _Wanted(writer, study)
    return all(wanted.is_final(store.read(video)) for video in videos)


class _Wanted:
    """A writer's settings as the user now gives them, to hold stored rows against."""

    def __init__(self, writer: ItemWriter[Any], study: StudyFolder) -> None:
        self._keys, self._study = writer.settings, study
        self.settings = GivenSettings.of(study, writer.settings)

    def changes(self, stored: Stored[Any]) -> list[str]:
        """The settings that the user has changed, unless `--rewrite` has since been given."""
        if stored.origin.state == "to_rewrite":
            return []
        return self.settings.changed_since(stored.origin.settings, self._keys)

    def is_final(self, stored: Stored[Any] | None) -> bool:
        return stored is not None and stored.origin.state == "final" and not self.changes(stored)

    def is_due(self, stored: Stored[Any] | None, has_unread_text: bool) -> bool:
        """Whether rows are to be written. So they are once a missing recogniser is installed."""
        if stored is None or not self.is_final(stored):
            return True
        failed = stored.origin.failed_recognisers
        if failed is None or has_unread_text:
            return False
        return not set(_recognisers(self._study)) <= set(failed)


def _recognisers(study: StudyFolder) -> tuple[str, ...]:
    return tuple(engine_of(study).further())


def _origin(written: Written[Any], settings: GivenSettings, batch: Batch) -> Origin:
    is_unread = written.video.video_id in batch.unread
    return Origin(
        state="final" if written.finished else "provisional",
        settings=settings,
        funnel=tuple(written.funnel),
        frame_size=(written.video.width, written.video.height),
        failed_recognisers=_recognisers(batch.study) if is_unread else None,
        questions=written.questions,
    )


def _asks_a_paid_model(writer: ItemWriter[Any], study: StudyFolder) -> bool:
    names = [name for name in writer.models(study.settings) if name]
    return any(entry.costs_money or entry.offline for entry in study.registry.valid(names))


def _keeping_paid_rows(
    table: Table[Any], batch: Batch, video: Video, old: Stored[Any], new: Stored[Any]
) -> Stored[Any]:
    """The rows that complete an earlier attempt, with those of its rows that were paid for."""
    dropped = {video: [row for row in old.rows if row not in new.rows]}
    if not (paid := paid_answers(batch.study, batch.domain, table, dropped)):
        return new
    rows = {row.id: row for row in new.rows} | {row.id: row for row in old.rows if row.id in paid}
    return replace(new, rows=list(rows.values()))


def _stop_before_loss(
    writer: ItemWriter[Any],
    batch: Batch,
    videos: Sequence[Video],
    successors: dict[Video, Sequence[Any]] | None = None,
) -> None:
    """Raise if new rows for these videos, under changed settings, leave paid answers unused.

    `successors` are the new rows, where they are already known.
    """
    study, store = batch.study, ItemStore(batch.study, writer.table)
    wanted, changed = _Wanted(writer, study), set[str]()
    dropped = {}
    for video in videos:
        if (old := store.read(video)) and (keys := wanted.changes(old)):
            changed.update(keys)
            dropped[video] = old.rows
    unused = paid_answers(study, batch.domain, writer.table, dropped, successors).total()
    if successors:
        unused += paid_drafts(study, dropped, successors)
    if unused:
        count = f"{'' if successors else 'up to '}{unused:,} paid answer{'s' * (unused != 1)}"
        raise ReeltextError(
            f"study.toml has changed ({', '.join(sorted(changed))}), and new items for "
            f"{batch.domain} would leave {count} unused. Change it back, or run "
            "`reeltext build --rewrite` to go ahead."
        )
