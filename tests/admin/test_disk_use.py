import pytest

from reeltext.admin import disk_use
from reeltext.errors import ReeltextError
from tests.support.parrot import add_parrot
from tests.support.scripted import Scripted
from tests.support.studies import contents, reeltext


def kinds(study, *options):
    return {row["kind"]: row for row in reeltext(study, "cache", *options, "--json")}


@pytest.fixture
def asked(built, cast):
    cast.add(built, "paid", Scripted(usd=1), 'tasks = ["needle"]')
    asked = add_parrot(built)
    reeltext(built, "build")
    reeltext(built, "evaluate")
    return asked


@pytest.mark.slow
def test_pruning_takes_only_what_no_video_or_model_uses(built, asked):
    before, calls = kinds(built), len(asked())
    assert not any(row["unused_bytes"] for row in before.values())
    lines = built.manifest_file.read_text().splitlines()
    built.manifest_file.write_text("\n".join(line for line in lines if "talk1" not in line))
    reeltext(built, "build")
    assert kinds(built, "--prune", "--dry-run")["timelines"]["pruned_bytes"] > 0
    assert kinds(built)["timelines"]["files"] == before["timelines"]["files"]
    reeltext(built, "cache", "--prune")
    after = kinds(built)
    for kind in ("timelines", "answers"):
        assert after[kind]["files"] == before[kind]["files"] - 1
    assert after["paid"] == before["paid"]
    reeltext(built, "evaluate")
    assert len(asked()) == calls


@pytest.mark.slow
def test_with_every_kind_pruned_the_tables_come_back_and_nothing_is_paid_again(built, cast, asked):
    before, paid_for = contents(built), len(cast["paid"].asked)
    named = [f"--kind={name}" for name, kind in disk_use.KINDS.items() if not kind.kept]
    reeltext(built, "cache", "--prune", *named)
    assert kinds(built)["answers"]["files"] == 0
    for file in built.tables.rglob("*.parquet"):
        file.unlink()
    reeltext(built, "build")
    reeltext(built, "evaluate")
    assert contents(built) == before
    assert len(cast["paid"].asked) == paid_for


def test_a_half_written_file_goes_once_it_is_old(built, monkeypatch):
    (scratch := built.tables / f".{'0' * 32}.tmp").write_text("half")
    reeltext(built, "cache", "--prune")
    assert scratch.exists()
    monkeypatch.setattr(disk_use, "_SETTLED_SECONDS", 0)
    reeltext(built, "cache", "--prune")
    assert not scratch.exists()


def test_paid_answers_cannot_be_named(built):
    with pytest.raises(ReeltextError, match="paid is never pruned"):
        reeltext(built, "cache", "--prune", "--kind", "paid")
