"""Which benchmark a result is of, and how the study departs from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from reeltext.evaluation.long_videos import clips_by_video
from reeltext.evaluation.protocol import differences, flat_protocol
from reeltext.evaluation.results.figures import counted
from reeltext.evaluation.trials import settings_for
from reeltext.files import content_key
from reeltext.models.spec import ModelSpec
from reeltext.study.benchmarks import SHORT_HASH, LockedBenchmark, item_digest, locked_benchmarks
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import JOINED_CLIPS, QUESTIONS
from reeltext.tasks.catalog import ITEM_TYPES, AnyTask

Digests = Mapping[str, str]
"""The `item_digest` of each item, by its id."""


@dataclass(frozen=True)
class Citation:
    """What a table needs to say of its benchmark."""

    benchmark: str
    """Such as `signs 1.0 (3f2a9c01b7de)`. Items that were never exported have a hash alone."""
    departures: tuple[str, ...] = ()
    is_locked: bool = False


class Citations:
    """Compares a study's test items and settings with the benchmarks that it has locked."""

    def __init__(self, study: StudyFolder) -> None:
        self._study, self._protocol = study, flat_protocol(study.settings)
        self._videos = {
            name: video.key
            for domain in domains(study)
            for name, video in study.usable_videos(domain=domain).items()
            if video.split == "test"
        }
        self._items = cache(self._read_items)
        self._cited = cache(self._cite)
        locked = locked_benchmarks(study)
        imported = [each for each in locked if each.origin == "imported"]
        # Of a study's own exports, the nearest is the one that its results are about.
        nearest = sorted(locked, key=lambda each: (self._distance(each), each not in imported))[:1]
        is_exact = nearest and not self._distance(nearest[0])
        self._locked = nearest if is_exact or not imported else imported

    def of(self, task: AnyTask, dataset: str | None, tags: Sequence[str] = ()) -> Citation:
        """The citation for a task's results on one dataset, over the items with `tags`."""
        return self._cited(task.items.name, dataset, tuple(tags))

    def overrides(self, spec: ModelSpec) -> list[str]:
        """The settings in which a model's own file departs from the study's."""
        own = flat_protocol(settings_for(self._study.settings, spec))
        sizes = {"frames.size": spec.frame_size, "frames.slices": spec.slices}
        own |= {key: value for key, value in sizes.items() if value}
        return differences(own, self._protocol)

    def _cite(self, table: str, dataset: str | None, tags: tuple[str, ...]) -> Citation:
        items = self._items(table).get(dataset, {})
        locked = [each for each in self._locked if not dataset and each.items.get(table)]
        named = [each for each in locked if each.tag in tags]
        subset = sorted(set(tags) - {each.tag for each in named})
        if named:
            locked = named
            items = {
                i: d for i, d in items.items() if any(i in each.items[table] for each in named)
            }
        departures = [f"only the items tagged {', '.join(subset)}"] if subset else []
        if not locked:
            whole = [self._items(name).get(dataset) for name in ITEM_TYPES]
            key = content_key([*filter(None, whole)], self._protocol)[:SHORT_HASH]
            return Citation(f"{dataset or 'unpublished'} ({key})", tuple(departures))
        for each in locked:
            prefix = f"in {each.label}, " if len(locked) > 1 else ""
            departures += (prefix + found for found in self._departures(each, table, items))
        if others := sum(all(name not in each.items[table] for each in locked) for name in items):
            departures.append(f"{counted(others, 'item')} added")
        return Citation(" + ".join(each.title for each in locked), tuple(departures), True)

    def _departures(self, locked: LockedBenchmark, table: str, items: Digests) -> Iterator[str]:
        published = locked.items[table]
        if missing := len(published.keys() - items.keys()):
            yield f"{missing} of {counted(len(published), 'item')} missing"
        if changed := sum(items.get(name, digest) != digest for name, digest in published.items()):
            yield f"{counted(changed, 'item')} changed"
        if copies := len(set(locked.other_copies) & set(self._videos.values())):
            yield f"{counted(copies, 'video')} with other bytes"
        if table == QUESTIONS.name and locked.protocol.get("join.minutes"):
            yield from self._joined_otherwise(locked)
        yield from differences(self._protocol, locked.protocol)

    def _joined_otherwise(self, locked: LockedBenchmark) -> Iterator[str]:
        if locked.joined is None:
            yield "its clips are not joined, since its export does not say how"
            return
        groups = clips_by_video(self._study.read(JOINED_CLIPS)).values()
        joined = {tuple(self._videos.get(name) for name in names) for names in groups}
        if other := sum(keys not in joined for keys in locked.joined):
            yield f"{counted(other, 'joined video')} with other clips"

    def _distance(self, locked: LockedBenchmark) -> int:
        """How many items and settings differ."""
        items = (
            self._items(table).get(None, {}).items() ^ locked.items.get(table, {}).items()
            for table in ITEM_TYPES
        )
        return sum(map(len, items)) + len(differences(self._protocol, locked.protocol))

    def _read_items(self, table: str) -> dict[str | None, dict[str, str]]:
        """The digests of a table's test items, by their public set."""
        found: dict[str | None, dict[str, str]] = {}
        for item in self._study.read(ITEM_TYPES[table]):
            if key := self._videos.get(item.video_id):
                own = found.setdefault(getattr(item, "dataset", None), {})
                own[item.id] = item_digest(item, key)
        return found


def citation_text(benchmark: str | None, departures: Sequence[str]) -> str:
    """The sentences that go under a table. Empty for scores that come from no study."""
    departs = f" Departures from it: {'; '.join(departures)}." if departures else ""
    return f"Benchmark: {benchmark}.{departs}" if benchmark else ""
