import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.study.sheets import read_rows
from reeltext.study.user_tables.workbooks import as_shown


def saved(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (12.0, "General", "12"),
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "General", "4006381333931"),
        (7, "000", "007"),
        (3.5, "0.00", "3.50"),
        (2.5, "0", "3"),
        (0.125, "0.0%", "12.5%"),
        (1200, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "$1,200.00"),
        (-5, '"$"#,##0_);[Red]\\("$"#,##0\\)', "($5)"),
        (4.2, "#,##0.00\\ [$€-407]", "4.20 €"),
        (True, "General", "TRUE"),
        (time(1, 30), "h:mm", "1:30"),
        (time(0, 1, 30, 500_000), "mm:ss.0", "01:30.5"),
        (time(19, 5), "h:mm AM/PM", "7:05 PM"),
        (timedelta(hours=25, minutes=30), "[h]:mm:ss", "25:30:00"),
        (timedelta(seconds=4000), "[mm]:ss", "66:40"),
        (datetime(2024, 3, 5), "d-mmm", "5-Mar"),
        (datetime(2024, 3, 5), "yyyy\\-mm\\-dd", "2024-03-05"),
        ("two_x000D_\nlines", "@", "two\r\nlines"),
    ],
)
def test_a_cell_is_read_as_excel_shows_it(tmp_path, value, number_format, shown):
    book = openpyxl.Workbook()
    book.active.append(["answer"])
    book.active.cell(2, 1, value).number_format = number_format
    book.save(tmp_path / "t.xlsx")
    assert read_rows(tmp_path / "t.xlsx")[0].cells == {"answer": shown}


@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.times() | st.dates(),
    st.text('#0,.%;"\\[]$_*hmsdy:/E ', max_size=12),
)
def test_any_format_gives_text(value, number_format):
    assert isinstance(as_shown(value, number_format), str)


def test_a_workbook_reads_like_its_csv(tmp_path):
    rows = [["My questions"], [], [None, "Video ID", "Answer"], [None, 11, "007"], [], [None, "b"]]
    book = saved(tmp_path / "t.xlsx", notes=[["Read me"]], old=rows, questions=rows)
    (text := tmp_path / "t.csv").write_text("My questions\n\n,Video ID,Answer\n,11,007\n\n,b,\n")
    assert read_rows(book, ["video_id", "answer"]) == read_rows(text, ["video_id", "answer"])


def test_two_sheets_that_fit_are_not_chosen_between(tmp_path):
    book = saved(tmp_path / "t.xlsx", day=[["video"], ["a"]], night=[["video"], ["b"]])
    with pytest.raises(ReeltextError, match=r"several such sheets \(day, night\)"):
        read_rows(book, ["video"])
    with pytest.raises(ReeltextError, match="no column named question"):
        read_rows(book, ["video", "question"])


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 1 << 20)
    with zipfile.ZipFile(saved(tmp_path / "t.xlsx", a=[["a"]]), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/padding.xml", " " * (2 << 20))
    with pytest.raises(ReeltextError, match="limit of 1 MiB"):
        read_rows(tmp_path / "t.xlsx")


def test_a_cell_that_is_merged_downward_has_its_value_in_each_row(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Title"], ["video", "reply", "time"], ["a", "x", 9], [None, "y"], [], ["Part two"]]
    for row in rows:
        book.active.append(row)
    for cells in ("A1:C1", "A3:A5", "C3:C4", "A6:C6"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    assert [list(row.cells.values()) for row in read_rows(tmp_path / "t.xlsx", ["video"])] == [
        ["a", "x", "9"],
        ["a", "y", "9"],
        ["Part two", "", ""],
    ]


@pytest.mark.parametrize(
    ("value", "number_format"),
    [
        (1.5, "# ?/?"),
        (5550104477, "[<=9999999]###-####;(###) ###-####"),
        (123456789, "000-00-0000"),
        (12345, "0.00E+00"),
        (12345, '#,##0,"k"'),
        (5, 'General" kg"'),
        (0, '0;-0;"none"'),
        (datetime(2024, 3, 12), "mm-dd-yy"),  # How openpyxl names Excel's default date.
        (datetime(2024, 3, 12), "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy"),
        (datetime(2024, 3, 12), "[$-407]d. mmmm"),
        (time(19, 5), "h:mm A/P"),
        ("#REF!", "General"),
    ],
)
def test_a_cell_whose_look_is_not_known_is_named_if_it_is_used(tmp_path, value, number_format):
    book = openpyxl.Workbook()
    book.active.append(["answer", "video"])
    book.active.append([value, "a"])
    book.active["A2"].number_format = number_format
    book.save(tmp_path / "t.xlsx")
    (row,) = read_rows(tmp_path / "t.xlsx")
    assert row.text("video") == "a"
    with pytest.raises(ReeltextError, match=r"answer: Excel stores .* Format the cell as Text"):
        row.text("answer")


def test_a_typed_time_whose_point_may_group_digits_is_refused(tmp_path):
    typed, number = read_rows(saved(tmp_path / "a.xlsx", one=[["time"], ["1.250"], [1.251]]))
    assert (typed.text("time"), number.time("time")) == ("1.250", 1.251)
    with pytest.raises(ReeltextError, match="ambiguous"):
        typed.time("time")
