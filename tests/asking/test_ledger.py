"""What a server bills, against the spending cap and the ledger."""

import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from reeltext.admin.status import study_status
from reeltext.asking.ledger import Ledger, dollars_spent
from reeltext.asking.request import Request
from reeltext.asking.runner import Runner
from reeltext.study.folder import StudyFolder
from tests.support.api_server import KEY, KEY_VARIABLE, ApiServer, Fault, Raw, Say
from tests.support.scripted import Scripted
from tests.support.services import PATIENCE, ROOT

PRICES = {"input": 100, "output": 1000}
TIERS = {"standard": 1, "flex": 0.5, "priority": 1.8}
ROUNDING = 1e-9


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    return StudyFolder.create(tmp_path)


def ask(root, cap, count=40):
    requests = [
        Request(prompt=f"{number} " + "word " * 30, max_tokens=8) for number in range(count)
    ]
    return Runner(StudyFolder(Path(root)), cap).ask("m", requests, "")


class Vendor:
    """Bills every request that it works on, whether or not its reply arrives.

    At each, it notes its whole bill beside the ledger on disk, which is all that a kill leaves.
    """

    def __init__(self, study, seed, endings):
        self.study, self.draw, self.endings = study, random.Random(seed), endings
        self.billed, self.audits = 0.0, []
        self.lock, self.closing = threading.Lock(), threading.Event()

    def __call__(self, asked):
        with self.lock:
            ending = self.draw.choice(self.endings)
            if ending in {"throttled", "failing"}:
                return Fault(ending)
            tier = asked.body.get("service_tier", "standard")
            if tier == "priority" and self.draw.random() < 0.3:
                tier = "standard"
            used = len(asked.text) // 3, self.draw.randint(6, asked.reply_limit)
            self.billed += TIERS[tier] * (used[0] * 100 + used[1] * 1000) / 1e6
            self.audits.append((self.billed, dollars_spent(self.study.paid)))
        if ending == "time_out":
            self.closing.wait(PATIENCE)
        if ending == "gateway":
            return Raw(504, {"error": {"code": 504, "message": "Gateway time-out"}})
        if ending in {"time_out", "hang_up", "web_page"}:
            return Fault(ending.replace("time_out", "hang_up"))
        if ending == "no_usage":
            return Say("B12", input_tokens=0, output_tokens=0)
        return Say("B12", input_tokens=used[0], output_tokens=used[1], tier=tier)

    def assert_within(self, cap):
        self.closing.set()
        with self.lock:
            for billed, ledger in [*self.audits, (self.billed, dollars_spent(self.study.paid))]:
                assert billed - ROUNDING <= ledger <= cap + ROUNDING


def register(server, study, provider="openai", **more):
    server.register(study, "m", provider, prices=PRICES, thinking="off", **more)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_the_bill_never_passes_the_ledger_and_the_ledger_never_passes_the_cap(study, seed):
    draw = random.Random(seed)
    faults = ["time_out", "hang_up", "web_page", "gateway", "throttled", "failing", "no_usage"]
    vendor, cap = Vendor(study, seed, ["ok"] * 10 + faults), 0.0
    provider = ["openai", "gemini", "anthropic", "openai-compatible"][seed % 4]
    with ApiServer(vendor) as server:
        for _run in range(3):
            cap += draw.uniform(0.04, 0.1)
            tier = "standard" if provider == "anthropic" else draw.choice([*TIERS])
            settings = {"concurrency": draw.randint(1, 6), "retries": draw.randint(0, 4)}
            options = {"service_tier": tier}
            register(server, study, provider, timeout_seconds=0.3, options=options, **settings)
            ask(study.root, cap)
            assert vendor.billed <= cap
        vendor.assert_within(cap)
    assert vendor.billed > cap / 5


@pytest.mark.slow
def test_requests_in_flight_when_a_process_is_killed_count_against_the_next_run(study):
    vendor, cap = Vendor(study, 0, ["ok"]), 0.4
    in_flight = threading.Event()

    def script(asked):
        if len(server.asked) >= 6:
            vendor.endings = ["time_out"]
            in_flight.set()
        return vendor(asked)

    with ApiServer(script) as server:
        register(server, study, concurrency=8)
        ask(study.root, cap, count=1)  # Until a first bill, requests go one at a time.
        vendor.endings = ["ok"] * 3 + ["time_out"]
        code = f"import sys, {__name__} as t; t.ask(sys.argv[1], {cap})"
        with subprocess.Popen([sys.executable, "-c", code, study.root], cwd=ROOT) as child:
            assert in_flight.wait(PATIENCE)
            child.kill()
        assert Ledger(study.paid).unconfirmed
        server.script, vendor.endings = vendor, ["ok"]
        ask(study.root, cap)
        vendor.assert_within(cap)


def test_time_outs_stop_at_the_cap_and_status_reports_them(study):
    vendor = Vendor(study, 0, ["time_out"])
    with ApiServer(vendor) as server:
        register(server, study, timeout_seconds=0.1)
        outcomes = ask(study.root, cap=0.12)
        vendor.assert_within(0.12)
    status = study_status(study)
    assert {outcome.answer.status for outcome in outcomes} == {"error"}
    assert status["usd_spent"] == status["usd_unconfirmed"] > 0.1
    assert status["unconfirmed_attempts"] >= len(server.asked)


def test_requests_that_were_turned_away_or_never_sent_cost_nothing(study):
    with ApiServer(Vendor(study, 0, ["throttled", "failing"])) as server:
        register(server, study, retries=1)
        ask(study.root, cap=0.05, count=2)
    ask(study.root, cap=0.05, count=2)  # The server has closed.
    assert (len(server.asked), dollars_spent(study.paid)) == (4, 0)


def test_estimates_rise_once_a_server_has_billed_more_than_one(study):
    with ApiServer(lambda _: Say("B12", input_tokens=1000, output_tokens=0)) as server:
        register(server, study, concurrency=8)
        ask(study.root, cap=0.35)
        assert dollars_spent(study.paid) <= 0.35
        ask(study.root, cap=0.55)
    assert (len(server.asked), dollars_spent(study.paid)) == (5, pytest.approx(0.5))


def test_a_study_without_a_ledger_begins_one_at_the_cost_of_its_answers(study, cast):
    cast.add(study, "m", Scripted(usd=1, worst_usd=2))
    ask(study.root, None, count=3)
    (study.paid / "ledger.jsonl").unlink()
    assert dollars_spent(study.paid) == 3
    ask(study.root, None, count=5)
    assert dollars_spent(study.paid) == 5
