"""Takes a study through random changes and commands, and compares it with one made afresh.

    python -m tests.life.walk --seeds 10 --moves 40

A sequence that fails is printed, and with --shorten is first cut to one that has no spare move.
"""

import argparse
import hashlib
import itertools
import random
import shutil
import tempfile
import traceback
from collections import Counter
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path

import polars as pl

from reeltext import Study
from reeltext.errors import ReeltextError
from reeltext.progress import console
from reeltext.steps.inventory import TABLES
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import DRAFT_QUESTIONS, QUESTIONS, VIDEOS
from reeltext.tasks.catalog import TASKS
from tests.life.losses import holdings, lost_since, rewording
from tests.life.owner import MODELS, Owner
from tests.life.unrecorded import unrecorded
from tests.support.api_server import ApiServer
from tests.support.file_server import serving
from tests.support.studies import configure, contents, reeltext

OPENING = [("add_video", 0), ("add_video", 1), ("write_model", 0), ("build", 0), ("evaluate", 0)]
WEIGHTS = {
    **dict.fromkeys(["add_video", "add_copy", "restore_video", "remove_video", "name_video"], 1),
    **dict.fromkeys(["split_video", "rename_model", "remove_model", "prune_cache"], 1),
    **dict.fromkeys(["rename_video", "replace_video", "move_video", "write_model"], 2),
    **dict.fromkeys(["import_table", "correct_table", "review"], 2),
    **dict.fromkeys(["build_one", "evaluate", "evaluate_one", "report"], 3),
    **dict.fromkeys(["add_url", "prune_a_kind", "delete_cache", "delete_all_that_may_be"], 1),
    **dict.fromkeys(["upgrade", "try_another_quota", "rewrite"], 1),
    "build": 6,
}
_NEED_NO_BUILD = {"write_model", "rename_model", "remove_model", "review", "prune_cache"}
_INPUTS = ("study.toml", "videos.csv", "models", "imports", "reviews", "downloaded_videos")
_ADVICE = "`reeltext build`"


def moves_of(seed, count):
    draw = random.Random(seed)
    names = draw.choices(list(WEIGHTS), list(WEIGHTS.values()), k=count)
    return [(name, draw.randrange(100)) for name in names]


def live(moves, folder, *, through_dagster=False):
    """Raises AssertionError at the first command that leaves something wrong in silence."""
    with ExitStack() as held:
        held.enter_context(nullcontext() if through_dagster else unrecorded())
        life = Life(folder, held)
        for name, seed in [*OPENING, *moves, ("build", 0), ("evaluate", 0)]:
            life.checking = life.checking or life.paid.total() > 0
            life.built &= name in _NEED_NO_BUILD or hasattr(life, name)
            before = holdings(life.root)
            (getattr(life, name, None) or getattr(life.owner, name))(random.Random(seed))
            assert not lost_since(before, life.root), f"{name} lost what cannot be made again"
        return life


class Life:
    """A study's commands, each followed by the checks that must hold after it."""

    def __init__(self, folder, held):
        server, self._held = held.enter_context(ApiServer(self._reply)), held
        self.owner = Owner(folder, server, held.enter_context(serving()))
        self._generated = {}
        """By video key, the questions that were generated for it. Only a rewrite changes them."""
        self._inputs = _INPUTS
        self.root = self.owner.study.root
        self.study = Study(self.root)
        self.paid = Counter()
        self.outcomes = Counter()
        self.checking = False
        """Not in the opening, when the study is itself fresh."""
        self.built = False
        """Whether nothing has happened since a build that could excuse asking for another."""
        self._ledger = self.paid
        self._twins, self._numbers = {}, itertools.count()

    def build(self, _draw):
        self.built = True
        self._run(self.study.build)
        if self.checking:
            self._check_expectations()

    def upgrade(self, _draw):
        """From here on, a fresh study has the same items only if it is given the item store."""
        self._held.enter_context(rewording(next(self._numbers)))
        self._inputs = (*_INPUTS, "items")

    def try_another_quota(self, draw):
        """With every question paid for, a lower quota stops the build, and can be taken back."""
        self.build(draw)
        self.evaluate(draw)
        settings = self.owner.study.settings_file.read_text()
        configure(self.owner.study, questions={"per_video": 1})
        with console.capture(), suppress(ReeltextError):
            self.study.build()
        self.owner.study.settings_file.write_text(settings)
        self._forget_unpaid()
        self.build(draw)

    def rewrite(self, draw):
        self._run(self.study.build, rewrite=True)
        for video in self._open().usable_videos().values():
            self._generated.pop(video.key, None)
        self._inputs = (*_INPUTS, "items")
        self.build(draw)

    def _forget_unpaid(self):
        """New settings do replace the questions that nobody paid for, and reviewed ones stay."""
        study = self._open()
        reviewed = {video for video, _question in self.owner.decided}
        for video in study.usable_videos().values():
            if video.split != "test" or video.source_hash in reviewed:
                self._generated.pop(video.key, None)

    def build_one(self, draw):
        self._run(self.study.build, domains=self._a_domain(draw))

    def evaluate(self, _draw):
        if self._run(self.study.evaluate) and self.checking:
            ours, fresh = contents(self._open()), self._afresh()
            for name in fresh:
                assert self._in_use(ours[name]) == fresh[name], f"{name} differs from a fresh one"
            self._check_expectations()
            self.outcomes["equal to a fresh study"] += 1

    def evaluate_one(self, draw):
        model = draw.choice(self._open().registry.registered())
        if self._run(self.study.evaluate, model, domains=self._a_domain(draw)):
            self._check_answers_shown()

    def report(self, _draw):
        if self._run(self.study.report):
            self._check_answers_shown()

    def _run(self, command, *arguments, **options):
        """Whether it vouched for its tables: it did not say that they wait for a build."""
        refusal = ""
        with console.capture() as said:
            try:
                command(*arguments, **options)
            except ReeltextError as error:
                refusal = str(error)
        assert not refusal or _ADVICE in refusal, refusal
        assert max(self.paid.values(), default=1) == 1, "a request was paid for twice"
        used = self._open().frame(VIDEOS).filter(pl.col("status") == "ok")
        assert not used["key"].is_duplicated().any(), "a video is in two domains"
        if waits := _ADVICE in " ".join(said.get().split()) + refusal:
            assert not self.built, "it asked for a build straight after one"
            self.outcomes["asked for a build"] += 1
        return not waits

    def _check_answers_shown(self):
        """Whatever is shown as answered is what a fresh study has; the rest is not asked."""
        ours, fresh, asked = contents(self._open()), self._afresh(), Counter()
        columns = ("domain", "model", "id", "video_id", "window_minutes", "reply")
        for name, table in TABLES.items():
            if table.partitioned_by == ("domain",):
                assert ours[name] == fresh[name], f"{name} differs from a fresh one"
        for task in TASKS.values():
            true = {tuple(map(row.get, columns)) for row in fresh[task.scores.name]}
            for row in self._in_use(ours[task.scores.name]):
                if row["status"] not in {None, "error"}:
                    shown = tuple(map(row.get, columns))
                    assert shown in true, f"a stale score: {shown}"
                    asked[row["model"], task.name] += 1
        for row in reeltext(self.root, "status", "--json")["models"]:
            assert row["ok"] == asked[row["model"], row["task"]], f"status overstates {row}"
        self.outcomes["showed only true answers"] += 1

    def _check_expectations(self):
        """By the owner's own notes, since a fresh study reads the same imports and reviews."""
        study, owner = self._open(), self.owner
        hashes = {name: video.source_hash for name, video in study.usable_videos().items()}
        rows = study.read(QUESTIONS)
        found = {(hashes[row.video_id], row.question): row.answers for row in rows}
        assert len(found) == len(rows), "a question is asked twice"
        assert owner.downloaded <= set(hashes.values()), "lost a video whose URL is dead"
        drafts = study.read(DRAFT_QUESTIONS)
        for name, video in study.usable_videos().items():
            own = [(row.id, row.question) for row in drafts if row.video_id == name]
            assert self._generated.setdefault(video.key, own) == own, f"{name} has other questions"
        for (video, question), answer in owner.decided.items():
            if video in hashes.values():
                expected = answer and (answer,)
                assert found.get((video, question)) == expected, f"lost a decision on {question}"
        for table in owner.imported.values():
            for question, video in table.items():
                if video in hashes.values() and (video, question) not in owner.decided:
                    assert (video, question) in found, f"lost the imported {question}"
        unreviewed = {row.question for row in rows if row.review == "unreviewed"}
        assert not unreviewed & owner.withdrawn, "a corrected question kept its former wording"

    def _afresh(self):
        """The tables of a new study with the same inputs, and with no cache or paid answer."""
        inputs = [self.root / name for name in self._inputs if (self.root / name).exists()]
        files = [f for place in [*inputs, self.owner.folder / "videos"] for f in _files(place)]
        key = tuple((str(file), file.read_bytes()) for file in files)
        if key not in self._twins:
            (root := self.owner.folder / f"fresh{next(self._numbers)}").mkdir()
            for place in inputs:
                (shutil.copytree if place.is_dir() else shutil.copy)(place, root / place.name)
            self._ledger = Counter()
            with console.capture(), unrecorded():
                Study(root).build()
                Study(root).evaluate()
            self._ledger = self.paid
            self._twins = {key: contents(StudyFolder(root))}
            shutil.rmtree(root)
        return self._twins[key]

    def _in_use(self, rows):
        """A removed model's tables stay on disk, and reach no leaderboard."""
        gone = set(MODELS).difference(self._open().registry.registered())
        return [row for row in rows if row.get("model") not in gone or "metric" in row]

    def _reply(self, asked):
        """It depends on the model, the words and the very pixels, so no stale one passes."""
        seen = hashlib.sha256(repr((asked.body["model"], asked.parts)).encode()).hexdigest()
        self._ledger[seen] += 1
        return "GATE" if int(seen, 16) % 4 == 0 else f"{int(seen[:6], 16) % 8000 / 1000} s"

    def _a_domain(self, draw):
        return draw.choice(domains(self._open()))

    def _open(self):
        return StudyFolder(self.root)


def _files(place):
    return sorted(f for f in [place, *place.rglob("*")] if f.is_file() and f.name[0] != ".")


def _failure(moves, through_dagster):
    with tempfile.TemporaryDirectory() as folder:
        try:
            print(
                dict(live(moves, Path(folder), through_dagster=through_dagster).outcomes),
                flush=True,
            )
        except Exception:
            return traceback.format_exc()
    return None


def _shortened(moves, through_dagster):
    for place in reversed(range(len(moves))):
        if _failure(fewer := moves[:place] + moves[place + 1 :], through_dagster):
            moves = fewer
    return moves


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--moves", type=int, default=40)
    parser.add_argument("--shorten", action="store_true")
    parser.add_argument("--dagster", action="store_true", help="record the runs, as commands do")
    chosen, failed = parser.parse_args(), 0
    for seed in range(chosen.first, chosen.first + chosen.seeds):
        if failure := _failure(moves := moves_of(seed, chosen.moves), chosen.dagster):
            failed += 1
            moves = _shortened(moves, chosen.dagster) if chosen.shorten else moves
            print(f"Seed {seed}: {moves}\n{failure}")
    raise SystemExit(f"{failed} of {chosen.seeds} seeds failed." if failed else 0)


if __name__ == "__main__":
    main()
