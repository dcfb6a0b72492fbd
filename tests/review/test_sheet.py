import csv
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.review.decisions import LogReader
from reeltext.review.double import set_double_share
from reeltext.review.sheet import export_sheet, import_sheet
from reeltext.study.tables import DYNAMICS_REFERENCES, FRAME_REFERENCES, QUESTIONS
from tests.support.reviewing import FRAME, GATE, SCORE, decide, entries_of, rebuild, small_study


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path)


def as_a_spreadsheet_saves(cell):
    cell = cell.removeprefix("'")
    with suppress(ValueError):
        return f"{float(cell):g}"
    return "#NAME?" if cell.startswith("=") else cell


def worked_on(study, *edits, table=QUESTIONS, delimiter=","):
    """Export, lay each edit over a row or below the last, and save as a spreadsheet would."""
    path = study.root / "sheet.csv"
    export_sheet(study, path, table)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    rows += [{}] * (len(edits) - len(rows))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        for row, edit in zip(rows, [*edits, *[{}] * len(rows)], strict=False):
            writer.writerow({name: as_a_spreadsheet_saves(c) for name, c in (row | edit).items()})
    return path


@pytest.mark.parametrize("delimiter", ",;")
def test_every_decision_makes_the_round_trip_once(study, delimiter):
    path = worked_on(
        study,
        {"decision": "reject"},
        {"decision": "Edit ", "answers": '["B12", "b-12"]', "time": "0:35"},
        {"decision": "accept"},
        {"decision": "add", "video_id": "port", "question": "Who?", "answers": "Agent"},
        delimiter=delimiter,
    )
    assert import_sheet(study, path, "Bo") == {"reject": 1, "edit": 1, "accept": 1, "add": 1}
    assert [(row.answers, row.start, row.review) for row in rebuild(study).values()] == [
        (("B12", "b-12"), 30, "edited"),
        (("007",), 10, "accepted"),
        (("Agent",), None, "added"),
    ]
    assert import_sheet(study, path, "Bo") == {}


@pytest.mark.slow
@settings(max_examples=10)
@given(st.text("017e=+-'\"[], \nA", min_size=1, max_size=6).filter(str.strip))
@example("007")
@example("1e5")
@example("=1+1")
@example("NA")
@example('["a"]')
def test_no_untouched_text_becomes_an_edit(tmp_path_factory, text):
    study = small_study(tmp_path_factory.mktemp("s"), [replace(GATE, answers=(text,), time=1 / 3)])
    rebuild(study, [replace(FRAME, reference=text)], FRAME_REFERENCES)
    for table in (QUESTIONS, FRAME_REFERENCES):
        path = worked_on(study, {"decision": "edit"}, table=table)
        assert import_sheet(study, path, "Bo") == {"accept": 1}
        path.unlink()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"decision": "edit", "answers": "008"}, "may have rewritten '8'"),
        ({"decision": "edit", "answers": "5-Mar"}, "may have rewritten"),
        ({"decision": "edit", "question": "=A1"}, "may have rewritten"),
        ({"decision": "accept", "answers": "Bond"}, "accepts the item but changes answers"),
        ({"answers": "Bond"}, "changes answers with no decision"),
        ({"decision": "maybe"}, "no decision"),
        ({"decision": "edit", "time": "420"}, "past the video's end"),
        ({"decision": "reject", "key": ""}, "no key"),
        ({"decision": "reject", "key": "k0-0"}, "no longer in the study"),
        ({"decision": "add", "video_id": "moon"}, "No video is named"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_applied(study, edit, cause):
    path = worked_on(study, {"decision": "reject"}, {}, edit)
    with pytest.raises(ReeltextError, match=f"Line 4: .*{cause}"):
        import_sheet(study, path, "Bo")
    assert LogReader(study).read_new() == []


def test_an_old_sheet_does_not_overwrite_ones_own_newer_decision(study):
    path = worked_on(study, {"decision": "accept"})
    decide(study, "keep", "dock", answers=["Bay"])
    with pytest.raises(ReeltextError, match="Line 2: Ada has decided otherwise"):
        import_sheet(study, path, "Ada")


def test_a_sheet_that_disagrees_with_another_reviewer_is_kept_and_can_be_resolved(study):
    path = worked_on(study, *[{"decision": "accept"}] * 3)
    decide(study, "keep", "dock", answers=["Bay"])
    decide(study, "keep", "gate")
    assert import_sheet(study, path, "Bo") == {"accept": 3}
    assert import_sheet(study, path, "Bo") == {}
    states = [entries_of(study)[name].state for name in ("dock", "gate", "agent")]
    assert states == ["conflict", "accepted", "accepted"]
    path.unlink()
    assert import_sheet(study, worked_on(study, {"decision": "accept"}), "Cy") == {"accept": 1}
    assert rebuild(study)["dock"].answers == ("B120",)


def test_a_sheet_hides_the_first_verdict_on_an_item_for_two_reviewers(study):
    set_double_share(study, 1)
    decide(study, "keep", "dock", answers=["Bay"])
    path = worked_on(study, {"decision": "reject"})
    assert not {"Bay", "edited"} & set(path.read_text().split(","))
    import_sheet(study, path, "Bo")
    assert [verdict.reviewer for verdict in entries_of(study)["dock"].conflict] == ["Ada", "Bo"]


def test_a_key_does_not_depend_on_a_field_that_older_sheets_lack(study):
    shown = [GATE.question, GATE.answers, GATE.time, GATE.start, None]
    assert entries_of(study)["gate"].version == content_key(shown, "unreviewed")[:8]


def test_dynamics_make_the_round_trip(study):
    edit = {"decision": "edit", "values": '["1", "02", "3"]', "times": "[0, 10, 15.5]"}
    edit["reference"] = "It counts 1, 02 and 3."
    import_sheet(study, worked_on(study, edit, table=DYNAMICS_REFERENCES), "Bo")
    item = entries_of(study)[SCORE.id].item
    assert (item.values, item.times) == (("1", "02", "3"), (0, 10, 15.5))


def test_an_export_never_overwrites_a_sheet(study):
    with pytest.raises(ReeltextError, match="may hold decisions"):
        export_sheet(study, worked_on(study))


def test_a_row_of_totals_decides_nothing(study):
    path = worked_on(study, {"decision": "accept"})
    path.write_text(path.read_text(encoding="utf-8") + "Total,,,12\n", encoding="utf-8")
    assert import_sheet(study, path, "ann") == {"accept": 1}
