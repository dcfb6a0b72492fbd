"""Runs a published fine-tune on any video file, with the frames and prompts of its training."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from reeltext.asking.fitting import fit_to_model
from reeltext.asking.request import Request
from reeltext.errors import ReeltextError
from reeltext.files import file_hash
from reeltext.formats.model.guidance import FileGuides
from reeltext.metrics.time_parser import parse_time
from reeltext.models.card import Card, locate_adapter
from reeltext.models.local.model import LocalModel
from reeltext.models.protocol import Answer, Prompt
from reeltext.models.spec import CommonSpec
from reeltext.progress import say
from reeltext.retrieval.fused import FusedGuide
from reeltext.study.records import Question, Video
from reeltext.study.settings import Settings
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.tasks.built_in.needle import Needle
from reeltext.tasks.task import AnyTask
from reeltext.video.file import VideoFile
from reeltext.video.supervised import probe


class TunedModel:
    """A base model with a published adapter, loaded and ready for questions."""

    def __init__(
        self, source: str, revision: str | None, base: str | None, device: str, precision: str
    ) -> None:
        folder = locate_adapter(source, revision)
        self.card = card = Card.read(folder)
        if base is None and card.base.revision is None and not Path(card.base.model).is_dir():
            raise ReeltextError(
                f"{source} was tuned from a folder, {card.base.model}. Pass its path as `base=`."
            )
        self._model = LocalModel(
            base or card.base.model,
            revision=None if base else card.base.revision,
            device=device,
            precision=precision,
            tuning=card.tuning(folder),
            system_prompt=str(card.training.settings.get("system_prompt", "")) or None,
        )
        self._model.checkpoint.load()  # An adapter that does not fit fails here, not on first use.

    def ask(self, video: str | Path, question: str, *, frames: int | None = None) -> str:
        """Answer a question on the text in a video, from at most `frames` of its frames."""
        return self.ask_all(video, [question], frames=frames)[0]

    def ask_all(
        self, video: str | Path, questions: Sequence[str], *, frames: int | None = None
    ) -> list[str]:
        """Answer several questions on one video, which costs little more than one."""
        return self._replies(Needle(), *_opened(video), questions, frames)

    def locate(
        self, video: str | Path, question: str, *, frames: int | None = None
    ) -> float | None:
        """The time in seconds that a "when" question asks for; None if the reply names none."""
        record, pixels = _opened(video)
        (reply,) = self._replies(Grounding(), record, pixels, [question], frames)
        return parse_time(reply, record.duration)

    def _replies(
        self,
        task: AnyTask,
        video: Video,
        pixels: VideoFile,
        questions: Sequence[str],
        frames: int | None,
    ) -> list[str]:
        if not questions or not all(text.strip() for text in questions):
            raise ReeltextError("A question is missing or empty. Write one.")
        if frames is not None and frames < 1:
            raise ReeltextError("Ask for at least one frame.")
        by_view = defaultdict(list)
        for place, request in enumerate(self._requests(task, video, pixels, questions, frames)):
            by_view[request.view].append(Prompt(str(place), request.prompt, request.max_tokens))
        answers: dict[str, Answer] = {}
        for batch in chain.from_iterable(
            fit_to_model(view, prompts, self._model, CommonSpec())
            for view, prompts in by_view.items()
        ):
            if batch.prompts and batch.fit == "overflow":
                raise ReeltextError("A question is too long for the model. Shorten it.")
            if batch.fit == "thin":
                say(f"Only {len(batch.view.times)} frames fit the model's context.")
            for some in self._model.answer([batch.group]):
                answers |= some
        if failed := [answer.detail for answer in answers.values() if answer.status == "error"]:
            raise ReeltextError(f"The model could not answer: {failed[0]}")
        return [answers[str(place)].reply for place in range(len(questions))]

    def _requests(
        self,
        task: AnyTask,
        video: Video,
        pixels: VideoFile,
        questions: Sequence[str],
        frames: int | None,
    ) -> Iterator[Request]:
        settings, guide = self._settings(frames), self._guide(pixels.path, frames)
        for text in questions:
            item = Question(id="", video_id="", generator="", question=text, answers=())
            if task.asks_for_time:
                item = replace(item, time=0.0, grounding_question=text)
            request = task.plan(item, video, pixels, settings)[0].request
            yield guide.request(request, text, for_time=task.asks_for_time) if guide else request

    def _guide(self, path: Path, frames: int | None) -> FusedGuide | None:
        if not (guidance := self.card.guided):
            return None
        most = min(frames or guidance.frames, guidance.frames)
        limits = {"frames": most, "least_frames": min(most, guidance.least_frames)}
        return self._guides.of(path, guidance.model_copy(update=limits))

    @cached_property
    def _guides(self) -> FileGuides:
        return FileGuides(self.card.reading)

    def _settings(self, frames: int | None) -> Settings:
        card = self.card
        return Settings.model_validate(
            {
                "frames": {"size": card.frame_size, "slices": card.slices},
                Needle.name: card.needle.model_dump(exclude={"frames"})
                | {"max_frames": frames or card.needle.frames},
                Grounding.name: card.grounding.model_dump()
                | {"frames": frames or card.grounding.frames, "time_prompt": card.time_prompt},
            }
        )


def _opened(video: str | Path) -> tuple[Video, VideoFile]:
    path = Path(video).expanduser()
    facts, key = probe(path), file_hash(path)
    record = Video(video_id=path.stem, source=str(path), status="ok", duration=facts.duration)
    return record, VideoFile(path, key, (facts.width, facts.height))
