import csv
import io
import re
import subprocess
from dataclasses import replace

import pytest

from reeltext.tasks.catalog import TASKS
from reeltext.tasks.task import Metric
from reeltext.web.report.exports import as_csv, as_markdown
from reeltext.web.report.latex import as_latex
from reeltext.web.report.published import published
from reeltext.web.report.table import Cell, Row, Table
from tests.support.needs import program


def table(name, group="protocol"):
    cell = Cell("0.123", "0.100–0.200", value=0.123456, more={"n": 40}, style="score worse")
    return Table("slug", "Title", [name], [Row(name, [cell], group)])


def test_csv_is_unrounded_and_inert_in_its_headers_too():
    header, row = csv.reader(io.StringIO(as_csv(table("=1+1")).removeprefix("\ufeff")))
    assert header == ["model", "group", "'=1+1", "'=1+1 n"]
    assert row == ["'=1+1", "protocol", "0.123456", "40"]


def test_markdown_keeps_a_name_in_its_cell_as_text():
    text = as_markdown(table("a|b\n<i>*c*"))
    assert r"| a\|b \<i\>\*c\* | 0.123 ▾ (0.100–0.200) |" in text.splitlines()


def test_latex_escapes_every_special_character():
    text = as_latex(table(r"[\x{5}] &%$#_~^"))
    name = r"{[}\textbackslash{}x\{5\}{]} \&\%\$\#\_\textasciitilde{}\textasciicircum{}"
    assert rf"{name} & 0.123 $\downarrow$ \\" in text.splitlines()
    assert text.isascii()


def test_latex_is_plain_source_with_whole_words():
    text = as_latex(replace(table("Qwen2.5-VL-7B-Instruct+evidence"), title="leaderboard"))
    assert r"\begin{tabular}{lr}" in text
    assert r"Qwen2.5-VL-7B-Instruct+evidence & 0.123 $\downarrow$ \\" in text.splitlines()
    assert r"\caption{leaderboard." in text
    assert not re.search(r"\\(penalty|allowbreak|dimexpr)", text)


def test_a_word_too_long_for_any_column_is_broken_with_a_hyphen():
    lines = as_latex(replace(table("x" * 60), columns=["ANLS"])).splitlines()
    first, second = (line.partition(" ")[0] for line in lines if line.startswith("x"))
    assert first.endswith("-")
    assert first[:-1] + second == "x" * 60


@pytest.mark.parametrize("write", [as_csv, as_markdown, as_latex])
def test_guided_rows_and_published_figures_stay_marked(write):
    assert "guided" in write(table("m", "guided"))
    assert "Published on other data" in write(*published("domain", Metric("anls")))


def test_published_percentages_become_fractions_with_their_own_digits():
    (sixth,) = published("time", Metric("hit_30"))
    assert [cell.text for cell in sixth.rows[0].cells] == ["0.0501", "0.0824", "0.1389"]


@pytest.mark.parametrize("write", [as_csv, as_markdown, as_latex])
def test_control_characters_are_spelt_out(write):
    assert "\x1b" not in write(table("red\x1b[31m"))


def test_every_latex_table_compiles_and_fits_a_line_of_six_and_a_half_inches(scored_once, tmp_path):
    name = "ORGANISATION/Model_With-A.Long+Name-" + "W" * 30
    crowded = table(name)
    rows = [replace(crowded.rows[0], cells=crowded.rows[0].cells * 13, remarks="fewer frames")] * 30
    theirs = (
        found
        for key in ("m4-vitevqa", "window_minutes", "subdomain", "time", "nupi")
        for task in TASKS.values()
        for metric in task.metrics
        for found in published(key, metric)
    )
    others = [replace(crowded, columns=["c#_" + "W" * 20] * 13, rows=rows), *theirs]
    ours = {file.name: file.read_text() for file in (scored_once.report / "tables").glob("*.tex")}
    tables = ours | {f"{one.slug}.tex": as_latex(one) for one in others}
    assert len(tables) > 50
    preamble = r"\documentclass[11pt]{article}\usepackage{booktabs}\textwidth=6.5in\textheight=9in"
    body = "\\clearpage\n".join(tables.values())
    (tmp_path / "all.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=batchmode", "all.tex"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = (tmp_path / "all.log").read_text(errors="replace")
    assert re.findall(r"(?m)^(?:!|Overfull|.*Float too large).*\n.*", log) == []
    assert finished.returncode == 0
    labels = re.findall(r"\\newlabel\{(.*?)\}", (tmp_path / "all.aux").read_text())
    assert len(set(labels)) == len(labels) == body.count(r"\begin{table}")
