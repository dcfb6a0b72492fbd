from dataclasses import replace

import dagster as dg
import polars as pl
import pytest

from reeltext.asking.ledger import dollars_spent
from reeltext.errors import ReeltextError
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.models.protocol import Answer, Usage
from reeltext.review.decisions import Decision, record
from reeltext.study.folder import StudyFolder
from reeltext.study.records import FrameReference
from reeltext.study.tables import DYNAMICS_REFERENCES, FRAME_REFERENCES, QUESTIONS, VIDEOS
from reeltext.tasks.catalog import TASKS
from reeltext.workflows.definitions import definitions
from reeltext.workflows.home import open_instance
from reeltext.workflows.together import Evaluation
from tests.support.scripted import Scripted
from tests.support.studies import oracle, overall, reeltext, render

NEEDLE = ("evaluate", "--task", "needle")


def set_top_level(study, line):
    study.settings_file.write_text(f"{line}\n{study.settings_file.read_text()}")


def test_the_definitions_load():
    dg.Definitions.validate_loadable(definitions)


@pytest.mark.slow
def test_all_four_tasks_reach_the_leaderboard_and_dagsters_records(built, cast):
    cast.add(built, "oracle", oracle(built))
    cast.add(built, "mute", Scripted(lambda *_: Answer("refused")))
    rows = reeltext(built, "evaluate", "--json")
    assert {row["task"] for row in rows} == {"needle", "grounding", "dynamics", "frame_ocr"}
    for metric in ("anls", "hit_5", "event_f1"):
        best, worst = (overall(built, metric)[name] for name in ("oracle", "mute"))
        assert (best.value, worst.value, worst.refusal_rate) == (1, 0, 1)
        assert best.chance is not None
    assert overall(built)["oracle"].ci_low < 1
    assert {row["subdomain"] for row in rows if row["task"] == "dynamics"} == {None, "tennis"}
    plain = pl.read_parquet(built.tables / "needle_scores")
    assert set(plain["model"]) == {"oracle", "mute", "random", "ocr-lookup", "perfect-reader"}
    done = open_instance(built).get_materialized_partitions(dg.AssetKey("needle_scores"))
    assert done == {f"{d}|{m}" for d in ("sports", "talks") for m in ("oracle", "mute")}


@pytest.mark.slow
def test_a_rerun_asks_nothing_and_a_new_video_asks_only_its_own(built, cast):
    model = cast.add(built, "m")
    reeltext(built, *NEEDLE)
    model.groups.clear()
    render(built.root / "videos" / "talks" / "new.mp4", 9)
    reeltext(built, "run", built.root / "videos", "--task", "needle")
    (new,) = (video for video in built.usable_videos().values() if "new" in video.video_id)
    assert [group.prefix.video.key for group in model.groups] == [new.key]


@pytest.mark.slow
def test_errors_are_a_gap_until_the_next_run_fills_it(built, cast):
    answer = oracle(built).script
    cast.add(built, "m", Scripted(lambda q, t: Answer("error") if "under" in q else answer(q, t)))
    reeltext(built, *NEEDLE)
    assert overall(built)["m"].value == 1
    assert 0 < overall(built)["m"].coverage < 1
    assert reeltext(built, "status", "--json")["models"][0]["error"] > 0
    cast.add(built, "m", oracle(built))
    reeltext(built, *NEEDLE)
    assert overall(built)["m"].coverage == 1


@pytest.mark.slow
def test_a_model_that_must_stop_does_not_stop_the_others(built, cast):
    def bad_key(*_):
        raise ReeltextError("the key is wrong")

    cast.add(built, "a", Scripted(bad_key))
    cast.add(built, "b")
    with pytest.raises(ReeltextError, match="a stopped: the key is wrong"):
        reeltext(built, *NEEDLE)
    assert set(overall(built)) == {"b"}


@pytest.mark.slow
def test_editing_an_answer_rescores_without_asking_and_a_removed_model_leaves(built, cast):
    model = cast.add(built, "m", oracle(built))
    cast.add(built, "gone")
    reeltext(built, *NEEDLE)
    asked, question = len(model.asked), built.read(QUESTIONS)[0]
    before = QUESTIONS.adapter.dump_python(question, mode="json")
    edit = Decision(
        reviewer="Ada",
        table="questions",
        video_key=built.usable_videos()[question.video_id].key,
        item_id=question.id,
        action="edit",
        before=before,
        after=before | {"answers": ["0000000000"], "review": "edited"},
    )
    record(built, [edit])
    (built.models / "gone.toml").unlink()
    reeltext(built, "report")
    (row,) = overall(built).values()
    assert row.value == pytest.approx(1 - 1 / row.n)
    assert (row.n_reviewed, row.coverage, len(model.asked)) == (1, 1, asked)


@pytest.mark.slow
def test_evaluating_one_model_brings_the_others_scores_up_to_date(built, cast):
    for name in "ab":
        cast.add(built, name, oracle(built))
    reeltext(built, *NEEDLE, "--domain", "talks")
    changed = [replace(row, answers=("0000000",)) for row in built.read(QUESTIONS, domain="talks")]
    built.write(QUESTIONS, changed, domain="talks")
    reeltext(built, *NEEDLE, "--domain", "talks", "--model", "a")
    assert (overall(built)["a"].value, overall(built)["b"].value) == (0, 0)


@pytest.mark.slow
def test_a_judge_that_goes_down_leaves_the_rest_unscored_and_resumes(built, cast):
    set_top_level(built, 'judge = "judge"')
    cast.add(built, "m", oracle(built))
    replies = iter(['{"score": 8}'])
    cast.add(built, "judge", Scripted(lambda *_: next(replies, Answer("error"))), "tasks = []")
    reeltext(built, "evaluate", "--task", "dynamics", "--model", "m")
    row = overall(built, "judge_score")["m"]
    assert (row.value, row.n, row.coverage, row.judge) == (8, 1, 0.5, "judge")
    judge = cast.add(built, "judge", Scripted(lambda *_: '{"score": 4}'), "tasks = []")
    reeltext(built, "report")
    assert (overall(built, "judge_score")["m"].value, len(judge.asked)) == (6, 1)


def test_a_dry_run_counts_and_asks_nothing(built, cast):
    model = cast.add(built, "m", Scripted(usd=0.5, worst_usd=1))
    (row,) = reeltext(built, *NEEDLE, "--dry-run", "--json")
    assert row["requests"] == row["usd"] == len(built.read(QUESTIONS))
    assert not model.asked


@pytest.mark.slow
def test_a_sample_is_the_same_for_every_model_and_spans_the_domains(built, cast):
    first, second = cast.add(built, "a"), cast.add(built, "b")
    reeltext(built, *NEEDLE, "--sample", 5)
    assert first.asked == second.asked
    assert len(first.asked) == overall(built)["a"].n == 5
    untagged = (row for row in built.read(LEADERBOARD) if row.tag is None)
    assert {row.domain for row in untagged} == {"all", "sports", "talks"}


@pytest.mark.slow
def test_a_budget_buys_the_same_items_for_every_model(built, cast):
    cheap = cast.add(built, "cheap", Scripted(usd=1, worst_usd=1.5))
    dear = cast.add(built, "dear", Scripted(usd=3, worst_usd=4.5))
    reeltext(built, *NEEDLE, "--budget", 20)
    assert cheap.asked == dear.asked
    assert (len(cheap.asked), dollars_spent(built.paid)) == (4, 16)


@pytest.mark.slow
def test_a_stopped_sample_leaves_the_models_on_the_same_items(built, cast):
    def stops_late(text, _times):
        if len(second.asked) == 17:
            raise KeyboardInterrupt
        return text

    cast.add(built, "a")
    second = cast.add(built, "b", Scripted(stops_late))
    with pytest.raises(KeyboardInterrupt):
        Evaluation(built, ["a", "b"], [TASKS["needle"]], ["sports", "talks"]).run(sample=100)
    assert [row.n for row in overall(built).values()] == [16, 16]


@pytest.mark.slow
def test_a_prompt_variant_is_its_own_row_and_unequal_frames_are_flagged(built, cast):
    cast.add(built, "plain")
    terse = cast.add(built, "terse", more='max_frames = 2\nprompts.needle = "Briefly: {question}"')
    reeltext(built, *NEEDLE)
    assert all(text.startswith("Briefly: ") for text in terse.asked)
    assert "fewer frames than others" in overall(built)["terse"].notes
    assert not overall(built)["plain"].notes


@pytest.mark.slow
def test_a_model_is_not_ranked_on_its_own_unreviewed_drafts(built, cast):
    cast.add(built, "author")
    cast.add(built, "other")
    video_id = next(iter(built.usable_videos(domain="talks")))
    common = {"video_id": video_id, "generator": "draft", "made_by": ("author",), "reference": "x"}
    drafts = [
        FrameReference(id="a", time=0, **common),
        FrameReference(id="b", time=5, review="accepted", **common),
    ]
    built.write(FRAME_REFERENCES, drafts, domain="talks")
    reeltext(built, "evaluate", "--task", "frame_ocr", "--domain", "talks")
    rows = overall(built, "cer")
    assert (rows["author"].n, rows["other"].n, rows["other"].n_model_labelled) == (1, 2, 1)
    assert "helped to build these items" in rows["author"].notes


def test_only_the_test_split_is_asked(built, cast):
    set_top_level(built, "splits.train = 1.0")
    model = cast.add(built, "m")
    reeltext(built, "build")
    assert StudyFolder(built.root).read(QUESTIONS)
    assert reeltext(built, *NEEDLE, "--json") == []
    assert not model.asked


def test_a_bad_video_fails_its_asset_check_and_the_rest_go_on(built):
    (built.root / "videos" / "talks" / "empty.mp4").touch()
    reeltext(built, "add", built.root / "videos")
    reeltext(built, "build", "--domain", "talks")
    key = dg.AssetCheckKey(dg.AssetKey("videos"), "all_readable")
    assert not open_instance(built).get_latest_asset_check_evaluation_record(key).evaluation.passed
    assert len(built.usable_videos(domain="talks")) == 2


def test_an_error_that_was_billed_stays_in_the_ledger_and_is_asked_again(built, cast):
    billed = Answer("error", usage=Usage(10, 1, 0.5))
    model = cast.add(built, "m", Scripted(lambda *_: billed, usd=1), 'tasks = ["dynamics"]')
    for _ in range(2):
        reeltext(built, "evaluate")
    assert (
        dollars_spent(built.paid) == 0.5 * len(model.asked) == len(built.read(DYNAMICS_REFERENCES))
    )


def test_the_judge_is_not_paid_for_models_that_were_not_named(built, cast):
    cast.add(built, "earlier", more='tasks = ["dynamics"]')
    reeltext(built, "evaluate")
    set_top_level(built, 'judge = "judge"')
    judge = cast.add(built, "judge", Scripted(lambda *_: '{"score": 4}', usd=1), "tasks = []")
    cast.add(built, "m", more='tasks = ["grounding"]')
    reeltext(built, "evaluate", "--model", "m")
    assert not judge.asked
    reeltext(built, "report")
    assert overall(built, "judge_score")["earlier"].value == 4


def test_a_damaged_table_is_named_and_rebuilt_once_deleted(built):
    before = built.read(QUESTIONS)
    (file := built.table_file(VIDEOS, domain="talks")).write_bytes(b"PAR1")
    with pytest.raises(ReeltextError, match=r"is damaged\. Delete it"):
        reeltext(built, "build")
    file.unlink()
    reeltext(built, "build")
    assert built.read(QUESTIONS) == before
