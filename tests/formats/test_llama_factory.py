import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from PIL import Image

from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.formats import llama_factory
from reeltext.formats.llama_factory import as_text, export_instructions
from reeltext.steps.questions import finish_questions
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from reeltext.video.file import VideoFile
from tests.formats.test_offline import Grey
from tests.support.reviewing import decide
from tests.support.training_studies import build_sets, for_training


def records_in(folder):
    info = json.loads((folder / "dataset_info.json").read_text())
    return [
        r for entry in info.values() for r in json.loads((folder / entry["file_name"]).read_text())
    ]


def test_each_example_is_a_conversation_on_its_very_frames(built, tmp_path):
    study, folder = for_training(built, but=("talk", "match")), tmp_path / "out"
    examples = build_sets(study)
    counts = export_instructions(study, folder)
    assert list(counts) == ["reeltext_stage1", "reeltext_stage2"]
    records = iter(records_in(folder))
    for example, view in examples:
        own = [next(records) for _ in range(1 if example.dialogue else len(example.prompts))]
        messages = [m for r in own for m in r["messages"]]
        (frames,) = own[-1]["videos"] or [own[-1]["images"]]
        assert [m["role"] for m in messages] == ["user", "assistant"] * len(example.prompts)
        assert tuple(m["content"] for m in messages[1::2]) == example.replies
        assert messages[0]["content"].startswith(("<video>", "<image>" * len(frames)))
        assert ("temporal positions" in messages[0]["content"]) == (example.kind == "grounding")
        assert all(map(str.endswith, (m["content"] for m in messages[::2]), example.prompts))
        shown = view.video.frames_at(view.times, view.max_side)
        assert [Image.open(folder / f).tobytes() for f in frames] == [f.tobytes() for f in shown]


def test_examples_are_whole_and_no_stamp_contradicts_a_time_prompt(built, tmp_path, monkeypatch):
    study, folder = for_training(built, but=("talk", "match")), tmp_path / "out"
    example, view = next(
        p for p in build_sets(study) if (p[0].kind, p[0].stage) == ("grounding", 2)
    )
    example = replace(example, prompts=example.prompts[:1], replies=example.replies[:1])
    examples = [(example, view)] * 2 + [(example, replace(view, times=(0.0, 1.0, 5.0)))]
    monkeypatch.setattr(llama_factory, "training_examples", lambda _study: examples)
    export_instructions(study, folder)
    settings = yaml.safe_load((folder / "llama_factory.yaml").read_text())
    even, _, uneven = records_in(folder)
    stamps = [place / settings["video_fps"] for place in range(len(even["videos"][0]))]
    assert stamps == pytest.approx(view.times)
    assert (even["images"], uneven["videos"], len(uneven["images"])) == ([], [], 3)
    assert uneven["messages"][0]["content"].startswith("<image>" * 3 + "The video")
    assert settings["cutoff_len"] > len(view.times) * (view.max_side / 28) ** 2


def test_no_question_sees_an_earlier_answer_outside_a_dialogue(built, tmp_path):
    study = for_training(built, but=("talk", "match"))
    turns = [[len(e.prompts)] if e.dialogue else [1] * len(e.prompts) for e, _ in build_sets(study)]
    export_instructions(study, tmp_path / "out")
    found = [len(record["messages"]) // 2 for record in records_in(tmp_path / "out")]
    assert found == [count for counts in turns for count in counts]


def test_the_export_does_not_say_where_it_lies(tmp_path, monkeypatch):
    example = SimpleNamespace(stage=1, prompts=("What?",), replies=("B12",), dialogue=False)
    monkeypatch.setattr(llama_factory, "_without_personal_turns", list)
    view, folder = View(video=Grey(), times=(0.0, 1.0)), tmp_path / "jane-doe"
    monkeypatch.setattr(llama_factory, "training_examples", lambda _study: [(example, view)])
    export_instructions(None, folder)
    assert not any("jane-doe" in file.read_text() for file in folder.glob("*.*"))
    settings = yaml.safe_load((folder / "llama_factory.yaml").read_text())
    assert (folder / settings["dataset_dir"] / "dataset_info.json").exists()


@pytest.mark.parametrize("count", [32, 70, 80, 600])
def test_frames_go_as_a_video_only_where_qwen3_vl_keeps_their_size(count):
    from transformers.models.qwen3_vl.video_processing_qwen3_vl import smart_resize

    view = View(video=VideoFile(Path("v"), "k", (1920, 1080)), times=(*range(count),), max_side=768)
    _height, width = smart_resize(
        count, 432, 768, factor=32, min_pixels=4096, max_pixels=25_165_824
    )
    assert llama_factory._fits_as_video(view) == (width == 768)


def test_a_marker_on_screen_is_not_counted_as_a_video(built, tmp_path):
    study = for_training(built, but=("talk", "match"))
    own = (q for q in study.read(QUESTIONS) if q.video_id.startswith("draw"))
    question = next(q for q in own if q.generator == "template:heading")
    decide(study, "keep", question.id, question="Which tag follows <image>?", answers=["<video>"])
    finish_questions(study, "sports")
    build_sets(study)
    export_instructions(study, tmp_path / "out")
    texts = ["".join(m["content"] for m in r["messages"]) for r in records_in(tmp_path / "out")]
    assert any("<\u2060video>" in text for text in texts)
    for text, record in zip(texts, records_in(tmp_path / "out"), strict=True):
        marks = text.count("<video>"), text.count("<image>")
        assert marks == (len(record["videos"]), len(record.get("images", [])))


@pytest.mark.parametrize("mark", ["<audio>", "<|im_end|>", "</s>", "<end_of_utterance>", "{{idx}}"])
def test_other_markup_is_broken_invisibly(mark):
    assert mark not in as_text(mark)
    assert as_text(mark).replace("\u2060", "") == mark


def test_ordinary_text_is_untouched():
    assert as_text("<div> a < b {x} <3") == "<div> a < b {x} <3"


def test_times_between_frames_are_refused(built, tmp_path):
    settings = built.settings_file.read_text()
    interleaved = settings.replace("[grounding]", '[grounding]\ntime_prompt = "interleaved"')
    built.settings_file.write_text(interleaved)
    study = for_training(StudyFolder(built.root))
    build_sets(study)
    with pytest.raises(ReeltextError, match='time_prompt to "list"'):
        export_instructions(study, tmp_path / "out")
