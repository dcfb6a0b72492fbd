"""The sets that mix kinds of question. Records are written here, in the shapes of the real ones."""

import json

import polars as pl
import pytest
from PIL import Image

from reeltext.formats.importing import import_file, reader_of
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import Settings
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS
from tests.support.items import PIXELS, a_video

NEEDLE, CHOICE = TASKS["needle"], TASKS["multiple_choice"]
BOXES = {"start_points": [0.1, 0.2], "end_points": [0.3, 0.4]}


def read(tmp_path, name, records):
    (tmp_path / "f.json").write_text(json.dumps(records))
    reading = reader_of(name)(tmp_path / "f.json")
    assert not reading.problems
    return [row.item for row in reading.rows.values()], reading


def result(item, reply, task=NEEDLE):
    return task.score(task.read(item, a_video(9), reply), [])


def ocrbench(answers, source="IIIT5K", image="a/1.png"):
    about = {"id": 1, "question": "Text?", "type": "Regular Text Recognition"}
    return about | {"dataset_name": source, "image_path": image, "answers": answers}


def test_ocrbench_looks_for_the_answer_anywhere_in_the_reply(tmp_path):
    records = [ocrbench(["CENTRE", "center"]), ocrbench("[ X , 1 ]\n", "HME100k", "b/1.png")]
    (word, formula), _ = read(tmp_path, "ocrbench", records)
    replies = ['It says "Centre". Answer: shop', "centr"]
    assert [result(word, reply).accuracy for reply in replies] == [1, 0]
    assert [result(formula, reply).accuracy for reply in ("$[X,1]$", "[x, 1]")] == [1, 0]
    assert result(word, "centr").anls is None
    assert NEEDLE.is_miss(result(word, "centr"))
    assert word.tags == ("type:regular text recognition",)
    (planned,) = NEEDLE.plan(word, a_video(0.04), PIXELS, Settings())
    assert (planned.request.prompt, planned.request.max_tokens) == ("Text?", 100)


def test_an_image_is_found_by_its_whole_path(tmp_path):
    for folder, colour in [("a", "red"), ("b", "blue")]:
        (tmp_path / "images" / folder).mkdir(parents=True)
        Image.new("RGB", (40, 20), colour).save(tmp_path / "images" / folder / "1.png")
    records = [ocrbench(name, image=f"{name}/1.png") for name in "abc"]
    (tmp_path / "f.json").write_text(json.dumps(records))
    study = StudyFolder.create(tmp_path / "study")
    summary = import_file("ocrbench", tmp_path / "f.json", study, videos=tmp_path / "images")
    videos = study.usable_videos()
    found = {row.answers[0]: videos[row.video_id].source[-7:] for row in study.imported(QUESTIONS)}
    assert (found, len(summary.problems)) == ({"a": "a/1.png", "b": "b/1.png"}, 1)


def test_mme_videoocr_has_three_rules_and_names_the_fourth(tmp_path):
    about = {"video_index": "7", "question": "Q?", "task_type": "Text_Recognition", "task": "t"}
    about |= {"eval_method": "containment_match", "option": None}
    records = [
        about | {"answer": "Joe’s; Bar"},
        about | {"answer": "OK", "task": "scrambled_recognition"},
        about | {"answer": "B", "eval_method": "multiple_choice", "option": ["B", "A"]},
        about | {"answer": "你好", "eval_method": "gpt_assisted_scoring"},
    ]
    (parts, exact, choice), reading = read(tmp_path, "mme-videoocr", records)
    assert [result(parts, reply).accuracy for reply in ("bar, JOE'S", "Joe's")] == [1, 0]
    assert [result(exact, reply).accuracy for reply in ("OK", "ok", "OK.")] == [1, 0, 0]
    assert (choice.answers, result(choice, "B", CHOICE).official_accuracy) == (("A",), 1)
    assert reading.tallies == {"gpt_assisted_scoring_left_out": 1}


def test_video_mme_is_read_from_its_parquet(tmp_path):
    record = {"video_id": "001", "videoID": "fFjv93", "question_id": "001-1", "question": "Q?"}
    record |= {"duration": "short", "domain": "Film & Television", "task_type": "OCR Problems"}
    record |= {"options": ["A. 1.", "B. 4."], "answer": "B"}
    pl.DataFrame([record]).write_parquet(tmp_path / "test.parquet")
    (row,) = reader_of("video-mme")(tmp_path / "test.parquet").rows.values()
    assert (row.item.video_id, row.item.options, *row.item.answers) == (
        "fFjv93",
        ("1.", "4."),
        "4.",
    )
    assert row.item.tags == ("duration:short", "topic:film & television", "task:ocr problems")


@pytest.mark.parametrize(
    ("record", "task", "answers"),
    [
        ({"type": "holisticOCR", "answer": "[a] b"}, "holistic ocr", ("[a] b",)),
        ({"type": "temporalGrounding", "answer": ["a", "b"]}, "local ocr", ("a b",)),
        ({"option": {"A": "x", "B": "y", "C": "z"}, "answer": "A, C"}, "holistic reasoning", "xz"),
        (
            {"choices": {"A": ["x", "y"], "B": ["y", "x"]}, "answer": "B"},
            "local reasoning",
            ['"y" → "x"'],
        ),
        (
            {
                "video_type": "spatialReasoning",
                "options": [{"option_id": "A", "text": "x"}, {"option_id": "B", "text": "y"}],
                "answer": {"option_id": "B", "text": "an earlier wording"},
            },
            "spatial reasoning",
            "y",
        ),
        (
            {
                "choices": [BOXES | {"label": "A"}, BOXES | {"label": "B", "end_points": [0]}],
                "correct_label": "A",
            },
            "text tracking",
            ["start_points=[0.1, 0.2], end_points=[0.3, 0.4]"],
        ),
    ],
)
def test_each_shape_of_vidtext(tmp_path, record, task, answers):
    (item,), _ = read(tmp_path, "vidtext", [{"video_id": "v", "question": "Q?"} | record])
    assert (item.tags, item.answers) == ((f"task:{task}",), tuple(answers))


def test_vidtext_scores_text_by_its_tokens_and_counts_what_it_leaves_out(tmp_path):
    about = {"video_id": "v", "question": "Q?"}
    (item,), _ = read(
        tmp_path, "vidtext", [about | {"type": "holisticOCR", "answer": "北京 B12 #"}]
    )
    replies = ["b12 北京#", '["北京", "B12", "#"]', "北 京 b12", ""]
    assert [result(item, reply).token_f1 for reply in replies] == [1, 1, pytest.approx(1 / 3), 0]
    items, reading = read(tmp_path, "vidtext", [about | {"type": "TextLocalization"}] * 2)
    assert (items, reading.tallies, len(reading.notes)) == (
        [],
        {"text_localization_left_out": 2},
        1,
    )
