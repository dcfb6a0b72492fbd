"""The questions that are put to one person for the `human` row, one at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reeltext.errors import ReeltextError
from reeltext.evaluation import choices
from reeltext.evaluation.human import HUMAN, human_trials
from reeltext.evaluation.subset import sample_order
from reeltext.evaluation.trials import Trial
from reeltext.files import content_key
from reeltext.models.protocol import FrameSource
from reeltext.review.answers import HumanAnswer, read_answers, record_answer
from reeltext.review.decisions import LogReader
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question
from reeltext.tasks.catalog import AnyTask
from reeltext.text.span import Window


@dataclass(frozen=True)
class Posed:
    """One question as a person is asked it."""

    key: str
    task: AnyTask
    trial: Trial
    video_key: str
    """That of the item's own video. The trial's may be several clips joined."""

    @property
    def pixels(self) -> FrameSource:
        if (video := self.trial.request.view.video) is None:
            raise ReeltextError("This question is asked without its video.")
        return video

    @property
    def stretch(self) -> Window:
        """The seconds that a model's frames come from. For a single frame, both ends are equal."""
        item, (start, end) = self.trial.item, self.trial.window
        if not isinstance(item, Question):
            if (time := getattr(item, "time", None)) is not None:
                return time, time
            start, end = getattr(item, "start", start), getattr(item, "end", end)
        return start, min(end, self.trial.video.duration)


@dataclass(frozen=True)
class Progress:
    """How far a person has come."""

    current: Posed | None
    """The question to show. None when they have finished."""
    answered: int
    """By anyone, since people share the questions out."""
    remaining: int
    known: int
    """Questions that are left to others, because this person has seen their answers."""


class Questionnaire:
    """One person's questions: task by task, and within a task in an order of their own.

    Needle questions come first, because their twins and their options give the answers away.
    """

    def __init__(
        self,
        study: StudyFolder,
        person: str,
        tasks: Sequence[str] | None = None,
        domains: Sequence[str] | None = None,
        sample: int | None = None,
    ) -> None:
        if not person.strip():
            raise ReeltextError("The person has no name. Give one with --name.")
        if sample is not None and sample < 1:
            raise ReeltextError(f"A sample of {sample} holds no question. Give 1 or more.")
        if HUMAN in study.registry.registered():
            raise ReeltextError(f"A model is named {HUMAN}, as people's row is. Rename its file.")
        self.study, self.person = study, person.strip()
        built = choices.built_domains(study, domains)
        self.questions = {
            posed.key: posed
            for task in choices.chosen_tasks(tasks)
            for posed in sorted(self._pose(task, built, sample), key=self._place)
        }
        if not self.questions:
            raise ReeltextError("No test item can be asked. `reeltext status` gives the counts.")
        self._decisions = LogReader(study)
        self._reviewed: set[tuple[str, str]] = set()

    def progress(self) -> Progress:
        answers = read_answers(self.study)
        done = {answer.question_key for answer in answers}
        own = defaultdict(list)
        for answer in answers:
            if self._is_me(answer.person):
                own[answer.video_key].append(answer)
        self._note_reviews()
        unanswered = [posed for key, posed in self.questions.items() if key not in done]
        fair = [posed for posed in unanswered if not self._knows(posed, own[posed.video_key])]
        return Progress(
            current=next(iter(fair), None),
            answered=len(self.questions) - len(unanswered),
            remaining=len(fair),
            known=len(unanswered) - len(fair),
        )

    def answer(self, posed: Posed, reply: str, seconds: float = 0.0) -> None:
        answer = HumanAnswer(
            person=self.person,
            task=posed.task.name,
            question_key=posed.key,
            video_key=posed.video_key,
            prompt=posed.trial.request.prompt,
            reply=reply.strip(),
            seconds=seconds,
        )
        record_answer(self.study, answer)

    def _pose(self, task: AnyTask, domains: Sequence[str], sample: int | None) -> Iterator[Posed]:
        sampled = set(sample_order(self.study, task, domains)[:sample]) if sample else None
        for domain in domains:
            videos = self.study.usable_videos(domain=domain)
            for key, trial in human_trials(self.study, task, domain).items():
                if sampled is None or trial.item.id in sampled:
                    yield Posed(key, task, trial, videos[trial.item.video_id].key)

    def _place(self, posed: Posed) -> str:
        return content_key(self.study.settings.seed, self.person, posed.key)

    def _is_me(self, name: str) -> bool:
        return name.casefold() == self.person.casefold()

    def _note_reviews(self) -> None:
        """Remember each reviewed item by its id, and by the words that a derived item repeats."""
        for decision in self._decisions.read_new():
            if self._is_me(decision.reviewer):
                words = (decision.after or decision.before or {}).get("question")
                names = filter(None, [decision.item_id, words])
                self._reviewed.update((decision.video_key, name) for name in names)

    def _knows(self, posed: Posed, earlier: Sequence[HumanAnswer]) -> bool:
        """Whether this person has reviewed the item, or read its answer in another task."""
        item = posed.trial.item
        names = (item.id, getattr(item, "question", ""))
        if any((posed.video_key, name) in self._reviewed for name in names):
            return True
        prompt = posed.trial.request.prompt.casefold()
        answers = () if posed.task.asks_for_time else getattr(item, "answers", ())
        hidden = [text for text in map(str.casefold, answers) if text not in prompt]
        others = (answer.prompt.casefold() for answer in earlier if answer.task != posed.task.name)
        return any(text in other for other in others for text in hidden)
