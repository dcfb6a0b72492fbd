"""Plans what a model is asked: one trial for each test item, window length and replicate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from reeltext.asking.request import Request
from reeltext.evaluation.guided_frames import FrameChoices, GuidedFrames, keep_choices
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.long_videos import LongVideo, as_asked, joined_as_asked
from reeltext.evaluation.sweeps import with_overrides
from reeltext.ingest.timeline import timeline_of
from reeltext.models.naming import is_reference
from reeltext.models.spec import Guidance, ModelSpec, SampledSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Item, Question, Split, Video
from reeltext.study.settings import Settings
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import AnyTask
from reeltext.text.span import WHOLE, Window


@dataclass(frozen=True)
class Trial:
    """One request for one item, with the video as the model is shown it."""

    item: Item
    video: Video
    window_minutes: int | None
    request: Request
    window: Window = WHOLE
    rewordings: tuple[str, ...] = ()
    """Further prompts on the same frames, whose replies are scored together with this one's."""
    new_choice: GuidedFrames | None = None
    """The frames that guidance has just chosen, which are stored before they are asked."""

    @property
    def reworded(self) -> list["Trial"]:
        requests = (replace(self.request, prompt=prompt) for prompt in self.rewordings)
        return [
            replace(self, request=request, rewordings=(), new_choice=None) for request in requests
        ]

    @property
    def key(self) -> tuple[str, int | None, str]:
        """The trial's identity.

        A stored prediction counts only while its trial still has this key.
        """
        return self.item.id, self.window_minutes, self.request.key


def plan_trials(
    study: StudyFolder,
    task: AnyTask,
    domain: str,
    model: str | None = None,
    *,
    split: Split = "test",
    items: Sequence[Item] | None = None,
) -> list[Trial]:
    """The trials of a domain's items, or of `items` in their place.

    With a `model`, its own prompts apply, and what it cannot fairly be asked is left out.
    """
    spec = study.registry.find(model).spec if model else None
    if spec and task.name not in spec.tasks:
        return []
    settings = settings_for(study.settings, spec) if spec else study.settings
    itself = names_of(study, spec) if spec else set()
    videos = study.usable_videos(domain=domain)
    joined: dict[str, LongVideo] = {}
    if task.items is QUESTIONS:
        joined, items = joined_as_asked(study, domain, cast("Sequence[Question] | None", items))
    elif items is None:
        items = study.read(task.items, domain=domain)
    trials = []
    for item in items:
        video = videos.get(item.video_id)
        if video and video.split == split and not _is_unreviewed_draft(item, itself):
            video, pixels = as_asked(study, video, joined.get(video.video_id))
            planned = task.plan(item, video, pixels, settings)
            trials += [Trial(item, video, p.window_minutes, p.request, p.window) for p in planned]
    if model and spec and spec.guided:
        trials = guided(study, task, domain, trials, spec.guided, model)
    if spec and spec.agent:
        searchable = (trial for trial in trials if task.query(trial.item) is not None)
        trials = sorted(searchable, key=lambda trial: trial.video.video_id)
    if isinstance(spec, SampledSpec) and spec.repeats > 1:
        trials = [
            replace(trial, request=replace(trial.request, replicate=replicate))
            for trial in trials
            for replicate in range(spec.repeats)
        ]
    return [
        replace(trial, rewordings=tuple(prompts))
        if (prompts := task.rewordings(trial.item, trial.request, settings))
        else trial
        for trial in trials
    ]


def with_reworded(trials: Sequence[Trial]) -> list[Trial]:
    """All that is asked for these trials, one request each."""
    return [asked for trial in trials for asked in (trial, *trial.reworded)]


def guided(
    study: StudyFolder,
    task: AnyTask,
    domain: str,
    trials: Sequence[Trial],
    settings: Guidance,
    model: str = "",
) -> list[Trial]:
    """The trials on frames chosen by their text; less those that search for nothing.

    Where frames were chosen for the `model` before, those are used again.
    """
    guides, choices = Guides(study, domain), FrameChoices(study, domain, model, settings)
    return [
        with_chosen_frames(trial, query, guides, choices, for_time=task.asks_for_time)
        for trial in sorted(trials, key=lambda trial: trial.video.video_id)
        if (query := task.query(trial.item)) is not None
    ]


def with_chosen_frames(
    trial: Trial, query: str, guides: Guides, choices: FrameChoices, *, for_time: bool = False
) -> Trial:
    """One trial on its stored frames, or else on those that guidance chooses now."""
    asked = trial.item, trial.window_minutes, trial.request
    if stored := choices.stored(*asked, trial.window):
        return replace(trial, request=stored, new_choice=None)
    guide = guides.of(trial.video, choices.guidance)
    request = guide.request(trial.request, query, trial.window, for_time=for_time)
    # A video that could not be read gives guidance nothing to go by, and may be read later.
    is_final = guides.has_read(trial.video)
    choice = choices.record(*asked, request) if is_final else None
    return replace(trial, request=request, new_choice=choice)


def keep_chosen_frames(study: StudyFolder, domain: str, trials: Sequence[Trial]) -> None:
    """Store what guidance has newly chosen for these trials."""
    chosen = ((trial.item.video_id, trial.new_choice) for trial in trials if trial.new_choice)
    keep_choices(study, domain, chosen)


def read_imported_videos(study: StudyFolder, task: AnyTask, domain: str) -> bool:
    """Read those that no build reads and that guidance needs. Returns whether none failed."""
    trials = (t for t in plan_trials(study, task, domain) if task.query(t.item) is not None)
    videos = dict.fromkeys(trial.video for trial in trials if not trial.video.build)
    return not [video for video in videos if timeline_of(study, video) is None]


def settings_for(settings: Settings, spec: ModelSpec) -> Settings:
    overlaid = settings.model_dump()
    for task, prompt in spec.prompts.model_dump(exclude_none=True).items():
        section = overlaid.get(task) or overlaid["tasks"].setdefault(task, {})
        section["prompt"] = prompt
    for section in overlaid.values():
        if spec.time_prompt and isinstance(section, dict) and "time_prompt" in section:
            section["time_prompt"] = spec.time_prompt
    return with_overrides(Settings.model_validate(overlaid), spec)


def names_of(study: StudyFolder, spec: ModelSpec) -> set[str]:
    """Every name under which the same weights or service are known, prompt variants included."""
    files = {entry.name for entry in study.registry.valid() if entry.spec.model == spec.model}
    # A setting may name a judge or a builder by its provider, with no file.
    chosen = study.settings
    helpers = [chosen.judge, chosen.frame_ocr.drafter, *chosen.questions.model_dump().values()]
    named = (name for name in helpers if isinstance(name, str) and is_reference(name))
    same = (n for n in named for e in study.registry.valid([n]) if e.spec.model == spec.model)
    return files | set(same)


def _is_unreviewed_draft(item: Item, authors: set[str]) -> bool:
    """OCR's own transcription tests nobody, and a model's draft tests all but its author."""
    is_own = item.generator == "draft" and not authors.isdisjoint(item.made_by)
    return item.review == "unreviewed" and (is_own or item.generator == "timeline")
