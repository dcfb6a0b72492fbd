"""The data behind the cells, in small scripts that the page loads when they are first wanted.

For each board there is `items`, which lists the questions; `rows-N`, which holds one model's scores
on them; and `detail-N`, which holds the replies, diffs and frames of a few of them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from reeltext.evaluation.long_videos import as_asked, asked_questions, long_videos
from reeltext.evaluation.results.outcomes import is_right
from reeltext.evaluation.results.pairing import by_model
from reeltext.evaluation.results.replicates import run_variance
from reeltext.metrics.intervals import MIN_CLUSTERS, t_quantile
from reeltext.models.protocol import FrameSource
from reeltext.progress import progress
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.records import Video
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import AnyTask
from reeltext.web.report.diffs import diff_of
from reeltext.web.report.folder import ReportFolder
from reeltext.web.report.names import board_slug
from reeltext.web.report.pictures import Thumbnail, picture_file, take_pictures
from reeltext.web.report.seen import Seen, frames_seen
from reeltext.web.report.trials import facets

ITEMS_A_FILE = 20
_LISTED_LENGTH, _REPLY_LENGTH = 160, 5000
_LISTED_QUESTION_LENGTH = 400  # A scene is described first, so what is asked comes last.
_DIGITS = 10
_TICKS = 64
_MAX_T_COUNT = 1000  # Past this, a quantile of t hardly changes.
_EVIDENCE = ("time", "second_time", "start", "end", "box")
Json = dict[str, Any]


@dataclass
class QuestionData:
    """Writes the data and the pictures behind one task's cells."""

    study: StudyFolder
    task: AnyTask
    trials: Mapping[str | None, pl.DataFrame]
    folder: ReportFolder
    memos: Path

    def write(self) -> Iterator[str]:
        """Yields the name of every file that the task's questions need."""
        for dataset, trials in self.trials.items():
            slug, items = board_slug(self.task.name, dataset), self._items(trials)
            trials = trials.join(items.select("id", "item"), "id", maintain_order="left")
            yield from self._lists(slug, items, trials)
            yield from self._details(slug, items.to_dicts(), trials)

    @cached_property
    def _videos(self) -> dict[str, Video]:
        return {name: video for name, (video, _pixels) in self._as_asked.items()}

    @cached_property
    def _as_asked(self) -> dict[str, tuple[Video, FrameSource]]:
        joined = {
            name: long for d in self._joined for name, long in long_videos(self.study, d).items()
        }
        videos = self.study.usable_videos().items()
        return {name: as_asked(self.study, video, joined.get(name)) for name, video in videos}

    @property
    def _joined(self) -> list[str]:
        """The domains whose items are asked on joined videos."""
        is_joined = self.study.settings.join.minutes and self.task.items is QUESTIONS
        return domains(self.study) if is_joined else []

    @cached_property
    def _seen(self) -> Seen:
        places = pl.concat(rows.select("domain", "model") for rows in self.trials.values())
        return frames_seen(self.study, self.task, places.unique(maintain_order=True).rows())

    @property
    def _rights(self) -> pl.Expr:
        """A bit for each of the task's metrics, set where the request is right by it."""
        metrics = enumerate(self.task.metrics)
        return pl.sum_horizontal(is_right(metric) * 2**bit for bit, metric in metrics).alias(
            "rights"
        )

    def _items(self, trials: pl.DataFrame) -> pl.DataFrame:
        stored = self.study.frame(self.task.items)
        if self._joined:
            stored = QUESTIONS.frame(
                q for d in self._joined for q in asked_questions(self.study, d)
            )
        evidence = stored.select("id", pl.selectors.by_name(*_EVIDENCE, require_all=False))
        return (
            trials.unique("id", keep="first", maintain_order=True)
            .select(
                "id",
                "video_id",
                "domain",
                "review",
                "model_labelled",
                "tags",
                pl.selectors.by_name("answers", "target", "options", "values", require_all=False),
                question=self.task.asked(),
                expected=self.task.expected(),
            )
            .join(evidence.unique("id"), "id", how="left", maintain_order="left")
            .sort("domain", "video_id", maintain_order=True)
            .with_row_index("item")
        )

    def _lists(self, slug: str, items: pl.DataFrame, trials: pl.DataFrame) -> Iterator[str]:
        models = by_model(trials)
        short = _shortened("question", _LISTED_QUESTION_LENGTH), _shortened("expected")
        listed = items.select("id", "video_id", "domain", "tags", *short).to_dict(as_series=False)
        index = {"models": list(models), "perFile": ITEMS_A_FILE, **listed}
        index |= self._for_paired_gaps(items, trials, models)
        yield self.folder.write_data(f"{slug}/items", index)
        for number, rows in enumerate(models.values()):
            columns = rows.sort("item", "window_minutes", "replicate").select(
                *("item", "window_minutes", "miss", "status", self._rights),
                *(facet.column for facet in facets(self.task).values()),
                _shortened("reply"),
                *(pl.col(metric.name).round(_DIGITS) for metric in self.task.metrics),
            )
            yield self.folder.write_data(f"{slug}/rows-{number}", columns.to_dict(as_series=False))

    def _for_paired_gaps(
        self, items: pl.DataFrame, trials: pl.DataFrame, models: Mapping[str, pl.DataFrame]
    ) -> Json:
        """What `gap.js` needs to give the interval of any two rows."""
        sources = dict(trials.select("id", pl.col("source_hash").rank("dense")).rows())
        counts, metrics = range(min(items.height, _MAX_T_COUNT) + 1), self.task.metrics
        return {
            "cluster": [sources[item] for item in items["id"]],
            "minClusters": MIN_CLUSTERS,
            "tQuantiles": [t_quantile(count) if count > 1 else None for count in counts],
            "scales": {metric.name: metric.scale for metric in metrics},
            "runVariance": {
                model: {metric.name: run_variance(metric, rows) for metric in metrics}
                for model, rows in models.items()
                if rows["replicate"].max()
            },
        }

    def _details(self, slug: str, items: list[Json], trials: pl.DataFrame) -> Iterator[str]:
        replies = trials.join(
            self._seen.rows, ["model", "id", "window_minutes"], how="left", nulls_equal=True
        )
        replies = replies.sort("item", "window_minutes", "model", "replicate")
        shots = {
            (item, strip): self._seen.strips[strip].shots(items[item].get("time"))
            for item, strip in replies.select("item", "strip").drop_nulls().unique().rows()
        }
        pictures = self._pictures(items, shots)
        yield from {picture_file(name) for own in pictures.values() for name in own.values()}
        shards = replies.select(
            *("item", "model", "window_minutes", "status", "miss", "fit", "strip", self._rights),
            *("frame_width", "frame_height"),
            pl.selectors.by_name("judge_reply", require_all=False),
            pl.col(self.task.parsed).alias("read")
            if self.task.parsed
            else pl.lit(None).alias("read"),
            pl.col("reply", "prediction", "detail", "prompt").str.head(_REPLY_LENGTH),
            "steps",
            # A thought's conclusion is at its end.
            pl.col("reasoning").str.tail(_REPLY_LENGTH),
            pl.col("reasoning_tokens").replace(0, None),
            run=pl.when(pl.col("replicate").max().over("model") > 0).then(pl.col("replicate") + 1),
            reasoning_cut=pl.col("reasoning").str.len_chars() > _REPLY_LENGTH,
            cut=pl.col("reply").str.len_chars() > _REPLY_LENGTH,
            scores=pl.struct(pl.col(metric.name).round(_DIGITS) for metric in self.task.metrics),
            shard=pl.col("item") // ITEMS_A_FILE,
        )
        for (number,), rows in shards.group_by("shard", maintain_order=True):
            by_item = defaultdict(list)
            for row in rows.drop("shard").to_dicts():
                by_item[row.pop("item")].append(row)
            detail = {
                item: self._detail(items[item], own, shots, pictures[items[item]["video_id"]])
                for item, own in by_item.items()
            }
            yield self.folder.write_data(f"{slug}/detail-{number}", detail)

    def _pictures(
        self, items: list[Json], shots: Mapping[tuple[int, int], list[Thumbnail]]
    ) -> dict[str, dict[Thumbnail, str]]:
        wanted: dict[str, set[Thumbnail]] = defaultdict(set)
        for item in items:
            wanted[item["video_id"]].update(filter(None, self._evidence_shots(item)))
        for (number, _strip), own in shots.items():
            wanted[items[number]["video_id"]].update(own)
        pictures: dict[str, dict[Thumbnail, str]] = defaultdict(dict)
        with progress(f"{self.task.name}: pictures for the report", len(wanted)) as advance:
            for name in wanted.keys() & self._videos:
                _video, pixels = self._as_asked[name]
                pictures[name] = take_pictures(
                    pixels, wanted[name], self.folder.root, self.memos, self.study.cache
                )
                advance(1)
        return pictures

    def _evidence_shots(self, item: Json) -> list[Thumbnail | None]:
        """An item's evidence frame, and the second one of a question on two moments."""
        times = item.get("time", item.get("start")), item.get("second_time")
        return [None if time is None else Thumbnail(time, self._evidence_side) for time in times]

    @cached_property
    def _evidence_side(self) -> int:
        """The size of the evidence picture, which is no smaller than any model saw it."""
        return max([self.task.evidence_side, *(s.max_side or 0 for s in self._seen.strips)])

    def _detail(
        self,
        item: Json,
        replies: list[Json],
        shots: Mapping[tuple[int, int], list[Thumbnail]],
        pictures: Mapping[Thumbnail, str],
    ) -> Json:
        """One question's data for the page. Prompts and diffs come once, and empty fields never."""
        strips = {}
        for key in {reply["strip"] for reply in replies} - {None}:
            strip = self._seen.strips[key]
            many = len(strip.times) > _TICKS
            strips[key] = {
                "count": len(strip.times),
                "cropped": bool(strip.crops),
                "times": (strip.times[[0, -1]] if many else strip.times).tolist(),
                "frames": [(shot.time, pictures.get(shot)) for shot in shots[item["item"], key]],
            }
        prompts: dict[str, int] = {}
        guesses: dict[str, int] = {}
        for reply in replies:
            if (prompt := reply.pop("prompt")) is not None:
                reply["prompt"] = prompts.setdefault(prompt, len(prompts))
            if (guess := reply.pop("prediction")) is not None and not self.task.parsed:
                reply["diff"] = guesses.setdefault(guess, len(guesses))
        video, (first, second) = self._videos.get(item["video_id"]), self._evidence_shots(item)
        return item | {
            "duration": video.duration if video else None,
            "size": (video.width, video.height) if video else None,
            "picture": pictures.get(first) if first else None,
            "second_picture": pictures.get(second) if second else None,
            "strips": strips,
            "prompts": list(prompts),
            "diffs": [diff_of(item, guess) for guess in guesses],
            "replies": [
                {
                    key: value
                    for key, value in reply.items()
                    if not (value is None or value is False or value == "")
                }
                for reply in replies
            ],
        }


def _shortened(column: str, length: int = _LISTED_LENGTH) -> pl.Expr:
    text = pl.col(column)
    return pl.when(text.str.len_chars() > length).then(text.str.head(length) + "…").otherwise(text)
