"""Made-up secrets are planted in a study's URLs, paths, settings and frames, and sought in exports.

`export model` is tried in `tests/training/test_publishing.py`, which has a fine-tune.
"""

import json
import re
from dataclasses import replace

import polars as pl
import pytest

from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import plan_trials
from reeltext.formats import llama_factory
from reeltext.formats.benchmark.export import export_benchmark
from reeltext.formats.lmms_eval.export import export_tasks
from reeltext.formats.offline import export_requests
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.records import FrameReference
from reeltext.study.tables import FRAME_REFERENCES, QUESTIONS, TEXT_SPANS
from reeltext.tasks.catalog import TASKS
from reeltext.training.instructions.sets import training_examples
from tests.formats.test_benchmark_urls import JAR, signs
from tests.support.exchanging import copy_of, imported
from tests.support.file_server import serving
from tests.support.items import a_question
from tests.support.studies import configure, reeltext

pytestmark = pytest.mark.slow

ON_SCREEN = ("Mail: zqjo@example.com", "Phone: 202-555-0143", "Gate: B12", "Gate: B12")
PLANTED = re.compile(r"zq[a-z]{2}|555-0143|q7Xk2Lm9", re.IGNORECASE)
"""Every planted word starts with zq."""
SETTINGS = {
    "questions": {"picture_encoder": False, "per_minute": 60},
    "frame_ocr": {"frames_per_video": 4},
    "grounding": {"frames": 4},
    "download": {"cookies_file": "zqcookies.txt", "private_hosts": ["zqintranet"]},
    "instructions": {"clip_seconds": [2, 4]},
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    home = tmp_path_factory.mktemp("zqhome")
    study = StudyFolder.create(home / "zqstudy")
    configure(study, **SETTINGS)
    (study.root / "zqcookies.txt").write_text(JAR.replace("\t7", "\tzqsession"))
    folder = home / "videos" / "zqann@example.com" / "zqbob@example.com"
    folder.mkdir(parents=True)
    signs(folder / "call with zqeve@example.com.mp4", ON_SCREEN, (480, 180))
    signs(home / "lesson.mp4", (*ON_SCREEN[:2], "Room: 7", "Room: 7")[::-1], (440, 240))
    with serving() as site:
        signed = site.put("/a.mp4", signs(home / "a.mp4")) + "?Expires=9&x=zqtoken#zqpart"
        hidden = site.put("/s/q7Xk2Lm9Pz4Rt8Vw1Yb5Nc3D.mp4", signs(home / "b.mp4", size=(300, 180)))
        dead = f"{site.url}/gone.mp4?token=zqdead"
        reeltext(study, "add", home / "videos", signed.replace("//", "//me:zqpass@"), hidden, dead)
        reeltext(study, "add", home / "lesson.mp4", "--split", "train")
        reeltext(study, "build")
        # What earlier releases generated, or people wrote.
        made = {
            "made_by": ("openai-compatible/m@http://zqserver/v1", "hf//home/zqme/m"),
            "time": 2.0,
        }
        study.write_import("own", QUESTIONS, [
            a_question(id=f"own:{name}:{n}", video_id=name, reviewer="zqreviewer", **made, **more)
            for name in study.usable_videos()
            for n, more in enumerate(
                [{}, {"answers": ("zqjo@example.com",)}, {"question": "Who has 202-555-0143?"}]
            )
        ])  # fmt: skip
        frame = FrameReference(
            id="f",
            video_id=next(iter(study.usable_videos())),
            generator="import",
            time=0,
            reference=ON_SCREEN[0],
        )
        study.write_import("own", FRAME_REFERENCES, [frame])
        reeltext(study, "instructions")
        reeltext(study, "build")
    assert "zqjo@example.com" in " ".join(study.frame(TEXT_SPANS)["text"])
    return StudyFolder(study.root)


def text_in(folder):
    """The names of its files, and all their text."""
    texts = []
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        texts.append(str(file.relative_to(folder)))
        if file.suffix == ".parquet":
            texts.append(json.dumps(pl.read_parquet(file).to_dicts()))
        elif file.suffix not in {".png", ".jpg", ".mp4"}:
            texts.append(file.read_text())
    return "\n".join(texts)


def test_a_benchmark_holds_none_and_still_imports_whole(planted, tmp_path, capsys):
    about = export_benchmark(planted, tmp_path / "out", "1.0", with_videos=True)
    assert not PLANTED.findall(text_in(tmp_path / "out"))
    # Two questions on each video, one transcription, and one whose category is a folder's name.
    assert "Withheld 10 items" in capsys.readouterr().err
    _, summary = imported(tmp_path / "new", tmp_path / "out")
    assert (summary.videos, summary.problems) == (4, ())
    assert summary.questions == about.counts["questions"] >= 4


def test_the_tasks_for_lmms_eval_hold_none(planted, tmp_path, capsys):
    assert export_tasks(planted, tmp_path / "out", clips=False)["needle"] >= 3
    assert not PLANTED.findall(text_in(tmp_path / "out"))
    assert "Withheld 6 items" in capsys.readouterr().err


def test_training_examples_hold_none(planted, tmp_path, capsys, monkeypatch):
    examples = training_examples(planted)
    assert not PLANTED.findall(str([(each.prompts, each.replies) for each, _view in examples]))
    example, view = examples[0]
    stored = replace(example, prompts=("Read it.",), replies=ON_SCREEN[:1], dialogue=True)
    monkeypatch.setattr(llama_factory, "training_examples", lambda _: [*examples, (stored, view)])
    assert llama_factory.export_instructions(planted, tmp_path / "out")
    assert not PLANTED.findall(text_in(tmp_path / "out"))
    assert "Withheld 1 turns" in capsys.readouterr().err


def test_waiting_requests_hold_their_questions_and_nothing_of_the_study(planted, tmp_path):
    study = copy_of(planted, tmp_path / "study")
    trials = [t for name in domains(study) for t in plan_trials(study, TASKS["needle"], name)]
    Runner(study).ask("offline/far", [trial.request for trial in trials], "Asking")
    export_requests(study, tmp_path / "out")
    assert set(PLANTED.findall(text_in(tmp_path / "out"))) == {"555-0143"}  # A person's question.


def test_a_prompt_with_a_secret_stops_an_export(planted, tmp_path):
    study = copy_of(planted, tmp_path / "study")
    configure(study, needle={"prompt": "{question} Report to zqjo@example.com"})
    with pytest.raises(ReeltextError, match=r"needle\.prompt"):
        export_benchmark(StudyFolder(study.root), tmp_path / "out", "1.0", with_videos=False)
    with pytest.raises(ReeltextError, match=r"needle\.prompt"):
        export_tasks(StudyFolder(study.root), tmp_path / "out", clips=False)
    assert not (tmp_path / "out").exists()


def test_the_user_can_state_a_public_url(planted, tmp_path):
    study = copy_of(planted, tmp_path / "study")
    manifest = pl.read_csv(study.manifest_file, infer_schema=False)
    stated = pl.when(pl.col("source").str.contains("/s/")).then(pl.lit("https://a.example/?k=1"))
    manifest.with_columns(public_url=stated).write_csv(study.manifest_file)
    export_benchmark(study, tmp_path / "out", "1.0", with_videos=False)
    assert "https://a.example/?k=1" in (tmp_path / "out" / "videos.csv").read_text()
