"""What a researcher does to a study between commands, and what they then expect of it.

Each move takes a random generator for its choices, and does nothing where it cannot apply. So
any part of a sequence of moves is a sequence too, which is how a failing one is shortened.
"""

import itertools
import shutil
from pathlib import Path

from reeltext.admin.disk_use import KINDS
from reeltext.files import content_key, file_hash
from reeltext.ingest.videos import downloader_of
from reeltext.review.session import ReviewSession
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question
from reeltext.study.settings import FORMAT
from reeltext.study.sheets import read_rows, write_csv
from reeltext.study.sources import is_url
from reeltext.video.render import Recipe, render_video, truth_file
from tests.life.losses import DISPOSABLE, delete
from tests.support.studies import reeltext

DOMAINS = ("C++", "C#", "新闻")
MODELS = ("ann", "bob")
SETTINGS = """\
[timeline]
exact = true
[grounding]
frames = 2
[questions]
per_video = 2
picture_encoder = false
[frame_ocr]
frames_per_video = 1
"""
_MOST_VIDEOS = 4


class Owner:
    def __init__(self, folder, server, site):
        self.folder, self._server, self._site = folder, server, site
        self.study = StudyFolder.create(folder / "study")
        self.study.settings_file.write_text(f"format = {FORMAT}\n{SETTINGS}")
        self._numbers = itertools.count(1)
        self._former = []
        """Videos that were replaced or removed, and may come back."""
        self._table_files = {}
        self.imported = {}
        """By table, the wording of each question and the hash of its video."""
        self.downloaded = set()
        """The hashes of the videos that came from URLs."""
        self.withdrawn = set()
        """Wordings that a later import of their table has replaced."""
        self.decided = {}
        """By video hash and wording: the answer that was written, or None for a rejection."""

    def add_video(self, draw):
        if len(self._rows()) < _MOST_VIDEOS:
            self._add(self._render(self._new_name()), draw)

    def add_url(self, draw):
        """The site serves the video once, and then the URL is dead for good."""
        if len(self._rows()) < _MOST_VIDEOS:
            video = self._render(self._new_name())
            url = self._site.put(f"/{video.name}", video.read_bytes())
            self._add(url, draw)
            (download,) = downloader_of(StudyFolder(self.study.root)).fetch(url)
            shutil.copy(truth_file(video), truth_file(download.result))
            self._site.pages.clear()
            self.downloaded.add(file_hash(video))

    def add_copy(self, draw):
        if row := self._pick(draw, _local(self._rows())):
            self._add(_copy(row["source"], self._new_name()), draw)

    def rename_video(self, draw):
        def rename(row):
            former, row["source"] = row["source"], _copy(row["source"], self._new_name())
            Path(former).unlink()

        self._edit_row(draw, rename)

    def replace_video(self, draw):
        if row := self._pick(draw, _local(self._rows())):
            self._former.append(_copy(row["source"], self._new_name()))
            self._render(Path(row["source"]))

    def restore_video(self, draw):
        if self._former:
            self._add(self._former.pop(draw.randrange(len(self._former))), draw)

    def remove_video(self, draw):
        if len(_local(rows := self._rows())) > 1:
            rows.remove(row := draw.choice(_local(rows)))
            self._former.append(row["source"])
            self._write(rows)

    def move_video(self, draw):
        self._edit_row(draw, lambda row: row.update(domain=draw.choice(DOMAINS)))

    def name_video(self, draw):
        self._edit_row(draw, lambda row: row.update(id=f"id{next(self._numbers)}"))

    def split_video(self, draw):
        self._edit_row(draw, lambda row: row.update(split=draw.choice(["train", "test"])))

    def write_model(self, draw):
        """Adds a model or edits one, which may bring back an earlier version."""
        self._server.register(
            self.study,
            draw.choice(MODELS),
            model=draw.choice(["small", "large"]),
            frame_size=draw.choice([96, 128]),
            references=False,
            prices={"input": 1, "output": 1},
        )

    def rename_model(self, draw):
        if file := self._pick(draw, self._model_files()):
            file.replace(file.with_stem(draw.choice(MODELS)))

    def remove_model(self, draw):
        if len(files := self._model_files()) > 1:
            draw.choice(files).unlink()

    def import_table(self, draw):
        sources = [row["source"] for row in _local(self._rows())]
        self._import(f"table{next(self._numbers)}", draw.sample(sources, min(2, len(sources))))

    def correct_table(self, draw):
        """Moves a table whose videos are all still listed, rewords it, and imports it again."""
        listed = {file_hash(Path(row["source"])): row["source"] for row in _local(self._rows())}
        whole = [name for name, asked in self.imported.items() if {*asked.values()} <= {*listed}]
        if name := self._pick(draw, whole):
            self._table_files[name].unlink()
            self.withdrawn |= set(self.imported[name])
            self._import(name, [listed[video] for video in self.imported[name].values()])

    def _import(self, name, videos):
        asked = {f"What is {content_key(next(self._numbers))}?": video for video in videos}
        (file := self.folder / f"tables{next(self._numbers)}" / f"{name}.csv").parent.mkdir()
        rows = [
            {"video": video, "question": question, "answer": name, "time": place}
            for place, (question, video) in enumerate(asked.items())
        ]
        write_csv(file, list(rows[0]), rows)
        reeltext(self.study, "import", "table", file)
        self._table_files[name] = file
        self.imported[name] = {question: file_hash(Path(v)) for question, v in asked.items()}

    def review(self, draw):
        session = ReviewSession(StudyFolder(self.study.root), draw.choice(["Ada", "Bo"]))
        with session.open():
            items = session.entries.by_handle.values()
            questions = [each for each in items if type(each.item) is Question]
            if not (chosen := self._pick(draw, sorted(questions, key=lambda each: each.handle))):
                return
            answer = draw.choice([None, f"corrected {next(self._numbers)}"])
            decide = session.keep if answer else lambda item, _: session.reject(item)
            session.save([decide(chosen, {"answers": [answer]})])
            self.decided[chosen.video.source_hash, chosen.item.question] = answer

    def prune_cache(self, _draw):
        reeltext(self.study, "cache", "--prune")

    def prune_a_kind(self, draw):
        kinds = [name for name, kind in KINDS.items() if not kind.kept]
        reeltext(self.study, "cache", "--prune", "--kind", draw.choice(kinds))

    def delete_cache(self, _draw):
        delete(self.study.root, ["cache"])

    def delete_all_that_may_be(self, _draw):
        delete(self.study.root, DISPOSABLE)

    def _rows(self):
        manifest = self.study.manifest_file
        return [dict(row.cells) for row in read_rows(manifest)] if manifest.exists() else []

    def _write(self, rows):
        write_csv(self.study.manifest_file, list(rows[0]), rows)

    def _edit_row(self, draw, change):
        if row := self._pick(draw, _local(rows := self._rows())):
            change(row)
            self._write(rows)

    def _add(self, file, draw):
        reeltext(self.study, "add", file, "--domain", draw.choice(DOMAINS))

    def _model_files(self):
        return sorted(self.study.models.glob("*.toml"))

    def _new_name(self):
        return self.folder / "videos" / f"clip{next(self._numbers)}.mp4"

    def _render(self, file):
        slides = {"kinds": ("slide",), "scene_seconds": 4, "lines": 2, "text_sizes": (24,)}
        render_video(
            file, Recipe(seed=next(self._numbers), seconds=8, size=(480, 270), fps=1, **slides)
        )
        return file

    @staticmethod
    def _pick(draw, choices):
        return draw.choice(choices) if choices else None


def _local(rows):
    return [row for row in rows if not is_url(row["source"])]


def _copy(video, target):
    shutil.copy(truth_file(Path(video)), truth_file(target))
    return str(shutil.copy(video, target))
