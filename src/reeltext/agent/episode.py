"""An episode: one agent's turns on one question, from the first search to the answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pydantic import JsonValue, TypeAdapter

from reeltext.agent.tools import MAX_HITS, MAX_STRETCHES, MAX_TEXT_CHARACTERS, VideoTools
from reeltext.agent.turns import MAX_SEARCHES, Look, Reply, Search, Step, Turn, prompt_for
from reeltext.asking.request import Outcome, Request
from reeltext.asking.structured import parse_reply
from reeltext.files import content_key, write_text
from reeltext.models.protocol import UNANSWERED, Answer, FrameSource, Usage
from reeltext.models.spec import AgentSettings

_FIRST_FRAMES = 3
_FRAMES_PER_PICTURE_SEARCH = 2
_MAX_NOTES_CHARACTERS, _MAX_QUERY_CHARACTERS = 1200, 200
_NO_JSON = "The reply was not the JSON that was asked for."
_NO_EVIDENCE, _NO_ANSWER = "it found no evidence", "it gave no answer in its turns"
_STEPS = TypeAdapter(list[Step])


@dataclass
class Episode:
    """The state of one question. It makes requests and takes in replies, and asks nothing itself.

    Each turn is stored under a key that follows from the replies before it. A repeated episode
    therefore makes the same requests, even once the video has been read otherwise.
    """

    task: Request
    """The task's own request. Its frames are never sent."""
    question: str
    settings: AgentSettings
    open_tools: Callable[[], VideoTools]
    """Called only for a turn that is not stored yet, since it may load models."""
    folder: Path
    outcomes: list[Outcome] = field(default_factory=list)
    replies: list[Reply | None] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    is_over: bool = False

    def request(self) -> Request:
        """The request of the turn that is due."""
        if len(self.turns) == len(self.outcomes):
            if not (file := self._file).exists():
                write_text(file, self._new_turn().model_dump_json())
            self.turns.append(Turn.model_validate_json(file.read_bytes()))
        return self.turns[-1].request(self.task, self._video)

    @property
    def has_stored_turn(self) -> bool:
        return self._file.exists()

    def take(self, outcome: Outcome) -> None:
        """Take in the outcome of `request`."""
        answer = outcome.answer
        reply = parse_reply(answer.reply, Reply)
        self.outcomes.append(outcome)
        self.replies.append(reply)
        has_ended = reply is not None and reply.action != "look"
        has_words = answer.status in {"ok", "truncated"}
        self.is_over = has_ended or self.turns[-1].is_last or not has_words

    def result(self) -> Outcome:
        """The final answer, with the frames, tokens, dollars and seconds of all the turns."""
        answers, last = [outcome.answer for outcome in self.outcomes], self.outcomes[-1].answer
        if last.status in {"ok", "truncated"}:
            reply = self.replies[-1]
            text = (reply.answer or "").strip() if reply and reply.action == "answer" else ""
            detail = _NO_EVIDENCE if reply and reply.action == "none" else _NO_ANSWER
            last = replace(last, status="ok", reply=text, detail="" if text else detail)
        times = (
            turn.steps[-1].shown[int(page)].time
            for turn, outcome in zip(self.turns, self.outcomes, strict=True)
            for page in outcome.times
        )
        fits = (outcome.fit for outcome in self.outcomes if outcome.fit != "whole")
        return Outcome(_summed(last, answers), tuple(sorted(times)), next(fits, "whole"))

    @property
    def cited_time(self) -> float | None:
        """The moment that the agent gives as its evidence."""
        reply = self.replies[-1]
        return reply.evidence_time if reply and reply.action == "answer" else None

    @property
    def steps_json(self) -> str:
        """Every step, and last the notes that came with the answer."""
        reply = self.replies[-1]
        last = [Step(notes=reply.notes[:_MAX_NOTES_CHARACTERS])] if reply else []
        return _STEPS.dump_json([*self.turns[-1].steps, *last]).decode()

    def costliest_requests(self) -> Iterator[Request]:
        """Stand-ins for the turns still to come, each as large as it may be."""
        hit = "word " * (MAX_TEXT_CHARACTERS // 5 + 16)
        found = Search(where="text", query="", found=[hit] * MAX_HITS)
        full = Step(notes="word " * (_MAX_NOTES_CHARACTERS // 5), searches=(found,) * MAX_SEARCHES)
        outline: JsonValue = [self.task.key, *[hit[:-64]] * MAX_STRETCHES]
        steps = list(self.turns[len(self.outcomes) - 1].steps) if self.outcomes else []
        while len(steps) < self.settings.turns:
            looks = [Look(time=0)] * self._room(steps)
            steps.append(full.model_copy(update={"shown": tuple(looks)}))
            yield self._turn(outline, steps).request(self.task, self._video)

    @property
    def _video(self) -> FrameSource:
        assert self.task.view.video is not None
        return self.task.view.video

    @property
    def _file(self) -> Path:
        replies = [outcome.answer.reply for outcome in self.outcomes]
        key = content_key(self.task.key, self.settings.model_dump(), replies)
        return self.folder / self._video.key / f"{key}.json"

    @cached_property
    def _tools(self) -> VideoTools:
        return self.open_tools()

    def _new_turn(self) -> Turn:
        if not self.turns:
            turn = self._turn(self._tools.outline(), [self._first_step()])
        else:
            before = self.turns[-1]
            turn = self._turn(before.outline, [*before.steps, self._next_step(before.steps)])
        del self._tools  # Many episodes wait at once, and each video's index is large.
        return turn

    def _first_step(self) -> Step:
        times = self._tools.likeliest(self.question)[: min(_FIRST_FRAMES, self._room([]))]
        return Step(shown=tuple(Look(time=time) for time in sorted(times)))

    def _next_step(self, earlier: Sequence[Step]) -> Step:
        tools = self._tools
        if (reply := self.replies[-1]) is None:
            return Step(problem=_NO_JSON)
        looks = [
            Look(time=tools.within(look.time), region=(look.region or ())[:4])
            for look in reply.looks or ()
        ]
        seen = {look.time for step in earlier for look in step.shown}
        searches = []
        for asked in (reply.searches or ())[:MAX_SEARCHES]:
            query = asked.get("query", "")[:_MAX_QUERY_CHARACTERS]
            if asked.get("in") == "pictures":
                times = tools.search_pictures(query)
                unseen = [Look(time=time) for time in times if time not in seen]
                looks += unseen[:_FRAMES_PER_PICTURE_SEARCH]
                searches.append(Search(where="pictures", query=query, found=[*times]))
            else:
                searches.append(Search(where="text", query=query, found=tools.search_text(query)))
        return Step(
            notes=reply.notes[:_MAX_NOTES_CHARACTERS],
            searches=tuple(searches),
            shown=tuple(dict.fromkeys(looks))[: self._room(earlier)],
        )

    def _turn(self, outline: JsonValue, steps: Sequence[Step]) -> Turn:
        turns = self.settings.turns - len(steps)
        frames, at_once = self._frames_left(steps), self.settings.frames_per_turn
        return Turn(
            prompt=prompt_for(
                self.task.prompt, outline, steps, turns=turns, frames=frames, at_once=at_once
            ),
            outline=outline,
            steps=tuple(steps),
            is_last=not turns,
            picture_side=self.settings.frame_size,
        )

    def _frames_left(self, steps: Sequence[Step]) -> int:
        return self.settings.frames - sum(len(step.shown) for step in steps)

    def _room(self, steps: Sequence[Step]) -> int:
        return min(self.settings.frames_per_turn, self._frames_left(steps))


def run_episodes(
    episodes: Sequence[Episode],
    ask: Callable[[Sequence[Request], str], Sequence[Outcome]],
    label: str,
) -> None:
    """Take all the episodes to their end, a turn at a time. One whose turn is unanswered waits."""
    while going := [episode for episode in episodes if not episode.is_over]:
        requests = [episode.request() for episode in going]
        outcomes = ask(requests, f"{label}, turn {len(going[0].turns)}")
        for episode, outcome in zip(going, outcomes, strict=True):
            episode.take(outcome)


def _summed(last: Answer, answers: Sequence[Answer]) -> Answer:
    usages = [answer.usage for answer in answers if answer.status not in UNANSWERED]
    total = Usage(**{name: sum(vars(each)[name] for each in usages) for name in vars(Usage())})
    sizes = (answer.view_size for answer in answers if answer.view_size)
    seconds = sum(answer.seconds for answer in answers)
    return replace(last, usage=total, seconds=seconds, view_size=next(sizes, None))
