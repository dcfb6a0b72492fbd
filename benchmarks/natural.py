"""Measures guidance on natural questions, as people would ask them of a study's clips."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.rank_fusion import fused_times
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.long_videos import LongVideo
from reeltext.evaluation.trials import settings_for
from reeltext.metrics.anls import anls
from reeltext.metrics.intervals import clustered_interval
from reeltext.models.spec import Guidance
from reeltext.retrieval.candidates import first_apart
from reeltext.retrieval.verdict import is_found
from reeltext.search.finding import answer
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Video
from reeltext.study.sheets import read_rows
from reeltext.study.user_tables.cells import BadCell
from reeltext.tasks.built_in.needle import Needle, prediction_from
from reeltext.video.joined import JoinedVideo
from reeltext.video.render.lecture import SECONDS

TUNING, HELD_OUT = "tuning", "held out"
_COLUMNS = ("video", "kind", "question", "answer", "start", "end")
_WITHIN = 30
_EVERY_DOMAIN = "*"

Scores = Mapping[int, float]
"""By a question's place in the list."""


@dataclass(frozen=True)
class Natural:
    """A question in someone's own words, with the stretch in which its answer is legible."""

    video: Video
    half: str
    kind: str
    question: str
    answer: str
    start: float
    end: float

    def shows(self, time: float) -> bool:
        return self.start <= time <= self.end


def read_questions(study: StudyFolder, path: Path) -> list[Natural]:
    """`video` is a clip's file name. In order of name, the clips take turns at the two halves."""
    built = (video for video in study.usable_videos().values() if video.build)
    videos = {Path(video.source).name: video for video in built}
    rows, asked = read_rows(path, _COLUMNS), []
    names = sorted({row.text("video") for row in rows})
    for row in rows:
        name, kind, question, right = map(row.text, _COLUMNS[:4])
        try:
            start, end = row.time("start"), row.time("end")
            if name not in videos:
                raise BadCell(f"the study has built no video named {name}. Add and build it")
            if start is None or end is None or not (question and right):
                raise BadCell("a cell is empty. Give the question, its answer, start and end")
        except BadCell as error:
            raise ReeltextError(f"{path}, line {row.line}: {error}.") from error
        half = (TUNING, HELD_OUT)[names.index(name) % 2]
        asked.append(Natural(videos[name], half, kind.casefold(), question, right, start, end))
    if not asked:
        raise ReeltextError(f"{path} has no question. Add rows under its header.")
    return sorted(asked, key=lambda one: one.video.video_id)


@dataclass(frozen=True)
class NaturalBench:
    """Measures of one list of questions. Replies are stored in the study, so a run resumes."""

    study: StudyFolder
    asked: Sequence[Natural]

    @cached_property
    def _guides(self) -> Guides:
        return Guides(self.study, _EVERY_DOMAIN, joined={})

    def evidence(self) -> dict[str, Scores]:
        """In each question's own clip; and for `found elsewhere`, in the next clip."""
        clips = self._clips
        scores = []
        for one in self.asked:
            index = self._guides.evidence(one.video)
            ranked = index.rank(one.question)
            times = first_apart((evidence.time for evidence in ranked), 4)
            fused = first_apart(fused_times(index, one.question), 4)
            other = clips[(clips.index(one.video) + 1) % len(clips)]
            scores.append(
                {
                    "first frame": one.shows(times[0]),
                    "first frame, by chance": min(1, (one.end - one.start) / one.video.duration),
                    "among four": any(map(one.shows, times)),
                    "first frame, by rank fusion": one.shows(fused[0]),
                    "among four, by rank fusion": any(map(one.shows, fused)),
                    "found": is_found(ranked),
                    "found elsewhere": is_found(self._guides.evidence(other).rank(one.question)),
                }
            )
        return _by_measure(scores)

    def grounding(self) -> dict[str, Scores]:
        """All clips in one video of the paper's length, each followed by the same blank time."""
        clips = Random(0).sample(self._clips, len(self._clips))
        lengths = [math.ceil(clip.duration) for clip in clips]
        blank = max(0, SECONDS - sum(lengths)) / len(clips)
        files = map(self.study.file_of, clips)
        parts = tuple((file, 0.0, n + blank) for file, n in zip(files, lengths, strict=True))
        long = LongVideo(clips, JoinedVideo(parts))
        whole, cuts = long.as_seen_from(clips[0]), long.pixels.cuts
        guides = Guides(self.study, _EVERY_DOMAIN, joined={whole.video_id: long})
        guide, scores = guides.of(whole, Guidance()), []
        for one in self.asked:
            time = guide.chosen(guide.evidence().rank(one.question), for_time=True)[0].time
            target = cuts[clips.index(one.video)] + one.start
            reach = min(target + _WITHIN, cuts[-1]) - max(target - _WITHIN, 0)
            hit, chance = abs(time - target) <= _WITHIN, reach / cuts[-1]
            scores.append({"joined, within 30 s": hit, "joined, by chance": chance})
        return _by_measure(scores)

    def anls(self, model: str) -> Scores:
        """Of the model's own replies, to the requests that `evaluate` would make."""
        study, requests = self.study, []
        spec = study.registry.find(model).spec
        for one in self.asked:
            item = Question(id="", video_id="", generator="", question=one.question, answers=())
            settings = settings_for(study.settings, spec)
            request = Needle().plan(item, one.video, study.file_of(one.video), settings)[0].request
            if spec.guided:
                request = self._guides.of(one.video, spec.guided).request(request, one.question)
            requests.append(request)
        outcomes = Runner(study).ask_for_scoring(model, requests, "natural questions")
        if failed := [each.answer.detail for each in outcomes if each.answer.status == "error"]:
            raise ReeltextError(f"{model} failed: {failed[0]}. Run the command again.")
        return {
            place: anls(prediction_from(outcome.answer.reply, [one.answer]), [one.answer])
            for place, (one, outcome) in enumerate(zip(self.asked, outcomes, strict=True))
        }

    def asking(self, model: str) -> dict[str, Scores]:
        """The ANLS of what `ask` prints: of all, and of those at each confidence."""
        scores = []
        for one in self.asked:
            found = answer(self.study, self._guides, one.video, one.question, model)
            score = anls(found.answer or "", [one.answer])
            scores.append({f"ask {model}": score, f"ask {model}, {found.confidence}": score})
        return _by_measure(scores)

    def rows(self, measures: Mapping[str, Scores]) -> Iterator[dict[str, object]]:
        """Each measure by half and kind, with its interval, clustered by clip."""
        for measure, scores in measures.items():
            groups: dict[tuple[str, str], list[int]] = {}
            for place in scores:
                one = self.asked[place]
                for kind in ("all", one.kind):
                    groups.setdefault((one.half, kind), []).append(place)
            for (half, kind), places in sorted(groups.items()):
                values = [scores[place] for place in places]
                clips = [self.asked[place].video.key for place in places]
                low, high = clustered_interval(values, clips, 1) or (None, None)
                named = {"measure": measure, "half": half, "kind": kind, "n": len(places)}
                yield named | {"value": fmean(values), "ci_low": low, "ci_high": high}

    @cached_property
    def _clips(self) -> list[Video]:
        return list(dict.fromkeys(one.video for one in self.asked))


def _by_measure(scores: Sequence[Mapping[str, float]]) -> dict[str, Scores]:
    names = sorted({name for own in scores for name in own})
    return {n: {i: float(own[n]) for i, own in enumerate(scores) if n in own} for n in names}
