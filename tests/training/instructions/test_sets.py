import csv
import json

import pytest

from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import plan_trials
from reeltext.formats.importing import import_file
from reeltext.review.sheet import export_sheet, import_sheet
from reeltext.steps.questions import finish_questions
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import CLIP_CAPTIONS, QUESTIONS, TEXT_SPANS, VIDEOS
from reeltext.tasks.catalog import TASKS
from reeltext.training.instructions.example import SETS, STAGES
from reeltext.training.instructions.first_stage import build_video_text_cap
from reeltext.training.instructions.sets import size_notice, training_examples
from reeltext.training.instructions.views import Footage, Turn, example_of
from tests.support.clips import write_clip
from tests.support.items import a_question
from tests.support.reviewing import decide
from tests.support.screens import Replying
from tests.support.studies import reeltext
from tests.support.training_studies import build_sets, for_training


def test_a_users_own_videos_give_all_four_sets_and_test_videos_give_none(built):
    examples = [example for example, _ in build_sets(for_training(built, but="talk2"))]
    assert {example.set_name for example in examples} == set(STAGES)
    used = {name.partition("-")[0] for example in examples for name in example.video_ids}
    assert used == {"talk1", "match", "draw"}


def test_elite_set_asks_exactly_what_evaluation_would(built):
    evaluated = {
        (trial.request.view, trial.request.prompt)
        for task in ("needle", "grounding")
        for domain in ("talks", "sports")
        for trial in plan_trials(built, TASKS[task], domain)
    }
    examples = build_sets(for_training(built, "[instructions]\nvisible_only = false\nturns = 4\n"))
    elite = [(example, view) for example, view in examples if example.stage == 2]
    assert {(view, prompt) for example, view in elite for prompt in example.prompts} == evaluated
    assert max(len(example.prompts) for example, _ in elite) <= 4


def test_a_joined_video_shows_each_answer_at_its_shifted_time(built):
    study = for_training(built)
    example, view = next(pair for pair in build_sets(study) if pair[0].set_name == "video_text_qa")
    questions, videos = {q.id: q for q in study.read(QUESTIONS)}, study.usable_videos()
    assert len(example.video_ids) > 2
    for question in map(questions.get, example.item_ids):
        begins = view.video.cuts[example.video_ids.index(question.video_id)]
        (joined,) = view.video.frames_at([begins + question.time])
        (own,) = study.file_of(videos[question.video_id]).frames_at([question.time])
        assert joined.tobytes() == own.tobytes()


def test_each_time_taught_is_one_at_which_its_text_is_on_screen(built):
    study = for_training(built)
    build_sets(study)
    spans, examples = study.read(TEXT_SPANS), study.read(SETS["video_time"])
    timed = [
        (example, prompt.split('"')[1], example.clip_starts[example.times.index(float(reply))])
        for example in examples
        for name, prompt, reply in zip(
            example.item_ids, example.prompts, example.replies, strict=True
        )
        if name.startswith("when")
    ]
    assert timed
    for example, text, time in timed:
        own = [span for span in spans if span.video_id in example.video_ids]
        assert any(text in s.text and s.start <= round(time, 6) < s.end for s in own)


def test_a_stored_question_with_personal_data_is_not_taught(built):
    study = for_training(built)
    question = study.read(QUESTIONS, domain="talks")[0]
    decide(study, "keep", question.id, answers=["jo.smith@example.com"])
    finish_questions(study, "talks")
    replies = [reply for example, _ in build_sets(study) for reply in example.replies]
    assert replies
    assert not any("jo.smith" in reply for reply in replies)


def test_a_small_instruction_set_is_counted_and_called_too_small(built):
    study = for_training(built)
    turns = sum(len(example.prompts) for example, _ in build_sets(study))
    assert f"has {turns} turns" in size_notice(study)
    assert "unlikely to teach" in size_notice(study)


def test_a_video_that_has_left_the_study_is_named(built):
    study = for_training(built)
    build_sets(study)
    study.write(VIDEOS, [], domain="talks")
    with pytest.raises(ReeltextError, match=r"uses talk.*left the study"):
        training_examples(study)


def test_a_study_with_no_training_video_says_how_to_add_one(built):
    with pytest.raises(ReeltextError, match="--split train"):
        reeltext(built, "instructions")


def test_a_doubtful_caption_waits_for_review_and_decisions_outlive_the_captioner(built):
    study = for_training(built, '[instructions]\ncaptioner = "writer"\n')
    assert build_video_text_cap(study, Replying(lambda _: "A slide.")).is_empty()
    kept, edited, rejected, *_ = study.read(CLIP_CAPTIONS)
    decide(study, "keep", kept.id)
    decide(study, "keep", edited.id, caption="Mine.", questions=["Who?"], replies=["Ada."])
    decide(study, "reject", rejected.id)
    build_video_text_cap(study, Replying(lambda _: "Some words."))
    examples = study.read(SETS["video_text_cap"])
    assert [example.replies[0] for example in examples] == ["A slide.", "Mine."]
    assert examples[1].replies[1:] == ("Ada.",)
    assert not any(example.model_labelled for example in examples)
    assert len(study.read(CLIP_CAPTIONS)) == 4


def test_captions_are_reviewed_in_a_sheet(built, tmp_path):
    study, sheet = for_training(built), tmp_path / "captions.csv"
    build_video_text_cap(study, None)
    export_sheet(study, sheet, CLIP_CAPTIONS)
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()))

    def send(**cells):
        with sheet.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows([rows[0] | {"decision": "edit", **cells}, *rows[1:]])
        return import_sheet(study, sheet, "Ada")

    with pytest.raises(ReeltextError, match="Give each question one reply"):
        send(questions='["Who?", "Why?"]', replies="Ada.")
    assert send(caption="Mine.", questions="", replies="") == {"edit": 1}
    build_video_text_cap(study, None)
    assert ("Mine.",) in [example.replies for example in study.read(SETS["video_text_cap"])]


def test_a_public_sets_clips_are_joined_and_stay_out_of_elite_set(tmp_path):
    study, file = StudyFolder.create(tmp_path / "study"), tmp_path / "t1s1train.json"
    for n in range(6):
        write_clip(tmp_path / f"{n}.mp4", seconds=3 + n, fps=1)
    rows = [
        {"question_id": n, "video_id": str(n), "question": f"Gate {n}?", "answers": [f"B{n}"]}
        for n in range(6)
    ]
    file.write_text(json.dumps({"data": rows}))
    import_file("m4-vitevqa", file, study, videos=tmp_path)
    finish_questions(study, "m4-vitevqa")
    ((example, view),) = build_sets(study)
    assert (example.set_name, example.model_labelled) == ("video_text_qa", False)
    assert sorted(example.replies) == [f"B{n}" for n in range(6)]
    assert view.video.cuts[-1] == 33


def test_a_view_with_crops_comes_back_from_the_table(built):
    video = next(iter(built.usable_videos().values()))
    view = View(video=built.file_of(video), times=(1.0,), crops=((0, 9, 99, 50),))
    turn = Turn(kind="needle", view=view, prompt="?", reply="!", item=a_question())
    built.write(SETS["elite_set"], [example_of("elite_set", [video], [turn], dialogue=False)])
    assert Footage(built).view_of(*built.read(SETS["elite_set"])) == view
