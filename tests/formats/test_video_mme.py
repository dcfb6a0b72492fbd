import polars as pl

from reeltext.formats.importers import video_mme
from reeltext.study.records import Video
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import TASKS
from reeltext.video.file import VideoFile


def test_a_row_that_repeats_an_option_is_asked_as_published_and_scored_by_letter(tmp_path):
    options = ["A. Red.", "B. Blue.", "C. Red.", "D. Green."]
    row = {"videoID": "v", "question_id": "1", "question": "Q?", "options": options, "answer": "C"}
    pl.DataFrame([row]).write_parquet(file := tmp_path / "test.parquet")
    (item,) = (row.item for row in video_mme.read(file).rows.values())
    task, video = TASKS["multiple_choice"], Video(video_id="v", source="", status="ok", duration=4)
    (planned,) = task.plan(item, video, VideoFile(file, "key", (64, 64)), Settings())
    assert "\n".join(options) + "\nAnswer" in planned.request.prompt
    scores = {letter: task.score(task.case(item, video, letter), []) for letter in "AC"}
    assert [scores[letter].official_accuracy for letter in "AC"] == [0, 1]
