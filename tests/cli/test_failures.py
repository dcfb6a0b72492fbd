import sqlite3
from contextlib import closing

import dagster as dg
import pytest
import typer

from reeltext.cli.failures import run_and_exit
from reeltext.errors import ReeltextError


def last_words(command):
    app = typer.Typer()
    app.command()(command)
    with pytest.raises(SystemExit) as stopped:
        run_and_exit(app, [])
    return stopped.value.code


def test_a_full_record_of_runs_is_one_line_and_no_sql(monkeypatch, capsys):
    def no_room(*_, **__):
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript("PRAGMA max_page_count = 1; CREATE TABLE events (text)")

    def command():
        quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
        dg.materialize([dg.asset(name="one")(lambda: 1)], run_config=quiet)

    monkeypatch.setattr(dg.DagsterInstance, "handle_new_event", no_room)
    assert last_words(command).startswith("error: Cannot write Dagster's record of runs")
    assert capsys.readouterr().err == ""


def test_an_escape_in_an_error_is_text():
    def command():
        raise ReeltextError("Cannot read a\x1b[2J.mp4.")

    assert last_words(command) == r"error: Cannot read a\x1b[2J.mp4."
