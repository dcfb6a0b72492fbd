import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from reeltext.errors import ReeltextError
from reeltext.review.claims import LAPSE_SECONDS, Claims
from reeltext.review.decisions import LogReader, log_of
from reeltext.review.session import Outdated, ReviewSession
from reeltext.study.tables import DYNAMICS_REFERENCES, FRAME_REFERENCES, TEXT_SPANS
from tests.support.reviewing import (
    AGENT,
    BOX,
    DOCK,
    FRAME,
    GATE,
    SCORE,
    VIDEO,
    decide,
    entries_of,
    line,
    question,
    rebuild,
    small_study,
)

REWORDED = replace(GATE, id="gate-2", question="What follows the word “Gate”?")


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path)


def test_a_rebuild_applies_each_kind_of_decision(study):
    decide(study, "keep", "gate")
    decide(study, "keep", "agent", reviewer="Bo", answers=["007", "Bond"])
    decide(study, "reject", "dock")
    added = decide(study, "add", "gate", question="Where to?", answers=["B12"], time="0:33")
    rows = rebuild(study)
    assert [(row.id, row.review, row.reviewer) for row in rows.values()] == [
        ("gate", "accepted", "Ada"),
        ("agent", "edited", "Bo"),
        (added.item_id, "added", "Ada"),
    ]
    assert rows["agent"].answers == ("007", "Bond")
    assert (rows[added.item_id].start, rows[added.item_id].box) == (30, BOX)


@pytest.mark.parametrize("rebuilt", [[], [replace(GATE, answers=("812",))], [REWORDED]])
def test_a_reviewed_question_stays_alone_whatever_the_rebuild_makes_of_it(study, rebuilt):
    decide(study, "keep", "gate")
    assert rebuild(study, rebuilt) == {"gate": replace(GATE, review="accepted", reviewer="Ada")}


def test_a_corrected_question_replaces_a_copy_of_its_mistake(study):
    decide(study, "keep", "gate", answers=["Pier nine"])
    assert list(rebuild(study, [REWORDED])) == ["gate"]


def test_the_same_answer_elsewhere_or_beside_the_original_is_no_copy(study):
    decide(study, "keep", "gate")
    later = question("later", "Where to?", "B12", 30)
    assert set(rebuild(study, [later])) == {"gate", "later"}
    assert set(rebuild(study, [GATE, REWORDED])) == {"gate", "gate-2"}


def test_a_rejection_holds_for_the_same_words_but_not_for_better_ones(study):
    decide(study, "reject", "gate")
    assert rebuild(study, [replace(GATE, id="again", time=3.0)]) == {}
    assert list(rebuild(study, [REWORDED])) == ["gate-2"]


@pytest.mark.parametrize(
    ("table", "item"), [(DYNAMICS_REFERENCES, SCORE), (FRAME_REFERENCES, FRAME)]
)
def test_reviewed_references_replace_their_copies_too(study, table, item):
    decide(study, "keep", item.id, reference="It is 1, then 2")
    [row] = rebuild(study, [replace(item, id="again")], table).values()
    assert (row.id, row.reference) == (item.id, "It is 1, then 2")


def test_decisions_follow_a_renamed_file_and_not_a_replaced_one(study):
    decide(study, "keep", "gate")
    renamed = rebuild(study, [GATE], video=replace(VIDEO, video_id="harbour"))["gate"]
    assert (renamed.video_id, renamed.review) == ("harbour", "accepted")
    assert rebuild(study, [GATE], video=replace(VIDEO, key="other bytes")) == {"gate": GATE}


def test_undo_steps_back_through_decisions_that_a_rebuild_has_applied(study):
    decide(study, "keep", "gate", answers=["C3"])
    decide(study, "reject", "gate")
    added = decide(study, "add", "dock", question="Who?", answers=["Agent"])
    rebuild(study)
    decide(study, "undo")
    assert added.item_id not in entries_of(study)
    decide(study, "undo")
    assert entries_of(study)["gate"].item.answers == ("C3",)
    rebuild(study)
    decide(study, "undo")
    assert entries_of(study)["gate"].item == GATE
    assert rebuild(study) == {"gate": GATE, "agent": AGENT, "dock": DOCK}


def test_an_undone_item_goes_once_a_rebuild_drops_it(study):
    decide(study, "reject", "gate")
    decide(study, "undo")
    rebuild(study, [AGENT])
    assert "gate" not in entries_of(study)


def test_undo_takes_back_ones_latest_decision_and_leaves_a_later_one_alone(study):
    decide(study, "keep", "agent")
    decide(study, "keep", "gate", answers=["C3"])
    decide(study, "reject", "gate", reviewer="Bo")
    assert decide(study, "undo").item_id == "gate"
    assert [entries_of(study)[name].state for name in ("agent", "gate")] == ["accepted", "rejected"]
    decide(study, "undo", reviewer="Bo")
    assert entries_of(study)["gate"].item == GATE
    with pytest.raises(ReeltextError, match="nothing to undo"):
        decide(study, "undo", reviewer="Bo")


def test_tags_alone_are_no_correction(study):
    assert decide(study, "keep", "gate", tags=["Night; small text"]).action == "accept"
    row = rebuild(study)["gate"]
    assert (row.tags, row.review) == (("night", "small text"), "accepted")


@pytest.mark.parametrize(
    ("twin", "answers", "followed"),
    [
        ('When does "Gate B12" show?', ["B21"], 'When does "Gate B21" show?'),
        ('When does "B12", by "B12 East", show?', ["B21"], 'When does "B21", by "B12 East", show?'),
        ("「B12」はいつ表示されますか", ["B21"], "「B21」はいつ表示されますか"),
        ('When does "Gate B12" show?', ["Gate B12"], None),
        ('When does "B12" show?', ["b-12", "B12"], None),
        ('When does "B120" show?', ["B21"], None),
    ],
)
def test_the_grounding_twin_follows_a_corrected_answer(study, twin, answers, followed):
    asked = replace(GATE, grounding_question=twin)
    rebuild(study, [asked])
    decide(study, "keep", "gate", answers=answers)
    assert rebuild(study, [asked])["gate"].grounding_question == (followed or twin)


SCENE = "a man in a red coat on a quay"


@pytest.mark.parametrize(
    ("old", "new"),
    [("red coat", "long blue coat"), ('"Gate"', '"Gates"'), ("quay", "quay at night")],
)
def test_the_twin_and_the_scene_follow_a_corrected_question(study, old, new):
    asked = replace(
        GATE,
        question=f'Find this scene: {SCENE}. What follows "Gate"?',
        grounding_question=f'When does "B12", beside "Gate", show? Find this scene: {SCENE}.',
        scene=SCENE,
    )
    rebuild(study, [asked])
    decide(study, "keep", "gate", question=asked.question.replace(old, new))
    row = rebuild(study, [asked])["gate"]
    assert row.grounding_question == asked.grounding_question.replace(old, new)
    assert row.scene == SCENE.replace(old, new)


def test_a_rewording_that_the_twin_cannot_follow_is_refused_until_it_is_corrected_too(study):
    asked = replace(
        GATE, question=f"By {SCENE}, which gate?", grounding_question=f"When is {SCENE}?"
    )
    rebuild(study, [asked])
    with pytest.raises(ReeltextError, match="old words"):
        decide(study, "keep", "gate", question="Name the first sign.")
    decide(study, "keep", "gate", question="Name the first sign.", grounding_question="")
    assert rebuild(study, [asked])["gate"].grounding_question is None


@pytest.mark.parametrize(
    ("answer", "evidence"),
    [
        ("Agent 007", (12, 10, 20, BOX)),
        ("Exit", (2, 1, 5, (0, 0, 60, 20))),
        ("Gate B12", (2, 0, 10, BOX)),
        ("B17", (2, 0, 10, BOX)),
        ("Harbour", (2, None, None, None)),
    ],
)
def test_an_answer_that_is_corrected_to_another_text_is_looked_up_again(study, answer, evidence):
    lines = [*study.read(TEXT_SPANS), line("Exit", 1, 5, (0, 0, 60, 20))]
    study.write(TEXT_SPANS, lines, domain="travel")
    decide(study, "keep", "gate", answers=[answer])
    row = rebuild(study)["gate"]
    assert (row.time, row.start, row.end, row.box) == evidence


def test_new_dynamics_must_agree_with_their_reference(study):
    fields = {"question": "How?", "values": ["4", "5"], "times": [0, 5], "start": 0, "end": 9}
    with pytest.raises(ReeltextError, match="does not give just 4, 5"):
        decide(study, "add", "score", reference="4, then 6", **fields)
    assert decide(study, "add", "score", reference="4, then 5", **fields).action == "add"


def test_the_reference_follows_corrected_values(study):
    decide(study, "keep", "score", values=["2", "13"])
    assert entries_of(study)["score"].item.reference == "2, then 13"


def test_a_log_cut_anywhere_keeps_its_whole_decisions_and_is_named(study):
    session = ReviewSession(study, "Ada")
    with session.open():
        session.save([session.reject(entry) for entry in session.entries.by_handle.values()])
    log = log_of(study, "Ada")
    whole = log.read_bytes()
    for size in [*range(2, len(whole), 97), len(whole) - 2, len(whole) - 1]:
        log.write_bytes(whole[:size])
        reader = LogReader(study)
        assert len(reader.read_new()) == whole[:size].count(b'"undoes": null}')
        assert log.name in reader.damage[log]


def test_a_hold_on_items_keeps_others_off_them_until_it_lapses(study, monkeypatch):
    ada, bo, cy = (Claims(study, name) for name in ("Ada", "Bo", "Cy"))
    assert ada.renew("abc") == {}
    assert bo.renew("abc") == {"a": "Ada", "b": "Ada"}
    assert ada.renew("abc") == {"c": "Bo"}
    later = time.time() + LAPSE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert cy.renew("abc") == {}


def test_of_reviewers_who_saw_the_same_item_only_one_decides(study):
    seen = entries_of(study)["gate"]

    def reject(name):
        session = ReviewSession(study, name)
        with session.open():
            session.save([session.reject(session.find(seen.handle, seen.version))])

    with ThreadPoolExecutor(4) as pool:
        failures = [job.exception() for job in [pool.submit(reject, name) for name in "ABCD"]]
    assert sum(isinstance(failure, Outdated) for failure in failures) == 3
    assert len(LogReader(study).read_new()) == 1


def test_a_torn_line_loses_no_other_decision_and_a_copied_log_adds_none(study):
    decide(study, "reject", "gate")
    with log_of(study, "Ada").open("a") as log:
        log.write('\n[{"id": "torn')
    decide(study, "reject", "dock")
    shutil.copy(log_of(study, "Ada"), study.reviews / "copy.jsonl")
    assert [decision.item_id for decision in LogReader(study).read_new()] == ["gate", "dock"]


def test_any_name_gets_a_file_of_its_own_in_the_folder(study):
    logs = {log_of(study, name) for name in ("Ada", "ada", "../Ada", "李", "王")}
    assert (len(logs), {log.parent for log in logs}) == (5, {study.reviews})


@pytest.mark.parametrize(
    ("time", "evidence"), [("5", (0, 10, BOX)), ("35", (30, 40, BOX)), ("25", (None, None, None))]
)
def test_a_new_time_brings_its_own_grounding_target(study, time, evidence):
    decide(study, "keep", "gate", time=time)
    row = rebuild(study)["gate"]
    assert (row.start, row.end, row.box) == evidence


@pytest.mark.parametrize(
    ("item", "fields", "cause"),
    [
        ("gate", {"answers": [" "]}, "Answers is empty"),
        ("gate", {"time": "7:00"}, "past the video's end"),
        ("gate", {"time": "soon"}, "not a time"),
        ("gate", {"start": "9"}, "first appears after"),
        ("gate", {"question": "x" * 20_001}, "20,000"),
        ("score", {"values": ["1", "2", "3"]}, "3 values and 2 times"),
        ("score", {"values": ["1"], "times": ["0"]}, "still gives the old values"),
        ("score", {"reference": "1, then 3"}, "Correct the values too"),
        ("score", {"values": ["1", "3"], "reference": "1, then 4"}, "does not give just 1, 3"),
        ("gate", {"answers": ["B120"]}, "OCR reads 'B120' at 22 s"),
        ("gate", {"second_time": "1:05"}, "past the video's end"),
        ("score", {"times": ["10", "0"]}, "out of order"),
    ],
)
def test_a_bad_edit_is_named_and_not_recorded(study, item, fields, cause):
    with pytest.raises(ReeltextError, match=cause):
        decide(study, "keep", item, **fields)
    assert LogReader(study).read_new() == []
