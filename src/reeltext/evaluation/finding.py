"""`reeltext search` and `reeltext ask`: where a text appears, and one question on one video."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from PIL import ImageDraw
from rapidfuzz import fuzz

from reeltext.asking.request import Request
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.trials import settings_for
from reeltext.files import content_key, replacing
from reeltext.ingest.videos import lone_video
from reeltext.models.spec import Guidance
from reeltext.progress import say
from reeltext.retrieval.frames import Guide
from reeltext.retrieval.lookup import look_up
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Video
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.needle import prediction_from
from reeltext.text.boxes import covered, text_of
from reeltext.text.likeness import folded
from reeltext.text.query import Query
from reeltext.text.span import Box

LOOKUP = "ocr-lookup"
_MOST_CHARACTERS = 1000
_FOUND = 0.6
_ASKS_WHEN = re.compile(r"\W*(when|at what time|what time)\b.*\b(appear|show|display|screen)", re.I)


@dataclass(frozen=True)
class Hit:
    video: str
    domain: str
    start: float
    end: float
    text: str
    score: float


@dataclass(frozen=True)
class Found:
    answer: str
    time: float | None = None
    """Null, as are the next two, where no text matched the question."""
    text: str | None = None
    """What OCR read in the part of the frame that was shown."""
    frame: str | None = None
    """A picture of the whole frame, with that part outlined."""


def search(study: StudyFolder, text: str, domains: list[str]) -> list[Hit]:
    """Every line that holds the text or nearly does: the best first, then by video and time."""
    query, hits = Query((_checked(text),)), []
    for domain in domains:
        guides = Guides(study, domain)
        for video in (v for v in study.usable_videos(domain=domain).values() if v.build):
            for match in takewhile(lambda m: m.score >= _FOUND, guides.index(video).rank(query)):
                span, score = match.span, round(match.score, 2)
                hits.append(Hit(video.video_id, domain, span.start, span.end, span.text, score))
    return sorted(hits, key=lambda hit: (-hit.score, hit.video, hit.start))


def ask_video(study: StudyFolder, name: str, question: str, model: str) -> Found:
    """`name` is a file, or the id of one of the study's videos. Nothing joins the study.

    A question on when some text appears is answered from the timeline, whatever the model.
    """
    _checked(question)
    spec = None if model == LOOKUP else study.registry.find(model).spec
    video = study.usable_videos().get(name) or lone_video(study, Path(name))
    # Not by its tables, which it may not have, but by the cache that they are made from.
    guide = Guides(study, "").of(replace(video, build=False), (spec and spec.guided) or Guidance())
    settings = settings_for(study.settings, spec) if spec else study.settings
    item = Question(id="", video_id=name, generator="user", question=question, answers=())
    request = TASKS["needle"].plan(item, video, study.file_of(video), settings)[0].request
    for_time = _ASKS_WHEN.match(question) is not None
    picks = guide.picks(request.view, question, for_time=for_time)
    if not picks and (for_time or not spec):
        raise ReeltextError(f"No text in {name} matches the question. Quote words that it shows.")
    if not picks:
        say("No text matches the question, so the model is given evenly spaced frames.")
        return Found(_reply(study, model, request))
    if for_time:
        answer = f"{next(iter(picks)):g} s"
    elif spec:
        answer = _reply(study, model, replace(request, view=guide.view(request.view, question)))
    else:
        answer = look_up(guide.index, question)
    texts = {time: _text_in(guide, time, crop) for time, crop in picks.items()}
    time = next(iter(picks))
    if not for_time:
        time = max(texts, key=lambda at: fuzz.partial_ratio(folded(answer), folded(texts[at])))
    return Found(answer, time, texts[time], str(_outlined(study, video, time, picks[time])))


def _checked(text: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise ReeltextError(f"The text is over {_MOST_CHARACTERS:,} characters. Shorten it.")
    if not folded(text):
        raise ReeltextError("The text has no letter or digit to look for. Give a word or a number.")
    return text


def _reply(study: StudyFolder, model: str, request: Request) -> str:
    (outcome,) = Runner(study).ask(model, [request], "ask")
    answer = outcome.answer
    if answer.status not in {"ok", "truncated"}:
        raise ReeltextError(
            f"{model} gave no answer ({answer.status}: {answer.detail}). Try another --model."
        )
    return prediction_from(answer.reply, [])


def _text_in(guide: Guide, time: float, crop: Box) -> str:
    return text_of(line for line in guide.index.at(time) if covered(line.box, crop) > 0.5)


def _outlined(study: StudyFolder, video: Video, time: float, crop: Box) -> Path:
    (frame,) = study.file_of(video).frames_at([time])
    ImageDraw.Draw(frame).rectangle(crop, outline="red", width=max(2, frame.width // 400))
    path = study.cache / "asked" / f"{content_key(video.key, time, crop)[:12]}.png"
    with replacing(path) as scratch:
        frame.save(scratch, "PNG")
    return path
