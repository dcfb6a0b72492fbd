import subprocess
import sys

import pytest

from reeltext.errors import ReeltextError
from reeltext.ingest.timeline import index_frames, read_text
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.study.tables import VIDEOS
from reeltext.video import supervised
from reeltext.video.render import Recipe, render_video


def rendered(study, seed, **fields):
    """A video's row and the texts that it shows."""
    recipe = Recipe(seconds=3, seed=seed, size=(480, 270), fps=2, text_sizes=(20,), lines=1)
    truth = render_video(study.root / f"{seed}.mp4", recipe)
    known = {"key": truth.video_hash, "source_hash": truth.video_hash, "duration": 3.0}
    known |= {"width": 480, "height": 270}
    video = Video(video_id=f"v{seed}", source="", status="ok", path=f"{seed}.mp4", **known | fields)
    return video, [line.text for line in truth.lines]


def study_at(root, timeline=""):
    (root / "study.toml").write_text(f"[timeline]\n{timeline}")
    return StudyFolder(root)


def holding(study, *videos):
    study.write(VIDEOS, videos, domain="news")
    return study


@pytest.fixture
def decoded(monkeypatch):
    names, job = [], supervised.Job

    def noting(runner, function, path, *more):
        names.append(path.name)
        return job(runner, function, path, *more)

    monkeypatch.setattr(supervised, "Job", noting)
    return names


def test_both_tables_come_from_one_pass_and_a_new_video_costs_only_its_own(tmp_path, decoded):
    study = study_at(tmp_path)
    (first, texts), (second, more) = rendered(study, 1), rendered(study, 2)
    assert index_frames(holding(study, first), "news")["time"].to_list() == [0, 1, 2]
    assert read_text(study, "news")["text"].to_list() == texts
    assert read_text(holding(study, first, second), "news")["text"].to_list() == texts + more
    assert decoded == ["1.mp4", "2.mp4"]


def test_a_rerun_imports_no_ocr_library(tmp_path):
    study = study_at(tmp_path)
    read_text(holding(study, rendered(study, 1)[0]), "news")
    code = (
        "import sys, pathlib; from reeltext.ingest.timeline import StudyFolder, read_text;"
        "spans = read_text(StudyFolder(pathlib.Path(sys.argv[1])), 'news');"
        "print(len(spans), *{'cv2', 'rapidocr', 'openvino', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "2\n"


def test_a_damaged_cache_entry_is_read_again(tmp_path):
    study = study_at(tmp_path)
    before = read_text(holding(study, rendered(study, 1)[0]), "news")
    (entry,) = (study.cache / "timelines").iterdir()
    entry.write_bytes(entry.read_bytes()[:40])
    assert read_text(study, "news").equals(before)


def test_a_video_that_fails_midway_stops_no_other_and_is_retried(tmp_path, monkeypatch, capsys):
    study, job = study_at(tmp_path), supervised.Job
    holding(study, rendered(study, 1)[0], rendered(study, 2)[0])

    def failing(runner, function, path, *more):
        for stretch in job(runner, function, path, *more):
            if path.name == "1.mp4" and stretch.time > 0:
                raise OSError("the disk went away")
            yield stretch

    with monkeypatch.context() as patch:
        patch.setattr(supervised, "Job", failing)
        assert set(read_text(study, "news")["video_id"]) == {"v2"}
    assert "v1 was not read" in capsys.readouterr().err
    assert set(read_text(study, "news")["video_id"]) == {"v1", "v2"}


def test_a_mistake_in_the_settings_stops_the_run(tmp_path):
    study = study_at(tmp_path, 'languages = ["klingon"]')
    with pytest.raises(ReeltextError, match="klingon"):
        read_text(holding(study, rendered(study, 1)[0]), "news")


def test_a_video_that_opts_out_is_not_read(tmp_path, decoded):
    study = study_at(tmp_path)
    assert read_text(holding(study, rendered(study, 1, build=False)[0]), "news").is_empty()
    assert decoded == []


def test_exact_spans_come_from_the_truth_where_there_is_one(tmp_path):
    study = study_at(tmp_path, "exact = true")
    (first, texts), (second, more) = rendered(study, 1), rendered(study, 2)
    (tmp_path / "2.mp4.truth.json").unlink()
    frames = index_frames(holding(study, first, second), "news")
    assert set(frames.filter("read")["video_id"]) == {"v2"}
    assert read_text(study, "news")["text"].to_list() == texts + more
    assert set(index_frames(study_at(tmp_path), "news").filter("read")["video_id"]) == {"v1", "v2"}
