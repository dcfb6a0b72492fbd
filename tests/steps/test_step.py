"""Each step reads only what it declares, and runs again when that or the code changes."""

import io
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import reeltext as package
from reeltext.asking.runner import Runner
from reeltext.assets.graph import STEPS
from reeltext.steps import building
from reeltext.steps.fingerprint import perform
from reeltext.steps.sources import IN_THE_GRAPH, MODEL_FILES
from reeltext.steps.step import OPERATION, Work
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import Settings
from tests.steps.test_building import once, walks  # noqa: F401
from tests.steps.test_freshness import import_one, reject_one
from tests.support.studies import configure, reeltext

SOURCES = {source.path: source.name for source in IN_THE_GRAPH}


def undeclared_reads(step, study, **keys):
    """Runs it. Returns the tables, sources and settings that it read and did not declare."""
    study, files, settings = StudyFolder(study.root), set(), set()
    partition = {name: keys[name] for name in step.partitioned_by}
    work = Work(study, partition, Runner(study))
    for table in step.stores:  # A step that finds its items stored reads next to nothing.
        shutil.rmtree(study.items / table.name, ignore_errors=True)

    def noting(read):
        return lambda file, *rest, **more: files.add(file) or read(file, *rest, **more)

    def setting(self, name):
        settings.add(name)
        return object.__getattribute__(self, name)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(io, "open", noting(io.open))
        patch.setattr(pl, "read_parquet", noting(pl.read_parquet))
        patch.setattr(Settings, "__getattribute__", setting)
        step.run(work)
    paths = (Path(file) for file in files if isinstance(file, str | Path))
    inside = [path.relative_to(study.root) for path in paths if path.is_relative_to(study.root)]
    read = {Path(path.parts[1]).stem for path in inside if path.parts[0] == "tables"}
    read |= {SOURCES[path.parts[0]] for path in inside if path.parts[0] in SOURCES}
    declared = {each.name for each in (*step.reads, *step.writes)}
    if step.model_names(study.settings, partition):
        declared.add(MODEL_FILES.name)
    return (read - declared) | (settings & step.ignores - OPERATION)


def all_undeclared(study, groups, **keys):
    steps = [step for step in STEPS.values() if step.group in groups and not step.resumes]
    found = {step.name: undeclared_reads(step, study, **keys) for step in steps}
    return {name: reads for name, reads in found.items() if reads}


@pytest.mark.slow
def test_steps_read_only_what_they_declare(built, cast):
    cast.add(built, "m", references="true")
    reject_one(built)
    import_one(built)
    groups = {"timeline", "items", "evaluation", "results"}
    assert all_undeclared(built, groups, domain="talks", model="m") == {}
    configure(built, splits={"train": 1.0})
    reeltext(built, "build", "--domain", "talks")
    assert all_undeclared(built, {"instructions"}) == {}


@pytest.mark.slow
def test_so_do_they_with_guidance_and_joined_videos(walks):  # noqa: F811
    configure(walks, join={"minutes": 1})
    walks.cast.add(walks, "m", more="guided = true", references="true")
    groups = {"timeline", "items", "evaluation", "results"}
    assert all_undeclared(walks, groups, domain="walks", model="m") == {}


def test_a_read_that_is_not_declared_is_found(built):
    careless = replace(
        building.KEY_FRAMES, reads=(tables.VIDEOS, tables.FRAMES), ignores=frozenset({"questions"})
    )
    assert undeclared_reads(careless, built, domain="talks") == {"text_spans", "questions"}


def test_a_step_runs_again_only_if_it_is_forced_or_left_incomplete(built):
    def run(work):
        runs.append(work.complete)
        work.complete = len(runs) > 1

    runs, counts, step = [], [], replace(building.SHOTS, name="counted", run=run)
    for force in (False, False, False, True):
        perform(step, Work(built, {"domain": "talks"}, Runner(built)), force=force)
        counts.append(len(runs))
    assert counts == [1, 2, 2, 3]


@pytest.mark.slow
def test_an_edit_to_the_source_changes_the_code_version(tmp_path):
    copy = tmp_path / "reeltext"
    shutil.copytree(Path(package.__file__).parent, copy)
    script = """
from pathlib import Path
from reeltext.steps.snapshot import code_version
print(code_version())
with Path("reeltext/metrics/anls.py").open("a") as file:
    file.write("THRESHOLD = 0.6")
print(code_version.__wrapped__())
"""
    before, after = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()
    assert before != after
