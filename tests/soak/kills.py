"""Kills commands at seeded random moments, and checks that each resumes to the same tables.

python -m tests.soak.kills --kills 50 --seed 0 --json
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

from reeltext.files import read_records
from reeltext.study.folder import StudyFolder
from tests.soak import subject
from tests.soak.command import Command, Moment
from tests.soak.faults import FAULTS, LOSE_LOCAL_ANSWERS
from tests.support.api_server import ApiServer


@dataclass(frozen=True)
class Calm:
    """An undisturbed run of one stage."""

    start: Path
    """A copy of the study as the stage found it."""
    command: Command
    requests: int
    results: dict


@dataclass
class Trial:
    study: StudyFolder
    arguments: list[str]
    random: random.Random
    commands: list[Command] = field(default_factory=list)
    notes: dict = field(default_factory=dict)

    @property
    def command(self):
        return self.commands[0]


class Soak:
    def __init__(self, folder, server, model=None, *, ocr=True):
        self.server, self.calm = server, {}
        self.study = subject.create(folder.resolve() / "study", server, model, ocr=ocr)
        for stage, arguments in subject.STAGES.items():
            start = shutil.copytree(self.study.root, folder / f"before-{stage}")
            server.asked.clear()
            command = self.complete(arguments)
            self.calm[stage] = Calm(start, command, len(server.asked), subject.results(self.study))
            if stage == "build":
                subject.review_one(self.study)

    def rewind(self, stage):
        shutil.rmtree(self.study.root)
        shutil.copytree(self.calm[stage].start, self.study.root)
        self.server.asked.clear()

    def complete(self, arguments):
        with Command(self.study.root, arguments) as command:
            code = command.wait()
            assert command.left_no_process(), "a process outlived its command"
            assert code == 0, f"`{arguments[0]}` ended with {code}:\n{command.output}"
        return command

    def disturb(self, stage, fault, seed, moment=None):
        """One fault and one resumed run. Raises AssertionError for whatever was lost."""
        trial = Trial(self.study, subject.STAGES[stage], random.Random(seed))
        while not self._strike(trial, stage, fault, moment or self._draw(stage, trial.random)):
            assert moment is None, "the command ended before that moment"
        subject.results(self.study)  # Each table is whole even before the run resumes.
        paid = self._paid()
        trial.commands.append(self.complete(trial.arguments))

        calm, found = self.calm[stage], subject.results(self.study)
        names = found.keys() | calm.results.keys()
        differing = sorted(name for name in names if found.get(name) != calm.results.get(name))
        assert not differing, f"these differ from an undisturbed run's: {differing}"
        assert paid <= self._paid(), "a paid answer was lost"
        again = {"requests": len(self.server.asked) - calm.requests} | {
            work: int(sum(command[work] for command in trial.commands) - calm.command[work])
            for work in ("answers", "steps")
        }
        in_flight = {
            "requests": subject.CONCURRENCY,
            "answers": subject.QUESTIONS_A_VIDEO,
            "steps": 1,
        }
        if fault in {"rival", "prune"}:
            in_flight = dict.fromkeys(in_flight, 0)
        if fault in LOSE_LOCAL_ANSWERS:
            del in_flight["answers"]
        assert all(again[work] <= most for work, most in in_flight.items()), f"redone: {again}"
        return trial.notes | {f"{work}_again": count for work, count in again.items()}

    def _draw(self, stage, chance):
        """Most of the time goes to Dagster and the models, so half are aimed at writes."""
        calm = self.calm[stage].command
        if chance.random() < 0.5:
            return Moment("seconds", round(chance.random() * calm["seconds"], 3))
        return Moment("writes", 1 + int(chance.random() * calm["writes"]))

    def _strike(self, trial, stage, fault, moment):
        """False if the command ended before its moment."""
        self.rewind(stage)
        with Command(self.study.root, trial.arguments, moment) as command:
            trial.commands, trial.notes = [command], {"moment": f"{moment.count} {moment.unit}"}
            if not command.freeze():
                assert command.wait() == 0, command.output
                return False
            try:
                FAULTS[fault](trial)
                assert command.left_no_process(), "a process outlived its command"
            except AssertionError as error:
                raise AssertionError(f"at {moment}: {error}\n{command.output}") from error
        return True

    def _paid(self):
        logs = self.study.paid.glob("*/*.jsonl")
        return {json.dumps(pack) for log in logs for pack in read_records(log)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=50, help="how many, of each fault")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--fault", action="append", choices=FAULTS, help="by default, kill")
    parser.add_argument("--model", help="a Hugging Face id, in place of the tiny random model")
    parser.add_argument("--folder", type=Path, help="where to work")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    began, trials = time.monotonic(), []
    with tempfile.TemporaryDirectory(dir=options.folder) as folder, ApiServer(subject.reply) as api:
        soak = Soak(Path(folder), api, options.model)
        for fault in options.fault or ["kill"]:
            for number, stage in enumerate(islice(cycle(subject.STAGES), options.kills)):
                trial = {"fault": fault, "number": number, "stage": stage}
                try:
                    trial |= soak.disturb(stage, fault, f"{options.seed} {fault} {number}")
                except AssertionError as error:
                    trial["failure"] = str(error)
                trials.append(trial)
                print(*(f"{name}={value}" for name, value in trial.items()), file=sys.stderr)
    summary = _summary(soak, trials) | {"wall_seconds": round(time.monotonic() - began)}
    print(json.dumps(summary | {"trials": trials}) if options.json else summary)
    sys.exit(bool(summary["failures"]))


def _summary(soak, trials):
    measures = ("requests_again", "answers_again", "steps_again", "seconds_to_stop")
    counts = ("seconds", "writes", "answers", "steps")
    return {
        "faults": dict(Counter(trial["stage"] for trial in trials)),
        "failures": sum("failure" in trial for trial in trials),
        "most": {name: max(trial.get(name, 0) for trial in trials) for name in measures},
        "undisturbed": {
            stage: {"requests": calm.requests} | {n: round(calm.command[n], 1) for n in counts}
            for stage, calm in soak.calm.items()
        },
    }


if __name__ == "__main__":
    main()
