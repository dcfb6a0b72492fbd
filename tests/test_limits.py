"""Input past each limit is refused by name. Most are lowered here, to keep the files small."""

import json
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.files import read_toml
from reeltext.formats.importers import table
from reeltext.study.manifest import read_manifest
from reeltext.study.sheets import read_rows
from reeltext.video.download import Downloader, DownloadOptions
from tests.support.clips import write_clip
from tests.support.file_server import serving
from tests.support.studies import reeltext

ROWS = [{"source": f"{number}.mp4", "domain": f"d{number}"} for number in range(20)]


@pytest.mark.parametrize("suffix", ["csv", "ndjson", "json", "parquet"])
@pytest.mark.parametrize(
    ("limit", "most", "cause"),
    [
        ("TABLE_ROWS", 10, "10 rows"),
        ("TABLE_COLUMNS", 1, "1 columns"),
        ("TABLE_VALUES", 10, "10 values"),
        ("TABLE_BYTES", 100, "MiB"),
        ("MANIFEST_ROWS", 10, "10 rows"),
        ("DOMAINS", 10, "10 domains"),
    ],
)
def test_a_table_past_a_limit(tmp_path, monkeypatch, suffix, limit, most, cause):
    getattr(pl.DataFrame(ROWS), f"write_{suffix}")(file := tmp_path / f"videos.{suffix}")
    assert len(read_manifest(file)) == len(ROWS)
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(ReeltextError, match=f"limit of .*{cause}"):
        read_manifest(file)


@pytest.mark.slow
@pytest.mark.parametrize("with_arrow_types", [False, True])
def test_a_small_parquet_file_that_holds_100_gb_is_refused_in_little_memory(
    tmp_path, with_arrow_types
):
    rows = pa.table({"question": pa.DictionaryArray.from_arrays([0] * 10**6, ["x" * 10**5])})
    pq.write_table(rows, file := tmp_path / "questions.parquet", store_schema=with_arrow_types)
    assert file.stat().st_size < 1 << 20
    capped = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (3 << 30,) * 2)"
    script = f"{capped}; from reeltext.cli.main import main; main()"
    command = [sys.executable, "-c", script, "import", "table", file, "--dry-run"]
    assert (
        "over the limit of 512 MiB"
        in subprocess.run(command, capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 100_000])
def test_deep_nesting(tmp_path, depth):
    deep = "[" * depth + "]" * depth
    (tmp_path / "rows.jsonl").write_text(f'{{"a": {deep}}}')
    with pytest.raises(ReeltextError, match="nested deeper"):
        read_rows(tmp_path / "rows.jsonl")
    for text in (f"a = {deep}", "a." * depth + "a = 1"):
        (tmp_path / "study.toml").write_text(text)
        with pytest.raises(ReeltextError, match="nested deeper"):
            read_toml(tmp_path / "study.toml")


@given(
    st.recursive(st.integers(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))
)
def test_ordinary_nesting_passes_until_it_is_wrapped_past_the_limit(value):
    limits.check_nesting(value)
    wrapped = json.loads("[" * limits.NESTING + json.dumps([value]) + "]" * limits.NESTING)
    with pytest.raises(ValueError, match="nested deeper"):
        limits.check_nesting(wrapped)


def test_a_long_question_is_a_problem_of_its_row(tmp_path):
    long = "a" * (limits.TEXT_CHARACTERS + 1)
    (tmp_path / "q.csv").write_text(f"video,question,answer\nv,{long},a\nv,Who?,a\n")
    reading = table.read(tmp_path / "q.csv")
    assert len(reading.rows) == 1
    assert "50,000 characters" in reading.problems[0].message


def test_a_long_reply_in_a_file_of_predictions(tmp_path):
    row = {"prediction": "a" * (limits.REPLY_CHARACTERS + 1), "answer": "a"}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    with pytest.raises(ReeltextError, match="200,000 characters"):
        reeltext(None, "score", tmp_path / "rows.jsonl", "--task", "needle")


@pytest.mark.parametrize(
    ("limit", "kind"), [("DOWNLOAD_BYTES", "video/mp4"), ("PAGE_BYTES", "text/html")]
)
def test_a_large_download_or_page(tmp_path, monkeypatch, limit, kind):
    monkeypatch.setattr(limits, limit, 500)
    body = write_clip(tmp_path / "clip.mp4").read_bytes() if "video" in kind else b"<html>" * 1000
    with serving() as site:
        url = site.put("/talk", body, kind)
        (download,) = Downloader(tmp_path / "downloads", DownloadOptions()).fetch(url)
    assert download.result.status == "unreadable"
    assert "limit" in str(download.result)
    assert not list(tmp_path.glob("downloads/*/video*"))


def test_the_manual_names_every_limit():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text()
    rows = re.findall(r"\| ?([\d,]+) ?(\w*) ?\| ?`(\w+)` ?\|", page)
    units = {"MiB": 1 << 20, "GiB": 1 << 30, "hours": 3600}
    stated = {name: int(count.replace(",", "")) * units.get(unit, 1) for count, unit, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if type(value) is int}
