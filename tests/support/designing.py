"""Surveys of hand-made timelines, and replies as a designer and a checker give them."""

import json
from dataclasses import dataclass

from PIL import Image

from reeltext.models.frame_cache import CachedFrames
from reeltext.questions.designer.survey import Survey


@dataclass(frozen=True)
class Shades:
    """A video whose picture is one shade, which changes every ten seconds, between black bars."""

    key: str = "shades"
    size: tuple = (1280, 720)
    bar: int = 0

    def frames_at(self, times, max_side=None):
        for time in times:
            frame = Image.new("RGB", self.size)
            shade = 60 + int(time // 10) * 70 % 190
            frame.paste((shade,) * 3, (self.bar, 0, self.size[0] - self.bar, self.size[1]))
            yield frame


def survey_of(text, folder, quota=6, **shades):
    times = sorted({float((span.start + span.end) // 2) for span in text.spans})
    return Survey(text, CachedFrames(Shades(**shades), folder), times, quota)


def large_times(request):
    return [page[0].time for page in request.view.layout.pages if len(page) == 1]


def proposal(*drafts):
    """Each draft is a question and its answer, and perhaps further fields."""
    fields = {"kind": "scene", "scene": "a platform", "twin": "When does that sign first appear?"}
    written = [
        fields | {"question": question, "answer": answer} | dict(*more)
        for question, answer, *more in drafts
    ]
    return json.dumps({"questions": written})


def guesses(request, *answers):
    """The same guesses at each question of the request."""
    numbers = range(1, request.prompt.count('{"number": ') + 1)
    return json.dumps({"guesses": [{"number": n, "answers": answers} for n in numbers]})


def check(*readings, **verdicts):
    """Each reading is an answer and then its times."""
    listed = [{"answer": answer, "times": times} for answer, *times in readings]
    passed = dict.fromkeys(("legible", "true", "natural", "twin_fits"), True)
    return json.dumps({"readings": listed, "problem": ""} | passed | verdicts)
