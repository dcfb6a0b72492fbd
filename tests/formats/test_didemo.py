import json

import pytest
from PIL.Image import fromarray

from reeltext.errors import ReeltextError
from reeltext.formats.importers import didemo
from reeltext.formats.importing import import_file
from reeltext.study.folder import StudyFolder
from reeltext.training.instructions.example import SETS
from reeltext.training.instructions.first_stage import build_video_time
from reeltext.video.write import write_video
from tests.support.clips import picture
from tests.support.studies import reeltext

ROW = {"video": "1@N0_2_a", "time": [5, 10], "duration": 28.4, "fig_desc": "A dog leaps."}


def annotations(folder, *changes):
    rows = (ROW | {"desc_id": n, "fig_desc_score": 3.7} | one for n, one in enumerate(changes))
    path = folder / "didemo_fig_val.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_dry_run_counts_what_is_kept_clamped_and_left_out(tmp_path):
    annotations(tmp_path, {}, {"time": [25, 30]}, {"fig_desc_score": 3.5, "time": [25, 30]})
    counts = reeltext(tmp_path / "none", "import", "didemo", tmp_path, "--dry-run", "--json")
    assert counts == {
        "moments": 2,
        "videos": 1,
        "ends_clamped": 1,
        "low_scores_left_out": 1,
        "problems": [],
    }


def test_an_end_past_the_video_is_clamped(tmp_path):
    (row,) = didemo.read(annotations(tmp_path, {"time": [25, 30]})).rows.values()
    assert (row.item.start, row.item.end, row.split) == (25, 28.4, "train")


@pytest.mark.parametrize(
    "bad",
    [{"time": [30, 35]}, {"time": [9, 5]}, {"time": 5}, {"fig_desc_score": "x"}, {"fig_desc": ""}],
)
def test_a_bad_row_is_named_and_the_rest_go_on(tmp_path, bad):
    reading = didemo.read(annotations(tmp_path, {}, bad))
    assert [problem.place for problem in reading.problems] == ["didemo_fig_val.jsonl, line 2"]
    assert len(reading.rows) == 1


def test_didemos_own_file_points_to_the_right_one(tmp_path):
    (tmp_path / "val_data.json").write_text('[{"video": "a.mov", "times": [[1, 1]]}]')
    with pytest.raises(ReeltextError, match="didemo_fig_<split>"):
        didemo.read(tmp_path / "val_data.json")


@pytest.mark.parametrize("ending", [".mp4", ".mov.mp4", "."])
def test_moments_become_questions_on_the_annotated_half_minute(tmp_path, ending):
    study, videos = StudyFolder.create(tmp_path / "study"), tmp_path / "videos"
    frames = [(float(time), fromarray(picture(time))) for time in range(48)]
    write_video(videos / "v.mp4", frames, (64, 64), fps=1)
    (videos / "v.mp4").rename(videos / (ROW["video"] + ending))
    found = import_file("didemo", annotations(tmp_path, {}), study, videos=videos)
    build_video_time(study)
    (example,) = study.read(SETS["video_time"])
    assert (found.moments, found.problems) == (1, ())
    assert example.prompts[0].startswith("At what time does this moment begin? A dog leaps.")
    assert (example.replies, example.duration, example.model_labelled) == (("5.6",), 30, True)
