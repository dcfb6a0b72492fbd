"""Plans what a model is asked: one trial for each test item and window length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reeltext.asking.request import Request
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.long_videos import as_asked, asked_questions, long_videos
from reeltext.evaluation.sweeps import with_overrides
from reeltext.ingest.timeline import timeline_of
from reeltext.models.naming import is_reference
from reeltext.models.spec import Guidance, ModelSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Item, Split, Video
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

    @property
    def reworded(self) -> list["Trial"]:
        requests = (replace(self.request, prompt=prompt) for prompt in self.rewordings)
        return [replace(self, request=request, rewordings=()) for request in requests]

    @property
    def key(self) -> tuple[str, int | None, str]:
        """A stored prediction counts only while its trial still has this key."""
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
    joined = long_videos(study, domain) if task.items is QUESTIONS else {}
    if items is None:
        items = asked_questions(study, domain) if joined else study.read(task.items, domain=domain)
    elif joined:
        wanted = {item.id for item in items}
        items = [each for each in asked_questions(study, domain) if each.id in wanted]
    trials = []
    for item in items:
        video = videos.get(item.video_id)
        if video and video.split == split and not _is_unreviewed_draft(item, itself):
            video, pixels = as_asked(study, video, joined.get(video.video_id))
            planned = task.plan(item, video, pixels, settings)
            trials += [Trial(item, video, p.window_minutes, p.request, p.window) for p in planned]
    if spec and spec.guided:
        trials = guided(study, task, domain, trials, spec.guided)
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
    study: StudyFolder, task: AnyTask, domain: str, trials: Sequence[Trial], settings: Guidance
) -> list[Trial]:
    """The trials on frames chosen by their text; less those that search for nothing."""
    guides, changed = Guides(study, domain), []
    for trial in sorted(trials, key=lambda trial: trial.video.video_id):
        if (query := task.query(trial.item)) is not None:
            guide = guides.of(trial.video, settings)
            request = guide.request(trial.request, query, trial.window, for_time=task.asks_for_time)
            changed.append(replace(trial, request=request))
    return changed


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
