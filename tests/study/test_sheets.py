import csv

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.study.sheets import append_csv, read_rows, write_csv

AWKWARD = ["007", "NA", "1e5", "=1+1", "", "https://example.org/" + "x" * 2080, "8.10", "'90s"]


def saved(folder, text, name="table.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        "source,domain\na.mp4,game\n",
        "\ufeffSource;Domain \r\n\r\na.mp4;game\r\n;\r\n",
        "source\tdomain\ra.mp4\tgame",
        'My "best videos, 2026\n\nsource,domain,\na.mp4,game,\n',
        "```csv\nsource,domain\na.mp4,game\n```\n",
        "sep=;\nsource;domain\na.mp4;game\n",
        'source, domain\na.mp4, "game"\n   \n',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    rows = read_rows(saved(tmp_path, text), ["source"])
    assert [row.cells for row in rows] == [{"source": "a.mp4", "domain": "game"}]


def test_rows_know_the_line_that_they_start_on(tmp_path):
    path = saved(tmp_path, 'Title\na,b\n"two\nlines",1\n\nlast,2\n')
    assert [row.line for row in read_rows(path, ["a"])] == [3, 6]


def test_a_column_is_given_under_its_first_name(tmp_path):
    (row,) = read_rows(saved(tmp_path, "Video ID\n7\n"), [("video", "video_id")])
    assert row.cells == {"video": "7"}


@pytest.mark.parametrize("name", ["t.jsonl", "t.json", "t.parquet"])
def test_typed_formats_keep_their_types(tmp_path, name):
    frame = pl.DataFrame({"Answers": [["007", "a\u2028b"]], "n": [7], "t": [1.5], "x": [None]})
    writers = {"t.jsonl": frame.write_ndjson, "t.json": frame.write_json}
    writers.get(name, frame.write_parquet)(tmp_path / name)
    (row,) = read_rows(tmp_path / name, ["answers"])
    assert row.cells == {"answers": ["007", "a\u2028b"], "n": 7, "t": 1.5, "x": None}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "file,domain\nx,y\n", "no column named a; it has 'file, domain'"),
        ("t.csv", "a,A\n1,2\n", "two columns named a"),
        ("t.csv", "a,b\n1,2\n1,2,3\n", "line 3 has more cells"),
        ("t.csv", 'a,b\n1,"open\n2,3\n', "line 2 is not CSV"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "line 2 is not JSON"),
        ("t.jsonl", "7\n", "row 1 is not a JSON object"),
        ("t.jsonl", '{"b": 1}\n', "no column named a"),
        ("t.parquet", "a,b\n", "not a whole Parquet file"),
        ("t.xlsx", "PK", "not a whole Excel workbook"),
        ("t.ods", "PK", "Save it as .xlsx, or as CSV"),
    ],
)
def test_a_bad_table_gets_its_cause(tmp_path, name, text, cause):
    with pytest.raises(ReeltextError, match=cause):
        read_rows(saved(tmp_path, text, name), ["a"])


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "t.csv").write_text("a\ncafé\n", encoding="cp1252")
    with pytest.raises(ReeltextError, match="UTF-8"):
        read_rows(tmp_path / "t.csv", ["a"])


def test_a_table_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(limits.TABLE_BYTES + 1)
    with pytest.raises(ReeltextError, match="over the limit"):
        read_rows(tmp_path / "t.csv")


@given(st.lists(st.text("'=+-@0178.e ,;\"\t\r\naé"), max_size=8))
@example(AWKWARD)
def test_written_text_reads_back_the_same(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_csv(path, ["n", "text"], [{"n": 1, "text": text} for text in texts])
    assert [row.cells["text"] for row in read_rows(path, ["text"])] == texts


@pytest.mark.parametrize("text", ["=1+1", " @SUM(A1)", "-2+3", "007", "1e5", "8.10", "3/4", "TRUE"])
def test_a_spreadsheet_neither_runs_nor_converts_a_written_cell(tmp_path, text):
    write_csv(tmp_path / "t.csv", ["a"], [{"a": text}])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["a"], [f"'{text}"]]


def test_among_semicolons_a_point_may_group_thousands_unless_we_wrote_it(tmp_path):
    path = saved(tmp_path, "a;time\nx;1.200\n")
    append_csv(path, ["a"], [{"a": "y", "time": 1.234}])
    typed, written = read_rows(path, ["a"])
    assert written.time("time") == 1.234
    with pytest.raises(ReeltextError, match=r"time: '1\.200' is ambiguous"):
        typed.time("time")


def test_appending_keeps_the_title_the_separator_and_the_cells(tmp_path):
    path = saved(tmp_path, "My list\r\nSource;Notes\r\na.mp4;1:30\r\n")
    append_csv(path, ["source"], [{"source": "b.mp4", "domain": "game", "split": None}])
    assert path.read_bytes() == b"My list\r\nSource;Notes;domain\r\na.mp4;1:30;\r\nb.mp4;;game\r\n"
