"""`reeltext search` and `reeltext ask`: where a text or scene is, and one question on one video."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import ImageDraw

from reeltext.agent.episode import run_episodes
from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.agents import episodes_of
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.trials import Trial, settings_for
from reeltext.files import content_key, replacing
from reeltext.ingest.timeline import timeline_of, timelines_of
from reeltext.ingest.unread import unread_warnings
from reeltext.ingest.videos import lone_video
from reeltext.models.protocol import Answer
from reeltext.models.spec import AgentSettings, Guidance, ModelSpec
from reeltext.progress import say
from reeltext.retrieval.evidence import Evidence
from reeltext.retrieval.fused import FusedGuide, crop_of, whole
from reeltext.retrieval.query import Query
from reeltext.retrieval.text_search import Match, TextIndex
from reeltext.retrieval.verdict import Confidence, as_read, confidence_of, is_found, states_a_number
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Video
from reeltext.tasks.built_in.needle import Needle, prediction_from
from reeltext.text.blocks import Block, join_lines
from reeltext.text.boxes import covered, text_of
from reeltext.text.likeness import folded
from reeltext.text.span import Box
from reeltext.text.unread import warning

LOOKUP = "ocr-lookup"
_MAX_QUERY_CHARACTERS = 1000
_MIN_HIT_SCORE, _MIN_EXACT_SCORE = 0.6, 0.95
_MIN_SCENE_COSINE = 0.1
"""The least cosine of a picture that fits a description. An unrelated one seldom passes 0.07."""
_MAX_SCENE_TEXT_CHARACTERS = 80
_ASKS_WHEN = re.compile(r"\W*(when|at what (time|point)|what time (?=.*\bappear))", re.I)
_ON_THE_VIDEO = re.compile(r"\b(?:appear|show|display|screen|seen?\b|visible|come|first)", re.I)


@dataclass(frozen=True)
class Hit:
    """A stretch of a video that a search found."""

    video: str
    domain: str
    start: float
    end: float
    text: str
    score: float
    match: Literal["text", "picture"] = "text"


@dataclass(frozen=True)
class Found:
    """What `ask` found. All but `confidence` is null where nothing in the video fits."""

    answer: str | None = None
    time: float | None = None
    text: str | None = None
    """What OCR read in the part of the frame that was shown."""
    frame: str | None = None
    """A picture of the whole frame, with that part outlined."""
    confidence: Confidence = "none"


def search(study: StudyFolder, text: str, domains: list[str]) -> list[Hit]:
    """Find the lines that hold a text and, if none is exact, the scenes that it describes.

    Lines come before scenes. Each kind comes best first, then by video and time.
    """
    query, hits = Query((_checked(text),)), list[Hit]()
    guides = {name: Guides(study, name) for name in domains}
    videos = [(d, v) for d in domains for v in study.usable_videos(domain=d).values()]
    # A build passes over imported videos, so the first search reads them.
    imported = [video for _domain, video in videos if not video.build]
    unread = {
        video.video_id: next((sample.time for sample in timeline.samples if sample.unread), None)
        for video, timeline in timelines_of(study, imported)
    }
    videos = [(d, video) for d, video in videos if video.build or video.video_id in unread]
    for domain, video in videos:
        for match in _matches(guides[domain].index(video), query):
            span, score = match.span, round(match.score, 2)
            hits.append(Hit(video.video_id, domain, span.start, span.end, span.text, score))
    if not any(hit.score >= _MIN_EXACT_SCORE for hit in hits):
        for domain, video in videos:
            hits += _scenes(guides[domain], video, domain, text)
        for domain in domains:
            for sentence in unread_warnings(study, domain).values():
                say(sentence)
        for name, time in unread.items():
            if time is not None:
                say(warning(name, time, f"`timeline.languages` in {study.settings_file}"))
    return sorted(hits, key=lambda hit: (hit.match != "text", -hit.score, hit.video, hit.start))


def ask_video(
    study: StudyFolder, name: str, question: str, model: str, *, agent: bool = False
) -> Found:
    """Answer a question on one video, which is read if need be but is not added to the study.

    `name` is a file, or the id of one of the study's videos.
    """
    _checked(question)
    spec = None if model == LOOKUP else study.registry.find(model).spec
    if agent and spec is None:
        raise ReeltextError("An agent needs a capable vision model. Name one with --model.")
    video = study.usable_videos().get(name) or lone_video(study, Path(name))
    if not (timeline := timeline_of(study, video)):
        raise ReeltextError(f"{name} could not be read, so nothing can be asked of it.")
    if unread := [sample.time for sample in timeline.samples if sample.unread]:
        say(warning(name, unread[0], f"`timeline.languages` in {study.settings_file}"))
    # Not by its tables, which it may not have, but by the cache that they are made from.
    guides = Guides(study, "")
    video = replace(video, build=False)
    if spec and (agent or spec.agent):
        return _agent_answer(study, guides, video, question, model)
    return answer(study, guides, video, question, model)


def answer(study: StudyFolder, guides: Guides, video: Video, question: str, model: str) -> Found:
    """Answer a question from the best evidence in a video that has been read.

    A question on when something is shown is answered by the search, whatever the model.
    """
    spec = None if model == LOOKUP else study.registry.find(model).spec
    guide = guides.of(video, (spec and spec.guided) or Guidance())
    size = video.width, video.height

    def found(text: str, time: float, crop: Box, confidence: Confidence) -> Found:
        lines = (line for line in guide.quotes.index.at(time) if covered(line.box, crop) > 0.5)
        frame = _outlined(study, video, time, crop)
        return Found(text, round(time, 3), text_of(lines), str(frame), confidence)

    for_time = bool(_ASKS_WHEN.match(question) and _ON_THE_VIDEO.search(question))
    if for_time and guide.quotes_the_screen(question):
        view = View(video=study.file_of(video))
        time, crop = next(iter(guide.quotes.picks(view, question).items()))
        return found(f"{round(time, 2):g} s", time, crop, "high")
    if not is_found(ranked := guide.evidence().rank(question)):
        return Found()
    # "When does the shop open?" may ask for a time that is written, or for a moment.
    for_time |= bool(_ASKS_WHEN.match(question)) and not states_a_number(ranked[0])
    best = guide.chosen(ranked, for_time=for_time)[0]
    if for_time:
        text, agreed = f"{round(best.time, 2):g} s", best.text is not None
    elif spec is None:
        text, agreed = best.answer, True
    else:
        reply = _reply(study, model, spec, guide, video, question)
        best, text, agreed = _reconciled(reply, guide.chosen(ranked), guide.quotes.settings.frames)
    if not text:
        return Found()
    leading = [best, *(other for other in ranked if other.text is not best.text)]
    return found(text, best.time, crop_of(best, size), confidence_of(leading, agreed=agreed))


def _agent_answer(
    study: StudyFolder, guides: Guides, video: Video, question: str, model: str
) -> Found:
    """Have a model search the video for itself, and return what it found."""
    spec = study.registry.find(model).spec
    item, request = _needle_request(study, spec, video, question)
    trials, settings = [Trial(item, video, None, request)], spec.agent or AgentSettings()
    (episode,) = episodes_of(study, guides, Needle(), trials, settings)
    run_episodes([episode], partial(Runner(study).ask_for_scoring, model), "ask")
    if not (text := _answer_text(model, episode.result().answer)):
        return Found()
    time = min(max(episode.cited_time or 0.0, 0.0), video.duration)
    lines = [line for line in guides.index(video).at(time) if folded(text) in folded(line.text)]
    box = lines[0].box if lines else whole((video.width, video.height))
    frame = str(_outlined(study, video, time, box))
    return Found(text, round(time, 3), text_of(lines), frame, "high" if lines else "low")


def _matches(lines: TextIndex, query: Query) -> Iterator[Match]:
    """The lines that match a query, or their whole block where the match runs over several."""

    def found(index: TextIndex) -> list[Match]:
        return list(takewhile(lambda match: match.score >= _MIN_HIT_SCORE, index.rank(query)))

    alone = {id(match.span): match for match in found(lines)}
    for match in found(TextIndex([b for b in join_lines(lines.spans) if len(b.lines) > 1])):
        assert isinstance(match.span, Block)
        own = [id(line) for line in match.span.lines if id(line) in alone]
        if all(alone[line].score < match.score for line in own):
            for line in own:
                del alone[line]
            yield match
    yield from alone.values()


def _scenes(guides: Guides, video: Video, domain: str, description: str) -> Iterator[Hit]:
    """The stretches of a video whose picture fits a description."""
    if not (pictures := guides.pictures(video)):
        return
    likeness, times = pictures.match(description), np.asarray(pictures.times)
    for start, end in pictures.windows(likeness >= _MIN_SCENE_COSINE):
        best = int(np.where((start <= times) & (times < end), likeness, -1).argmax())
        shown = " ".join(text_of(guides.index(video).at(times[best])).split())
        score = round(float(likeness[best]), 3)
        yield Hit(
            video.video_id, domain, start, end, shown[:_MAX_SCENE_TEXT_CHARACTERS], score, "picture"
        )


def _checked(text: str) -> str:
    """The text itself. Refuses one that is too long, or has nothing to look for."""
    if len(text) > _MAX_QUERY_CHARACTERS:
        raise ReeltextError(f"The text is over {_MAX_QUERY_CHARACTERS:,} characters. Shorten it.")
    if not folded(text):
        raise ReeltextError("The text has no letter or digit to look for. Give a word or a number.")
    return text


def _reply(
    study: StudyFolder, model: str, spec: ModelSpec, guide: FusedGuide, video: Video, question: str
) -> str:
    _item, request = _needle_request(study, spec, video, question)
    (outcome,) = Runner(study).ask(model, [guide.request(request, question)], "ask")
    return _answer_text(model, outcome.answer)


def _needle_request(
    study: StudyFolder, spec: ModelSpec, video: Video, question: str
) -> tuple[Question, Request]:
    item = Question(id="", video_id=video.video_id, generator="user", question=question, answers=())
    planned = Needle().plan(item, video, study.file_of(video), settings_for(study.settings, spec))
    return item, planned[0].request


def _answer_text(model: str, given: Answer) -> str:
    """The answer in a model's reply. Raises if the request failed or still waits."""
    if given.status == "pending":
        raise ReeltextError(
            f"A request waits for {model}. Run `reeltext export requests DIR`, answer it, run "
            "`reeltext import replies DIR`, and ask again."
        )
    if given.status not in {"ok", "truncated"}:
        raise ReeltextError(
            f"{model} gave no answer ({given.status}: {given.detail}). Try another --model."
        )
    return prediction_from(given.reply, [])


def _reconciled(reply: str, shown: list[Evidence], frames: int) -> tuple[Evidence, str, bool]:
    """The evidence that a reply is from, the answer, and whether the model and OCR agree on it."""
    for evidence in shown:
        if read := as_read(reply, evidence):
            return evidence, read, True
    # A model that saw only the enlarged text, and says something else, has made that up.
    read = shown[0].answer
    return shown[0], (read or reply) if frames == 1 else (reply or read), False


def _outlined(study: StudyFolder, video: Video, time: float, crop: Box) -> Path:
    """Save the frame at a time with `crop` outlined, and return its path."""
    path = study.cache / "asked" / f"{content_key(video.key, time, crop)[:12]}.png"
    if not path.exists():
        (frame,) = study.file_of(video).frames_at([time])
        ImageDraw.Draw(frame).rectangle(crop, outline="red", width=max(2, frame.width // 400))
        with replacing(path) as scratch:
            frame.save(scratch, "PNG", compress_level=1)
    return path
