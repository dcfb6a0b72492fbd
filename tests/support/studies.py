"""Small rendered studies, and the command line run in this process."""

import json
import shutil

import pytest
import tomli_w
from typer.testing import CliRunner

from reeltext.cli.main import app
from reeltext.evaluation.baselines import FREE_ROWS
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.files import read_toml, write_text
from reeltext.steps.inventory import TABLES
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import overlay
from reeltext.study.tables import DYNAMICS_REFERENCES, QUESTIONS
from reeltext.video.render import Recipe, render_video
from tests.support.scripted import Scripted

SETTINGS = """\
[timeline]
exact = true
[grounding]
frames = 4
[questions]
per_video = 6
picture_encoder = false
[frame_ocr]
frames_per_video = 1
"""


def reeltext(study, *arguments):
    """Standard output, parsed if --json was given. Errors are raised."""
    root = study.root if isinstance(study, StudyFolder) else study
    line = [*map(str, arguments), *(["--study", str(root)] if root else [])]
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def render(path, seed, kinds=("slide",), lines=2):
    scenes = {"seconds": 12, "scene_seconds": 12 if "scoreboard" in kinds else 4, "kinds": kinds}
    return render_video(
        path, Recipe(seed=seed, size=(480, 270), fps=2, text_sizes=(24,), lines=lines, **scenes)
    )


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    (root / "study.toml").write_text(SETTINGS)
    # With these seeds, each video of slides gets six questions, all with grounding twins.
    render(root / "videos" / "talks" / "talk1.mp4", 20, lines=4)
    render(root / "videos" / "talks" / "talk2.mp4", 42, lines=4)
    render(root / "videos" / "sports" / "tennis" / "match.mp4", 3, ("scoreboard",))
    render(root / "videos" / "sports" / "tennis" / "draw.mp4", 22, lines=4)
    reeltext(root, "add", root / "videos")
    reeltext(root, "build")
    return root


@pytest.fixture
def built(built_once, tmp_path):
    """Four rendered videos in two domains, with their items. A copy, for one test to change."""
    return StudyFolder(shutil.copytree(built_once, tmp_path / "study"))


def oracle(study, **more):
    """A scripted model that knows the answers to the video tasks."""
    known = {row.question: ", ".join(row.values) for row in study.read(DYNAMICS_REFERENCES)}
    for row in study.read(QUESTIONS):
        known |= {row.question: f'"{row.answers[0]}".', row.grounding_question: f"{row.start} s"}
    return Scripted(lambda prompt, _times: known.get(prompt.splitlines()[0], "?"), **more)


def overall(study, metric="anls", free_rows=False):
    """The overall rows by model; with `free_rows`, those that ask no model too."""
    rows = [row for row in study.read(LEADERBOARD) if free_rows or row.model not in FREE_ROWS]
    own = (row for row in rows if row.overall and row.dataset is None)
    return {row.model: row for row in own if row.metric == metric}


def configure(study, **sections):
    settings = overlay(read_toml(study.settings_file), sections)
    write_text(study.settings_file, tomli_w.dumps(settings))


def contents(study):
    """Every table's rows, less what tells one run from another: timings and the study's place."""
    # `answerer` hashes a model's options, and the parrot's name that place.
    varying = ("elapsed", "seconds_per_request", "path", "source", "answerer")
    tables = {
        name: study.frame(table).drop(varying, strict=False) for name, table in TABLES.items()
    }
    return {name: frame.to_dicts() for name, frame in tables.items()}
