"""A seeded subset of a task's items that is the same for every model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from reeltext.evaluation.trials import plan_trials
from reeltext.files import content_key
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.tasks.catalog import AnyTask


def sample_order(study: StudyFolder, task: AnyTask) -> list[str]:
    """Item ids, such that the first n are a sample stratified by domain, then by video."""
    seed, by_domain = study.settings.seed, {}
    for domain in domains(study):
        by_video: dict[str, set[str]] = defaultdict(set)
        for trial in plan_trials(study, task, domain):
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


def _draw(seed: int, name: str) -> float:
    """From the name alone, so that adding or dropping an item does not reshuffle a paid sample."""
    return int(content_key("sample", seed, name), 16) / 16**32
