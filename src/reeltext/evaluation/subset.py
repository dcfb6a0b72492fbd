"""The part of a task's items that an evaluation asks. It is the same for every model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.files import content_key
from reeltext.study import manifest
from reeltext.study.folder import StudyFolder
from reeltext.study.tags import has_tags, tags_of
from reeltext.tasks.catalog import AnyTask


@dataclass(frozen=True)
class Subset:
    """The items with some tags, or a seeded sample of them. By default, all the items."""

    sample: int | None = None
    domains: Sequence[str] = ()
    """Those that the sample is drawn from; all, if there are none."""
    tags: Sequence[str] = ()

    @property
    def whole(self) -> bool:
        return self.sample is None and not self.tags

    def select(self, study: StudyFolder, task: AnyTask, trials: Sequence[Trial]) -> list[Trial]:
        if self.sample is None:
            return _with_tags(trials, self.tags)
        chosen = set(sample_order(study, task, self.domains, self.tags)[: self.sample])
        return [trial for trial in trials if trial.item.id in chosen]


def sample_order(
    study: StudyFolder, task: AnyTask, domains: Sequence[str] = (), tags: Sequence[str] = ()
) -> list[str]:
    """Item ids, such that the first n are a sample stratified by domain, then by video."""
    seed, by_domain = study.settings.seed, {}
    for domain in domains or manifest.domains(study):
        by_video: dict[str, set[str]] = defaultdict(set)
        for trial in _with_tags(plan_trials(study, task, domain), tags):
            by_video[trial.video.key].add(trial.item.id)
        shuffled = {
            video: sorted(ids, key=lambda name: _draw(seed, name))
            for video, ids in by_video.items()
        }
        by_domain[domain] = interleave(shuffled, seed)
    return interleave(by_domain, seed)


def interleave(strata: Mapping[str, Sequence[str]], seed: int) -> list[str]:
    """Merge lists so that every prefix takes from each in proportion to its size."""
    placed = []
    for key, stratum in strata.items():
        offset = _draw(seed, key)
        placed += [((rank + offset) / len(stratum), name) for rank, name in enumerate(stratum)]
    return [name for _place, name in sorted(placed)]


def _with_tags(trials: Sequence[Trial], tags: Sequence[str]) -> list[Trial]:
    return [trial for trial in trials if not tags or has_tags(tags_of(trial.item), tags)]


def _draw(seed: int, name: str) -> float:
    """A seeded number from 0 to 1 for a name, so that a new item does not reshuffle a sample."""
    return int(content_key("sample", seed, name), 16) / 16**32
