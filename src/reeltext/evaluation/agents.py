"""An evaluation's trials as the episodes of a model that looks for itself."""

from collections.abc import Iterator, Sequence
from functools import partial

from reeltext.agent.episode import Episode
from reeltext.agent.tools import VideoTools
from reeltext.asking.request import Request
from reeltext.asking.runner import Runner
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.trials import Trial
from reeltext.models.spec import AgentSettings
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import AnyTask


def episodes_of(
    study: StudyFolder,
    guides: Guides,
    task: AnyTask,
    trials: Sequence[Trial],
    settings: AgentSettings,
) -> list[Episode]:
    """An episode for each trial, not yet begun. It is told the question, and never the item."""

    def tools(trial: Trial) -> VideoTools:
        window = max(trial.window[0], 0.0), min(trial.window[1], trial.video.duration)
        return VideoTools(guides.evidence(trial.video), window)

    folder = study.items / "agent_turns"
    return [
        Episode(each.request, task.query(each.item) or "", settings, partial(tools, each), folder)
        for each in trials
    ]


def requests_to_come(runner: Runner, model: str, episodes: Sequence[Episode]) -> Iterator[Request]:
    """The most that the episodes may still ask, once their stored answers are replayed."""
    while going := [each for each in episodes if not each.is_over and each.has_stored_turn]:
        stored = runner.stored(model, [episode.request() for episode in going])
        for episode, outcome in zip(going, stored, strict=True):
            if outcome:
                episode.take(outcome)
            else:
                yield from episode.costliest_requests()
                episode.is_over = True
    for episode in episodes:
        if not episode.is_over:
            yield from episode.costliest_requests()
