"""The moments to look at before judging a question: its rivals, and the texts in their turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from reeltext.review.places import VideoPlaces
from reeltext.study.records import Question
from reeltext.study.terms import tag_label
from reeltext.text.boxes import same_place
from reeltext.text.span import Box, Span

_MAX_RIVALS = 8
_MAX_LISTED = 200
_TURNS_AT_EACH_END = 10
_QUOTED = re.compile(r'["“«「]([^"”»」]+)["”»」]')

Topic = Literal["moments", "rivals", "turns", "answer"]


@dataclass(frozen=True, kw_only=True)
class Moment:
    """A moment that a reviewer can click on."""

    time: float
    start: float
    end: float
    text: str = ""
    box: Box | None = None
    own: bool = False
    """Whether it is the question's own evidence."""
    turn: int | None = None
    """Its place among the texts of its sort, from 1."""


@dataclass(frozen=True)
class MomentList:
    """A list of moments that settles one doubt about a question."""

    topic: Topic
    title: str
    moments: Sequence[Moment]


def moment_lists(question: Question, places: VideoPlaces) -> list[MomentList]:
    """The lists that have something to show, the most telling for this kind of question first."""
    answer = _answer_list(question, places)
    if question.time is None:
        return [answer]
    peers = _peers(question, places)
    rivals, turns = _rival_list(question, places, peers), _turn_list(question, peers)
    if question.kind == "order":
        lists = [turns, rivals, answer]
    elif question.kind or question.rivals:
        lists = [rivals, turns, answer]
    else:
        lists = [answer, rivals, turns]
    if question.second_time is not None:
        first = _moment_at(question.time, question, peers)
        both = [first, _moment_at(question.second_time, question, [])]
        lists.insert(0, MomentList("moments", "The question needs both of these moments", both))
    return [listed for listed in lists if listed.moments or listed is answer]


def _answer_list(question: Question, places: VideoPlaces) -> MomentList:
    found = places.of(next(iter(question.answers), ""), question.time)
    moments = [_moment(place, question) for place in found]
    others = sum(not moment.own for moment in moments)
    where = {0: "nowhere else", 1: "in 1 other place"}.get(others, f"in {others} other places")
    title = f"The answer's own words appear {where}" if moments else "OCR did not find the answer"
    return MomentList("answer", title, moments[:_MAX_LISTED])


def _rival_list(question: Question, places: VideoPlaces, peers: Sequence[Span]) -> MomentList:
    """A question's rivals: those that the checker saw, or else those that the timeline suggests."""
    if question.rivals:
        seen = [_moment_at(time, question, peers) for time in sorted(question.rivals)]
        return MomentList("rivals", "The checker saw these too. Does the question fit one?", seen)
    time = question.time or 0.0
    quoted = [place for words in _QUOTED.findall(question.question) for place in places.of(words)]
    nearest = sorted(peers, key=lambda peer: abs(peer.time - time))
    elsewhere = (place for place in (*quoted, *nearest) if not place.start <= time < place.end)
    chosen = sorted(list(dict.fromkeys(elsewhere))[:_MAX_RIVALS], key=lambda place: place.start)
    moments = [_moment(place, question) for place in chosen]
    return MomentList("rivals", "Similar moments. Does the question fit one?", moments)


def _turn_list(question: Question, peers: Sequence[Span]) -> MomentList:
    moments = [_moment(peer, question, turn) for turn, peer in enumerate(peers, 1)]
    if len(moments) > _MAX_LISTED:
        # Questions count from the start, from the end, or from a neighbour.
        own = next((place for place, moment in enumerate(moments) if moment.own), 0)
        moments = [
            moment
            for place, moment in enumerate(moments)
            if min(place, len(peers) - 1 - place, abs(place - own)) < _TURNS_AT_EACH_END
        ]
    sort = tag_label(f"role:{question.role}") if question.role else "text in this part of the frame"
    return MomentList("turns", f"Each {sort}, in its turn", moments if len(moments) > 1 else [])


def _peers(question: Question, places: VideoPlaces) -> list[Span]:
    """The texts with the answer's role, or else in its part of the frame. A flicker counts once."""
    peers = [text for text in places.passages if question.role and text.role == question.role]
    if not peers and question.box:
        peers = [text for text in places.passages if same_place(text.box, question.box)]
    runs = (list(run) for _words, run in groupby(peers, lambda peer: peer.text.casefold()))
    return [next((peer for peer in run if _is_evidence(peer, question)), run[0]) for run in runs]


def _is_evidence(place: Span, question: Question) -> bool:
    is_showing = question.time is not None and place.start <= question.time < place.end
    return is_showing and (question.box is None or same_place(place.box, question.box))


def _moment(place: Span, question: Question, turn: int | None = None) -> Moment:
    return Moment(
        time=place.time,
        start=place.start,
        end=place.end,
        text=place.text,
        box=place.box,
        own=_is_evidence(place, question),
        turn=turn,
    )


def _moment_at(time: float, question: Question, peers: Sequence[Span]) -> Moment:
    """The moment at exactly this time, labelled with the texts there that are like the answer."""
    text = " · ".join(peer.text for peer in peers if peer.start <= time < peer.end)
    box = question.box if time == question.time else None
    own = time in (question.time, question.second_time)
    return Moment(time=time, start=time, end=time, text=text, box=box, own=own)
