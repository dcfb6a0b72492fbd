"""Runs a published fine-tune on any video file, with the frames and prompts of its training."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reeltext.asking.fitting import fit_to_model
from reeltext.errors import ReeltextError
from reeltext.files import file_hash
from reeltext.metrics.time_parser import parse_time
from reeltext.models.card import Card, locate_adapter
from reeltext.models.local.model import LocalModel
from reeltext.models.protocol import Answer, Prompt
from reeltext.models.spec import CommonSpec
from reeltext.progress import say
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
        )
        self._model.checkpoint.load()  # An adapter that does not fit fails here, not on first use.
        if card.guided:
            say(f"{source} was tuned on frames chosen by their text. Here they are evenly spaced.")

    def ask(self, video: str | Path, question: str, *, frames: int | None = None) -> str:
        """Answer a question on the text in a video, from evenly spaced frames."""
        return self.ask_all(video, [question], frames=frames)[0]

    def ask_all(
        self, video: str | Path, questions: Sequence[str], *, frames: int | None = None
    ) -> list[str]:
        """Several questions cost little more than one."""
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
        settings, prompts = self._settings(frames), list[Prompt]()
        for text in questions:
            item = Question(id="", video_id="", generator="", question=text, answers=())
            if task.asks_for_time:
                item = replace(item, time=0.0, grounding_question=text)
            request = task.plan(item, video, pixels, settings)[0].request
            prompts.append(Prompt(str(len(prompts)), request.prompt, request.max_tokens))
        answers: dict[str, Answer] = {}
        for batch in fit_to_model(request.view, prompts, self._model, CommonSpec()):
            if batch.prompts and batch.fit == "overflow":
                raise ReeltextError("A question is too long for the model. Shorten it.")
            if batch.fit == "thin":
                say(f"Only {len(batch.view.times)} frames fit the model's context.")
            for some in self._model.answer([batch.group]):
                answers |= some
        if failed := [answer.detail for answer in answers.values() if answer.status == "error"]:
            raise ReeltextError(f"The model could not answer: {failed[0]}")
        return [answers[prompt.key].reply for prompt in prompts]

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
