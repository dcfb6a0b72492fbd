"""A scored study, made without Dagster."""

import shutil
from dataclasses import replace

import pytest

from reeltext.asking.runner import Runner
from reeltext.evaluation.baselines import score_baselines
from reeltext.evaluation.predictions import predict
from reeltext.evaluation.results.leaderboard import rank
from reeltext.evaluation.results.statistics import describe_benchmark
from reeltext.evaluation.scores import score
from reeltext.models.protocol import Answer, Usage
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import FRAME_REFERENCES, QUESTIONS
from reeltext.tasks.catalog import TASKS
from reeltext.web.report.page import write_report
from tests.support.scripted import Cast, Scripted
from tests.support.studies import oracle

MARKUP = '</script><img src=x onerror="document.title=1"><b>{{ 7 * 7 }}</b>'


def publish(study):
    rank(study)
    describe_benchmark(study)
    return write_report(study)


def _with_markup(study):
    first, *rest = study.read(QUESTIONS, domain="talks")
    marked = replace(first, question=f"{MARKUP} {first.question}")
    study.write(QUESTIONS, [marked, *rest], domain="talks")
    frames = study.read(FRAME_REFERENCES, domain="talks")
    frames = [replace(row, category=f"={MARKUP}") for row in frames]
    study.write(FRAME_REFERENCES, frames, domain="talks")


@pytest.fixture(scope="session")
def scored_once(built_once, tmp_path_factory):
    """`oracle` is always right, `typist` thinks and adds a letter, `joker` replies in markup."""
    study = StudyFolder(shutil.copytree(built_once, tmp_path_factory.mktemp("scored") / "study"))
    _with_markup(study)
    right = oracle(study).script

    def mistype(prompt, times):
        reply = right(prompt, times).replace('".', "q")
        reply = f"<think>{MARKUP}</think>" + reply.removeprefix('"')
        return Answer("ok", reply, usage=Usage(10, 1, 0.01), seconds=0.5, view_size=(96, 96))

    with pytest.MonkeyPatch.context() as patch:
        cast = Cast(patch)
        cast.add(study, "oracle", oracle(study))
        cast.add(study, "typist", Scripted(mistype, usd=0.01))
        cast.add(study, "joker", Scripted(lambda *_: MARKUP), references="true")
        cast.add(study, "guided", oracle(study), 'guided = true\ntasks = ["needle"]')
        runner = Runner(study)
        for model in cast:
            for task in TASKS.values():
                for domain in domains(study):
                    predict(study, runner, task, domain, model)
                    score(study, runner.ask, task, domain, model)
    score_baselines(study)
    publish(study)
    return study


@pytest.fixture
def scored(scored_once, tmp_path):
    """A copy, for one test to change."""
    return StudyFolder(shutil.copytree(scored_once.root, tmp_path / "study"))
