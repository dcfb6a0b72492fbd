import json
import shutil

import polars as pl
import pytest
from PIL import Image

from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import plan_trials
from reeltext.formats.importing import import_file
from reeltext.ingest.videos import ingest
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.sheets import write_csv
from reeltext.study.tables import FRAME_REFERENCES, QUESTIONS
from reeltext.tasks.built_in.multiple_choice import CHOICE_QUESTIONS
from reeltext.tasks.catalog import TASKS
from tests.support import needs
from tests.support.clips import write_clip
from tests.support.exchanging import settled

AWKWARD = ["007", "NA", "1e5", "=1+1", "", "https://example.org/" + "x" * 2080]
PUBLIC = {
    "m4-vitevqa": {
        "dataset_type": "t1s1val",
        "data": [{"question_id": 7, "video_id": "11", "question": "Gate?", "answers": ["007"]}],
    },
    "roadtextvqa": {
        "data": [
            {
                "questionId": 7,
                "video": "11.mp4",
                "videoId": 26,
                "question": "Gate?",
                "answer": ["007"],
            }
        ]
    },
    "newsvideoqa": {
        "data": [{"questionId": 7, "uni_clipped_id": "11", "question": "Gate?", "answer": "007"}]
    },
    "egotextvqa": [
        {
            "data": [
                {
                    "video_id": 11,
                    "question_id": 7,
                    "question": "Gate?",
                    "correct_answer": "007",
                    "timestamp": 1,
                }
            ]
        }
    ],
}


@pytest.fixture
def study(tmp_path):
    return StudyFolder.create(tmp_path / "study")


@pytest.fixture
def videos(tmp_path):
    for number in (11, 26):
        write_clip(tmp_path / f"videos/{number}.mp4", 3, first=number)
    return tmp_path / "videos"


def saved(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_set_is_asked_over_whole_clips_and_not_built_on(study, videos, tmp_path, name):
    summary = import_file(name, saved(tmp_path / "val.json", PUBLIC[name]), study, videos=videos)
    (question,), (video,) = study.imported(QUESTIONS), study.usable_videos().values()
    assert (summary.questions, summary.problems, summary.domains) == (1, (), (name,))
    assert (question.answers, question.time, question.dataset) == (("007",), None, name)
    assert (question.video_id, video.source) == (video.video_id, str(videos / "11.mp4"))
    assert (video.build, video.split) == (False, "test")


def test_a_training_file_stays_out_of_test_and_cannot_use_a_test_video(study, videos, tmp_path):
    train = saved(tmp_path / "news_train_release.json", PUBLIC["newsvideoqa"])
    import_file("newsvideoqa", train, study, videos=videos)
    assert [video.split for video in study.usable_videos().values()] == ["train"]
    val = saved(tmp_path / "val.json", PUBLIC["m4-vitevqa"])
    (problem,) = import_file("m4-vitevqa", val, study, videos=videos).problems
    assert "it is for test, but its video" in problem.message


def test_ids_that_look_alike_or_repeat_across_videos_are_distinct(study, videos, tmp_path):
    records = ",".join(
        f'{{"video_id": {video}, "question_id": {number}, "question": "Q?", "correct_answer": "a"}}'
        for video in (11, 26)
        for number in ("8.1", "8.10")
    )
    import_file(
        "egotextvqa", saved(tmp_path / "t.json", f'[{{"data": [{records}]}}]'), study, videos=videos
    )
    assert len({question.id for question in study.imported(QUESTIONS)}) == 4


@pytest.mark.parametrize("name", ["q.csv", "q.jsonl", "q.parquet"])
def test_answers_keep_their_text(study, videos, name):
    rows = [{"video": "11.mp4", "question": f"Q{n}?", "answer": a} for n, a in enumerate(AWKWARD)]
    write_csv(videos / "q.csv", list(rows[0]), rows)
    pl.DataFrame(rows).write_ndjson(videos / "q.jsonl")
    pl.DataFrame(rows).write_parquet(videos / "q.parquet")
    summary = import_file("table", videos / name, study)
    assert [(q.answers, q.dataset) for q in study.imported(QUESTIONS)] == [
        ((a,), None) for a in AWKWARD
    ]
    assert summary.notes == ("1 of the questions have an empty answer.",)


def test_a_table_s_optional_columns(study, videos):
    table = saved(
        videos / "q.csv",
        "Video ID;Question;Answer;Answer 2;Timestamp;Start;Grounding question;Domain;Tme\n"
        "11;Gate?;B12;b 12;0:02;1,5;When does the gate show?;Airports;9\n",
    )
    summary = import_file("table", table, study, videos=videos)
    (question,) = study.imported(QUESTIONS)
    assert (question.answers, question.time, question.start) == (("B12", "b 12"), 2, 1.5)
    assert (summary.domains, summary.notes) == (
        ("airports",),
        ("These columns were not used: tme.",),
    )


def test_bad_rows_are_refused_by_name_and_the_rest_are_kept(study, videos):
    write_clip(videos / "long.mp4", 300, fps=1)
    (videos / "text.mp4").write_text("Hello")
    rows = ["long.mp4,A?,a,299", "long.mp4,B?,b,420", "long.mp4,,c,1", "long.mp4,D?,d,soon"]
    rows += ["long.mp4,A?,a,299", "lost.mp4,F?,f,1", "text.mp4,G?,g,1"]
    table = saved(videos / "q.csv", "\n".join(["video,question,answer,time", *rows]))
    problems = {p.place: p.message for p in import_file("table", table, study).problems}
    causes = ["420 s lies outside", "question: it is empty", "not a time", "repeats q.csv, line 2"]
    for line, cause in enumerate([*causes, "was not found", "not a video"], 3):
        assert cause in problems[f"q.csv, line {line}"]
    assert [question.question for question in study.imported(QUESTIONS)] == ["A?"]


def test_importing_again_replaces_even_after_a_rename(study, videos):
    table = saved(videos / "q.csv", "video,question,answer\n11.mp4,A?,a\n11.mp4,B?,b\n")
    import_file("table", table, study)
    import_file("table", saved(table, "video,question,answer\n11.mp4,A?,mended\n"), study)
    import_file("table", table.rename(videos / "final.csv"), study)
    assert [question.answers for question in study.imported(QUESTIONS)] == [("mended",)]


def test_an_import_with_no_good_row_keeps_the_last_one(study, videos):
    table = saved(videos / "q.csv", "video,question,answer\n11.mp4,A?,a\n")
    import_file("table", table, study)
    import_file("table", saved(table, "video,question,answer\ntypo.mp4,A?,a\n"), study)
    assert len(study.imported(QUESTIONS)) == 1


def test_two_files_of_one_name_do_not_replace_each_other(study, videos, tmp_path):
    for folder, video in [("indoor", 11), ("outdoor", 26)]:
        record = PUBLIC["egotextvqa"][0]["data"][0] | {"video_id": video}
        import_file(
            "egotextvqa", saved(tmp_path / folder / "total.json", [record]), study, videos=videos
        )
    assert len(study.imported(QUESTIONS)) == 2


def test_questions_on_a_copy_go_to_the_study_s_own_video(study, videos, tmp_path):
    add_sources(study, [str(shutil.copy(videos / "11.mp4", tmp_path / "mine.mp4"))], "news")
    summary = import_file(
        "table", saved(videos / "q.csv", "video,question,answer\n11.mp4,A?,a"), study
    )
    (video,) = study.usable_videos().values()
    assert (study.imported(QUESTIONS)[0].video_id, video.build) == (video.video_id, True)
    assert summary.domains == ("news",)


def test_a_name_that_fits_two_videos_is_not_guessed(study, videos, tmp_path):
    write_clip(videos / "more/11.mkv")
    path = saved(tmp_path / "val.json", PUBLIC["m4-vitevqa"])
    (problem,) = import_file("m4-vitevqa", path, study, videos=videos).problems
    assert "'11' could be" in problem.message


def test_transcriptions_name_a_video_by_its_id(study, videos, tmp_path):
    study.manifest_file.write_text(f"source,id\n{videos / '11.mp4'},talk\n")
    table = saved(
        tmp_path / "t.csv", 'video,time,text,category\ntalk,1,"A\nB",Slides\ntalk,2,,\ntalk,9,x,'
    )
    summary = import_file("transcriptions", table, study)
    kept = [(r.video_id, r.time, r.reference, r.category) for r in study.imported(FRAME_REFERENCES)]
    assert kept == [("talk", 1, "A\nB", "Slides"), ("talk", 2, "", None)]
    assert [problem.place for problem in summary.problems] == ["t.csv, line 5"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tabel", "", "not a format"),
        ("m4-vitevqa", '{"data": [', "is not JSON"),
        ("m4-vitevqa", PUBLIC["roadtextvqa"], "has the field question_id"),
        ("m4-vitevqa", PUBLIC["m4-vitevqa"], "--videos"),
        ("table", "[]", "has no rows"),
    ],
)
def test_mistakes_name_their_cause(study, tmp_path, name, content, cause):
    with pytest.raises(ReeltextError, match=cause):
        import_file(name, saved(tmp_path / "f.json", content), study)


@pytest.mark.parametrize(
    ("name", "path", "count"),
    [
        ("egotextvqa", "egotextvqa/indoor_others.json", 201),
        ("egotextvqa", "egotextvqa/outdoor_real_time.json", 623),
        ("videodb", "videodb-ocr", 1476),
    ],
)
def test_a_dry_run_reads_real_files_whole(name, path, count):
    summary = import_file(name, needs.sample(f"formats/{path}"), None)
    assert (summary.questions + summary.frames, summary.problems) == (count, ())


def test_a_namesake_file_cannot_take_another_questions_id(study, videos, tmp_path):
    for author in ("alice", "bob"):
        file = saved(
            tmp_path / author / "q.csv", f"id,video,question,answer\n1,11.mp4,{author}?,a\n"
        )
        found = import_file("table", file, study, videos=videos)
    assert "Rename this one" in found.problems[0].message
    assert [row.question for row in study.imported(QUESTIONS)] == ["alice?"]


def test_rows_differ_by_their_start_and_a_blank_is_no_answer_beside_others(study, videos):
    rows = "video,question,answer,answer_2,start\n11.mp4,Score?,,1,0\n11.mp4,Score?,2,,1\n"
    import_file("table", saved(videos / "q.csv", rows), study)
    assert [row.answers for row in study.imported(QUESTIONS)] == [("1",), ("2",)]


def rename_in_manifest(study, old, new):
    study.manifest_file.write_bytes(study.manifest_file.read_bytes().replace(old, new))
    ingest(study, "general")


@pytest.mark.parametrize("from_an_earlier_release", [False, True])
def test_questions_follow_a_renamed_video(study, videos, from_an_earlier_release):
    import_file("table", saved(videos / "q.csv", "video,question,answer\n11.mp4,A?,a\n"), study)
    (before,), (file,) = study.imported(QUESTIONS), study.imports.glob("*/*.parquet")
    if from_an_earlier_release:
        QUESTIONS.frame([before]).drop("tags", "scoring").write_parquet(file)
        study.settings_file.write_text("format = 1")
        study = StudyFolder(study.root)
    (videos / "11.mp4").rename(videos / "gate.mp4")
    rename_in_manifest(study, b"11.mp4", b"gate.mp4")
    (after,), (name,) = study.imported(QUESTIONS), study.usable_videos()
    assert (after.id, after.video_id) == (before.id, name)
    assert name != before.video_id


@pytest.mark.parametrize("name", ["q.csv", "final.csv"])
def test_a_table_that_is_moved_and_corrected_replaces_its_rows(study, videos, tmp_path, name):
    rows = "video,question,answer\n11.mp4,Wich gate?,B12\n11.mp4,City?,Olso\n26.mp4,Gone?,x\n"
    import_file("table", old := saved(videos / "q.csv", rows), study)
    old.unlink()
    mended = "video,question,answer\n11.mp4,Which gate?,B12\n11.mp4,City?,Oslo\n"
    summary = import_file("table", saved(tmp_path / "new" / name, mended), study, videos=videos)
    kept = [(row.question, *row.answers) for row in study.imported(QUESTIONS)]
    assert kept == [("Which gate?", "B12"), ("City?", "Oslo")]
    assert "before it moved" in summary.notes[0]


def test_another_batch_of_the_same_name_replaces_nothing(study, videos, tmp_path):
    for batch, row in [("one", "Gate?,B12"), ("two", "City?,Oslo")]:
        file = saved(tmp_path / batch / "q.csv", f"video,question,answer\n11.mp4,{row}\n")
        import_file("table", file, study, videos=videos)
        file.unlink()
    assert len(study.imported(QUESTIONS)) == 2


def test_a_row_that_gains_options_leaves_the_open_questions(study, videos):
    table = saved(videos / "q.csv", "video,question,answer\n11.mp4,A?,x\n")
    import_file("table", table, study)
    summary = import_file(
        "table", saved(table, "video,question,answer,a,b\n11.mp4,A?,B,x,y"), study
    )
    assert (study.imported(QUESTIONS), summary.counts["choice_questions"]) == ([], 1)
    assert study.imported(CHOICE_QUESTIONS)[0].answers == ("y",)


def test_an_import_that_is_cut_short_is_named_and_can_be_made_again(study, videos, capsys):
    for name in "ab":
        table = saved(videos / f"{name}.csv", f"video,question,answer\n11.mp4,{name}?,{name}\n")
        import_file("table", table, study)
    (file,) = study.imports.glob("*/b-*.parquet")
    file.write_bytes(file.read_bytes()[:-9])
    assert [row.question for row in study.imported(QUESTIONS)] == ["a?"]
    assert f"{file.name} is damaged" in capsys.readouterr().err
    import_file("table", table, study)
    assert len(study.imported(QUESTIONS)) == 2


def test_an_end_just_past_the_picture_is_clamped(study, videos):
    rows = "video,question,answer,start,end\n11.mp4,A?,a,1,3.2\n11.mp4,B?,b,1,32\n"
    (problem,) = import_file("table", saved(videos / "q.csv", rows), study).problems
    assert "32 s lies outside" in problem.message
    assert [row.end for row in study.imported(QUESTIONS)] == [3.0]


def test_still_images_take_questions_and_transcriptions_with_no_time(study, videos):
    Image.new("RGB", (64, 48), "red").save(videos / "sign.png")
    Image.new("RGB", (64, 48), "blue").save(videos / "11.jpg")
    rows = "image,question,answer\nsign,A?,a\n11,B?,b\n"
    import_file("table", saved(videos / "q.csv", rows), study, videos=videos)
    sources = {name: video.source for name, video in study.usable_videos().items()}
    assert [sources[row.video_id][-3:] for row in study.imported(QUESTIONS)] == ["png", "mp4"]
    assert [row.time for row in study.imported(QUESTIONS)] == [0, None]
    texts = saved(videos / "t.csv", "File name,Text,Tags\nsign.png,STOP,Red\n11.mp4,x,\n")
    (problem,) = import_file("transcriptions", texts, study).problems
    assert "Give the frame's time" in problem.message
    assert [(row.time, row.tags) for row in study.imported(FRAME_REFERENCES)] == [(0, ("red",))]


def test_the_split_for_adaptation_is_not_tested_on(study, videos, tmp_path):
    extra = saved(tmp_path / "f.json", PUBLIC["m4-vitevqa"] | {"dataset_type": "t2extra"})
    import_file("m4-vitevqa", extra, study, videos=videos)
    assert [video.split for video in study.usable_videos().values()] == ["train"]


def test_a_long_reference_gets_room_to_be_answered_and_a_short_one_keeps_its_request(tmp_path):
    study, reference = StudyFolder.create(tmp_path / "study"), "the quick brown fox " * 18
    write_clip(tmp_path / "a.mp4")
    (tmp_path / "q.csv").write_text(f"video,question,answer\na.mp4,A?,{reference}\na.mp4,B?,B12\n")
    (tmp_path / "t.csv").write_text(f"video,time,reference\na.mp4,1,{reference * 6}\n")
    import_file("table", tmp_path / "q.csv", study)
    import_file("transcriptions", tmp_path / "t.csv", study)
    planned = (
        plan_trials(settled(study), TASKS[task], "general") for task in ("needle", "frame_ocr")
    )
    assert [[t.request.max_tokens for t in trials] for trials in planned] == [[256, 32], [2048]]
