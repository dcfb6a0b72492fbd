"""A study stored in each released format. Those folders never change."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from reeltext.asking.ledger import dollars_spent
from reeltext.checks.audit import audit
from reeltext.errors import ReeltextError
from reeltext.formats.benchmark import bundle
from reeltext.formats.benchmark.reading import read_benchmark
from reeltext.steps.inventory import TABLES
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import FORMAT
from reeltext.study.tables import ITEM_TABLES, QUESTIONS
from reeltext.training.finetune import Finetune
from tests.support.scripted import Scripted
from tests.support.studies import configure, overall, reeltext


@pytest.fixture(params=[1])
def stored(request, tmp_path):
    folder = Path(__file__).with_name(f"format-{request.param}")
    return StudyFolder(shutil.copytree(folder, tmp_path / "study"))


def test_every_table_and_fine_tune_opens_whole(stored):
    for place in stored.tables.iterdir():
        rows = stored.read(TABLES[place.name.removesuffix(".parquet")])
        assert len(rows) == pl.read_parquet(place).height
    assert (
        stored.registry.find("tuned").tuning.scheme == Finetune.open(stored, "tuned").card().scheme
    )
    assert reeltext(stored, "status", "--json")
    passed = {verdict.check for verdict in audit(stored) if verdict.state == "passed"}
    assert passed >= {"schemas_hold", "no_significant_drop"}


@pytest.mark.slow
def test_a_rebuild_keeps_its_reviews_and_imports_and_pays_for_nothing(stored, cast):
    def kept():
        items = [stored.read(table) for table in ITEM_TABLES]
        return items, overall(stored)["paid"].value, dollars_spent(stored.paid)

    before, cast["paid"] = kept(), Scripted()
    assert "import" in {question.generator for question in stored.read(QUESTIONS)}
    shutil.rmtree(stored.tables)
    reeltext(stored, "build")
    reeltext(stored, "evaluate", "--model", "paid")
    assert kept() == before
    assert not cast["paid"].asked


@pytest.mark.parametrize("command", [["status"], ["build"], ["add", "a.mp4"], ["cache", "--prune"]])
def test_a_later_format_is_refused_and_left_alone(stored, command):
    configure(stored, format=FORMAT + 1, unheard_of=True)
    before = sorted(stored.root.rglob("*"))
    with pytest.raises(ReeltextError, match="Upgrade reeltext"):
        reeltext(stored, *command)
    assert sorted(stored.root.rglob("*")) == before


@pytest.mark.slow
def test_a_benchmark_exported_by_the_first_release_imports_whole(tmp_path):
    here = Path(__file__).parent
    videos = here / "format-1" / "videos"
    reeltext(tmp_path, "import", "benchmark", here / "benchmark-1", "--videos", videos)
    reeltext(tmp_path, "export", "benchmark", tmp_path / "again")
    first, again = (
        json.loads((folder / "benchmark.json").read_text())
        for folder in (here / "benchmark-1", tmp_path / "again")
    )
    assert again["counts"] == first["counts"]
    assert again["protocol"]["needle"].items() >= first["protocol"]["needle"].items()
    old, new = (read_benchmark(folder)[1] for folder in (here / "benchmark-1", tmp_path / "again"))
    assert [set(rows) for rows in new.items.values()] == [set(rows) for rows in old.items.values()]


@pytest.mark.parametrize("number", range(1, bundle.FORMAT + 1))
def test_the_hash_of_a_benchmark_in_each_released_format_verifies(number):
    description, _ = read_benchmark(Path(__file__).with_name(f"benchmark-{number}"))
    assert description.format == number
