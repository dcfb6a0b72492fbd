"""Double review, conflicts and agreement."""

import json
import shutil
from dataclasses import replace

import pytest

from reeltext import Study
from reeltext.errors import ReeltextError
from reeltext.review.agreement import agreements
from reeltext.review.decisions import log_of
from reeltext.review.double import draw_double, set_double_share
from reeltext.review.session import ReviewSession
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS, VIDEOS
from tests.support.reviewing import GATE, VIDEO, decide, entries_of, rebuild, small_study


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path / "study")


def seen_by(study, reviewer, item="gate"):
    session, handle = ReviewSession(study, reviewer), entries_of(study)[item].handle
    with session.open():
        return session.find(handle)


def in_two_copies(study, ada, bo):
    """Ada and then Bo decide in copies of the study, and their logs are merged."""
    copy = StudyFolder(shutil.copytree(study.root, study.root.with_name("copy")))
    decide(study, ada[0], "gate", **ada[1])
    decide(copy, bo[0], "gate", reviewer="Bo", **bo[1])
    shutil.copy(log_of(copy, "Bo"), study.reviews)


def as_older_logs(study):
    for log in study.reviews.glob("*.jsonl"):
        lines = [json.loads(line) for line in log.read_text().split("\n") if line]
        older = ([{k: v for k, v in one.items() if k != "saw"} for one in line] for line in lines)
        log.write_text("\n".join(map(json.dumps, older)))


ACCEPT, REJECT, EDIT = ("keep", {}), ("reject", {}), ("keep", {"question": "Which one?"})


def test_the_share_is_exact_seeded_and_grows_without_reshuffling(study):
    rebuild(study, [replace(GATE, id=f"q{n}") for n in range(50)])
    entries = [entry for entry in entries_of(study).values() if entry.form is QUESTIONS]
    fifth = draw_double(entries, 0.2, seed=0)
    assert len(fifth) == 10
    assert fifth == draw_double(entries[::-1], 0.2, seed=0) != draw_double(entries, 0.2, seed=1)
    assert fifth < draw_double(entries, 0.5, seed=0)
    with pytest.raises(ReeltextError, match="from 0 to 1"):
        set_double_share(study, 20)


def test_the_second_reviewer_is_blind_even_after_a_rebuild_and_a_third_is_not_asked(study):
    set_double_share(study, 1)
    decide(study, "keep", "gate", question="Which one?")
    rebuild(study)
    assert (seen_by(study, "Bo").item, seen_by(study, "Ada").state) == (GATE, "edited")
    decide(study, "keep", "gate", reviewer="Bo", question="Which one?", tags="night")
    assert seen_by(study, "Cy").state == "edited"


@pytest.mark.parametrize(("ada", "bo"), [(ACCEPT, REJECT), (REJECT, ACCEPT), (EDIT, ACCEPT)])
def test_merged_logs_that_disagree_keep_both_verdicts_and_neither_is_scored(study, ada, bo, capsys):
    in_two_copies(study, ada, bo)
    entry = entries_of(study)["gate"]
    assert (entry.state, entry.reviewer, entry.item) == ("conflict", "Ada and Bo", GATE)
    assert "gate" not in rebuild(study)
    assert "disagree on 1 of the questions" in capsys.readouterr().err
    decide(study, "keep", "gate", reviewer="Cy", answers=["Gate B12"])
    assert rebuild(study)["gate"].answers == ("Gate B12",)
    decide(study, "undo", reviewer="Cy")
    assert entries_of(study)["gate"].state == "conflict"


def test_verdicts_that_agree_keep_both_reviewers_tags(study):
    in_two_copies(study, ("keep", {"tags": "night"}), ("keep", {"tags": "blurred"}))
    assert rebuild(study)["gate"].tags == ("night", "blurred")


def test_in_older_logs_the_latest_decision_still_holds_and_the_conflict_is_shown(study):
    in_two_copies(study, ACCEPT, EDIT)
    as_older_logs(study)
    assert rebuild(study)["gate"].question == "Which one?"
    assert entries_of(study)["gate"].state == "conflict"


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize(("ada", "bo"), [(ACCEPT, REJECT), (REJECT, ACCEPT), (ACCEPT, EDIT)])
def test_overruling_a_decision_that_was_in_view_is_no_conflict(study, ada, bo, is_older):
    decide(study, ada[0], "gate", **ada[1])
    decide(study, bo[0], "gate", reviewer="Bo", **bo[1])
    if is_older:
        as_older_logs(study)
    assert entries_of(study)["gate"].reviewer == "Bo"
    assert agreements(study) == []


def test_agreement_counts_blind_verdicts_and_outlasts_the_resolution(study):
    videos = [replace(VIDEO, video_id=f"v{n}", key=f"key{n}") for n in range(5)]
    study.write(VIDEOS, videos, domain="travel")
    asked = [replace(GATE, id=f"q{n}", video_id=f"v{n % 5}") for n in range(10)]
    study.write(QUESTIONS, asked, domain="travel")
    set_double_share(study, 1)
    for n, pair in enumerate(["kk"] * 6 + ["rr", "rr", "kr", "rk"]):
        for reviewer, letter in zip(("Ada", "Bo"), pair, strict=True):
            decide(study, {"k": "keep", "r": "reject"}[letter], f"q{n}", reviewer=reviewer)
    decide(study, "reject", "q8")
    [row] = Study(study.root).agreement().to_dicts()
    assert (row["items"], row["agreed"], row["conflicts"]) == (10, 8, 1)
    assert 0.1 < row["ci_low"] < row["share"] == 0.8 < row["ci_high"] < 1
    # 14 of the 20 verdicts accept, so chance agreement is 0.7² + 0.3².
    assert row["kappa"] == pytest.approx((0.8 - 0.58) / (1 - 0.58))
    assert "8 of 10 (80%; 95% interval" in agreements(study)[0].sentence
