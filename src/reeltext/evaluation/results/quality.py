"""How good the benchmark is: what it asks, what shortcuts solve, and what is doubted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from reeltext.evaluation.guides import Guides
from reeltext.evaluation.long_videos import asked_questions
from reeltext.evaluation.results.leaderboard import current, current_scores
from reeltext.files import content_key, hashes, read_cached, write_cached
from reeltext.ingest.unread import unread_warnings
from reeltext.metrics.anls import anls
from reeltext.questions.quota import question_quota
from reeltext.questions.video_text import is_readable
from reeltext.retrieval.lookup import look_up
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore, Origin
from reeltext.study.manifest import domains
from reeltext.study.records import Video
from reeltext.study.terms import prefix_label, tag_label
from reeltext.tasks.catalog import TASKS
from reeltext.text.span import Span

_UNKNOWN = "other"
_MAX_VIDEOS_NAMED = 40
_MIN_QUESTIONS = 30
"""With fewer, an interval is too wide to tell most models apart."""
_NAMED_DOUBTS = 3


@dataclass(frozen=True)
class Quality:
    """Counts and shortcuts of a study's questions."""

    by_video: dict[str, int]
    by_kind: dict[str, int]
    by_role: dict[str, int]
    doubts: dict[str, int]
    without_questions: dict[str, str]
    """For each video that has none, the reason."""
    unread: dict[str, str]
    """For each video with text in a script that was not read, a sentence that says so."""
    solved_by_lookup: int
    with_timeline: int
    """How many questions are on videos that were read, where a look-up can be tried."""
    solved_without_frames: dict[str, float]
    """By model, the share of its questions. Empty until one has been asked so."""
    asked_when_joined: int | None
    dynamics: int
    waiting_transcriptions: int
    rules_quota: int = 0
    """How many questions the built-in generators were asked for; 0 if a designer writes."""

    @property
    def total(self) -> int:
        return sum(self.by_video.values())

    @property
    def findings(self) -> list[str]:
        """The main figures in plain sentences. They do not name the videos with no questions."""
        videos = len(self.by_video) + len(self.without_questions)
        found = [
            f"{_count(self.total, 'question')} on {len(self.by_video)} of "
            f"{_count(videos, 'video')}, and {_count(self.dynamics, 'dynamics reference')}."
        ]
        if self.rules_quota and self.total < max(_MIN_QUESTIONS, self.rules_quota / 2):
            found.append(
                "That is few. With no model, reeltext writes only the questions that rules get "
                "right; `reeltext build --designer MODEL` writes more, and of more kinds."
            )
        if self.total:
            found += [f"Shortcuts: {self._shortcuts}.", f"Doubted: {self._doubted}."]
        if self.asked_when_joined is not None:
            found.append(
                f"Asked on joined videos: the {_count(self.asked_when_joined, 'question')} "
                "known to be unique there."
            )
        if self.waiting_transcriptions:
            drafts = _count(self.waiting_transcriptions, "frame transcription")
            found.append(f"Not scored until `reeltext review` has seen them: {drafts}.")
        return found

    def lines(self) -> Iterator[str]:
        """The findings and all the counts, as lines for the terminal."""
        first, *others = self.findings
        yield first
        if self.total:
            for name, counts in (("kind", self.by_kind), ("role", self.by_role)):
                if counts.keys() != {_UNKNOWN}:
                    labelled = {tag_label(f"{name}:{key}"): n for key, n in counts.items()}
                    yield f"{prefix_label(name).capitalize()}s: {_listed(labelled)}."
            most = dict(Counter(self.by_video).most_common(_MAX_VIDEOS_NAMED))
            more = len(self.by_video) - len(most)
            yield f"By video: {_listed(most)}{f'; the report has {more} more' * bool(more)}."
        yield from others
        yield from (
            f"{name} has no questions: {why}." for name, why in self.without_questions.items()
        )
        yield from self.unread.values()

    @property
    def _doubted(self) -> str:
        """A checker words each doubt anew, so only the commonest reasons are named."""
        named = Counter(self.doubts).most_common(_NAMED_DOUBTS)
        parts = [f"{count} ({reason.rstrip('.')})" for reason, count in named]
        if rest := sum(self.doubts.values()) - sum(count for _, count in named):
            parts.append(f"and {rest} more, whose reasons `reeltext review` shows")
        return ", ".join(parts) or "none"

    @property
    def _shortcuts(self) -> str:
        blind = [f"{model} {share:.0%}" for model, share in self.solved_without_frames.items()]
        unseen = ", ".join(blind) or "not known until a model is evaluated"
        if not self.with_timeline:
            return f"with no frames, {unseen}"
        lookup = self.solved_by_lookup / self.with_timeline
        return f"ocr-lookup solves {lookup:.0%} with no vision; with no frames, {unseen}"


def assess(study: StudyFolder) -> Quality:
    questions, names = current(study, tables.QUESTIONS), domains(study)
    by_video = dict(sorted(Counter(questions["video_id"]).items()))
    drafts = current(study, tables.FRAME_REFERENCES)
    built = {name: video for name, video in study.usable_videos().items() if video.build}
    wanted = study.settings.questions
    by_rules = built.values() if wanted.templates and not wanted.designer else ()
    joined = (len(asked_questions(study, domain)) for domain in names)
    return Quality(
        by_video=by_video,
        by_kind=_tally(questions["kind"].fill_null(_UNKNOWN)),
        by_role=_tally(questions["role"].fill_null(_UNKNOWN)),
        doubts=_tally(questions.filter(review="unreviewed")["doubt"].drop_nulls()),
        without_questions={
            video.video_id: why
            for domain in names
            for video, why in reasons_for_none(study, domain, by_video)
        },
        unread=unread_warnings(study),
        solved_by_lookup=sum(_solved_by_lookup(study, domain) for domain in names),
        with_timeline=sum(n for name, n in by_video.items() if name in built),
        solved_without_frames=_solved_without_frames(study),
        asked_when_joined=sum(joined) if study.settings.join.minutes else None,
        dynamics=current(study, tables.DYNAMICS_REFERENCES).height,
        waiting_transcriptions=drafts.filter(generator="timeline", review="unreviewed").height,
        rules_quota=sum(question_quota(video, wanted) for video in by_rules),
    )


def _solved_by_lookup(study: StudyFolder, domain: str) -> int:
    """How many questions the timeline answers alone, with an ANLS above 0."""
    read: list[tables.Table[Any]] = [tables.VIDEOS, tables.TEXT_SPANS, tables.QUESTIONS]
    key = content_key(hashes(study.table_file(table, domain=domain) for table in read))
    entry = study.cache / "shortcuts" / f"{key}.json"
    if isinstance(known := read_cached(entry), int):
        return known
    videos, guides, solved = study.usable_videos(domain=domain), Guides(study, domain), 0
    for question in sorted(study.read(tables.QUESTIONS, domain=domain), key=lambda q: q.video_id):
        if (video := videos.get(question.video_id)) and video.build:
            solved += anls(look_up(guides.index(video), question.question), question.answers) > 0
    write_cached(entry, solved)
    return solved


def _solved_without_frames(study: StudyFolder) -> dict[str, float]:
    task = next(task for task in TASKS.values() if task.items is tables.QUESTIONS)
    blind = current_scores(study, task).filter(role="floor").drop_nulls("missed")
    model = pl.coalesce("reference_to", "model").alias("model")
    return dict(blind.group_by(model).agg((~pl.col("missed")).mean()).sort("model").rows())


def reasons_for_none(
    study: StudyFolder, domain: str, by_video: dict[str, int]
) -> Iterator[tuple[Video, str]]:
    videos = study.usable_videos(domain=domain).values()
    if not (bare := [video for video in videos if video.build and video.video_id not in by_video]):
        return
    read = set(study.column(tables.FRAMES, "video_id", domain=domain))
    drafted = set(study.column(tables.DRAFT_QUESTIONS, "video_id", domain=domain))
    spans = study.frame(tables.TEXT_SPANS, domain=domain)
    drops = study.frame(tables.QUESTION_FUNNEL, domain=domain).drop_nulls("reason")
    unread, store = unread_warnings(study, domain), ItemStore(study, tables.DRAFT_QUESTIONS)
    for video in bare:
        name = video.video_id
        if name not in read:
            yield video, "it has not been read"
        elif name in drafted:
            yield video, "reviewers rejected them all"
        elif (stored := store.read(video)) and _awaits_a_model(stored.origin, study):
            yield video, "it waits for a model's replies"
        elif reasons := drops.filter(video_id=name).sort("count")["reason"].to_list():
            yield video, f"every draft was dropped (most often: {reasons[-1]})"
        elif name in unread:
            yield video, "OCR could not read its text, which may be in another script"
        else:
            yield video, _about_its_text(tables.TEXT_SPANS.rows(spans.filter(video_id=name)))


def _awaits_a_model(origin: Origin, study: StudyFolder) -> bool:
    """Whether items are unfinished, or are still those from before the designer was named."""
    designer = origin.settings.values.get("questions.designer")
    return origin.state == "provisional" or designer != study.settings.questions.designer


def _about_its_text(spans: Sequence[Span]) -> str:
    if not spans:
        return "OCR found no text in it"
    if sum(map(is_readable, spans)) < len(spans) / 2:
        return "OCR could not read most of its text, which may be in another script"
    return "none of its text is whole, legible and of a sort that is asked about"


def _tally(column: pl.Series) -> dict[str, int]:
    return dict(Counter(column).most_common())


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items()) or "none"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
