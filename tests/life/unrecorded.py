"""The pipeline without Dagster's record of runs and without the report's pages.

Those take most of a small command's time, and write no table.
"""

from contextlib import contextmanager
from unittest import mock

from reeltext.asking.runner import Runner
from reeltext.steps.fingerprint import perform
from reeltext.steps.step import Work
from reeltext.study.folder import StudyFolder
from reeltext.workflows import pipeline


def _materialize(self, _job, steps, partition=None, configs=None, *, unattended=False):
    for step in (step for step in steps if step.writes):
        keys = getattr(partition, "keys_by_dimension", {"domain": partition} if partition else {})
        study, options = StudyFolder(self.study.root), (configs or {}).get(step, {})
        work = Work(study, dict(keys), Runner(study, unattended=unattended), options)
        perform(step, work, force=any(options.values()))


@contextmanager
def unrecorded():
    with (
        mock.patch.object(pipeline.Pipeline, "_materialize", _materialize),
        mock.patch.multiple(pipeline, open_instance=mock.DEFAULT, fail_dead_runs=mock.DEFAULT),
    ):
        yield
