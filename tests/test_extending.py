"""The manual's model, task and importer, installed as a package outside the repository."""

import csv
import json
import os
import subprocess
import sys
import tomllib

import polars as pl
import pytest

from reeltext.study.tables import QUESTIONS
from tests.support.api_server import ApiServer
from tests.support.manual import examples
from tests.support.services import ROOT
from tests.support.studies import configure, overall


@pytest.fixture
def command(built, tmp_path):
    """Runs in a process of its own, since entry points are read once."""
    (record := tmp_path / "site" / "mine-1.dist-info").mkdir(parents=True)
    for source in examples("extending.md"):
        (record.parent / source[3:].partition(":")[0]).write_text(source)
    groups = tomllib.loads(examples("extending.md", "toml")[0])["project"]["entry-points"]
    groups["reeltext.tasks"]["spelling"] = "tests.releases.first_task:Spelling"
    lines = (
        f"[{group}]\n" + "".join(f"{name} = {to}\n" for name, to in points.items())
        for group, points in groups.items()
    )
    (record / "entry_points.txt").write_text("".join(lines))
    (record / "METADATA").write_text("Name: mine\nVersion: 1\n")
    path = os.pathsep.join([str(record.parent), str(ROOT), *sys.path])

    def run(*arguments):
        line = [sys.executable, "-m", "reeltext", *arguments, "--study", built.root]
        output = subprocess.check_output(line, env=os.environ | {"PYTHONPATH": path})
        return json.loads(output) if "--json" in arguments else output.decode()

    return run


@pytest.mark.slow
def test_a_task_with_its_own_items_settings_axis_and_form_works_end_to_end(
    built, command, tmp_path
):
    def table(name):
        return pl.read_parquet(built.tables / name)

    configure(built, tasks={"copying": {"per_video": 2, "prompt": "Copy it."}})
    command("build", "--domain", "talks")
    assert table("lines").height == 4

    command("review", "--export", sheet := tmp_path / "lines.csv", "--items", "lines")
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    texts = ["Exit", "Exit", "Exit", "A much longer line of text"]
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(
            row | {"text": text, "decision": "edit"} for row, text in zip(rows, texts, strict=True)
        )
    command("review", "--import", sheet)

    with ApiServer(lambda _asked: "Exit") as good, ApiServer(lambda _asked: "?") as bad:
        good.register(built, "reads")
        bad.register(built, "guesses")
        shown = command("evaluate", "--task", "copying", "--domain", "talks")
    assert {asked.text for asked in good.asked} == {"Copy it."}
    assert set(table("lines").filter(domain="talks")["review"]) == {"edited"}
    assert shown.index("reads") < shown.index("guesses")
    board = overall(built, "wrong")
    assert board["reads"].value < 0.25
    assert (board["reads"].next_model, board["guesses"].value) == ("guesses", 1)
    # The task shows the evidence frame alone, so a ceiling would only repeat the model's row.
    assert {name for name in board if name.startswith("reads+")} == {"reads+no-frames"}
    own = table("copying_scores").filter(model="reads")
    assert dict(own.select("length", "cause").rows()) == {"short": None, "long": "unreadable"}
    page = (built.report / "index.html").read_text()
    assert all(words in page for words in ("By length", "share of letters wrong"))


@pytest.mark.slow
def test_a_task_of_the_first_release_reaches_the_leaderboard_and_the_report(built, command):
    questions = built.read(QUESTIONS, domain="talks")
    known = {row.question: "-".join(filter(str.isalnum, row.answers[0])) for row in questions[1:]}
    with ApiServer(lambda asked: known.get(asked.text.splitlines()[0], "?")) as server:
        server.register(built, "speller")
        command("evaluate", "--task", "spelling", "--domain", "talks")
    assert overall(built, "spelt")["speller"].value == pytest.approx(1 - 1 / len(questions))
    assert "Spell out some text" in (built.report / "index.html").read_text()


@pytest.mark.slow
def test_the_model_is_known_by_name_and_answers_the_importers_question(built, command, tmp_path):
    (quiz := tmp_path / "quiz.csv").write_text("Clip;Ask;Reply\ntalk1.mp4;What is the title?;-\n")
    assert command("import", "quiz", quiz, "--json")["questions"] == 1
    command("evaluate", "--model", "first-line", "--task", "needle", "--domain", "talks")
    scores = pl.read_parquet(built.tables / "needle_scores").filter(model="first-line")
    (reply,) = scores.filter(question="What is the title?")["reply"]
    shown = pl.read_parquet(built.tables / "text_spans")["text"]
    assert reply.replace(" ", "") in shown.str.replace_all(" ", "")
