"""A designer and a checker, from the command line to the stored items."""

import json
import re

import pytest

from reeltext import Study
from reeltext.errors import ReeltextError
from reeltext.evaluation.results.quality import assess
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import DYNAMICS_REFERENCES, QUESTIONS
from tests.support.designing import check, proposal
from tests.support.scripted import Scripted
from tests.support.studies import configure, overall, reeltext, render

pytestmark = pytest.mark.slow


def reply_to(prompt):
    """Each video's first draft needs its repair. The counter on the scoreboard matters."""
    if '"matters"' in prompt:
        count = int(re.search(r"(\d+) numbered crops", prompt)[1])
        values = [str(number) for number in range(count)]
        return json.dumps({"matters": True, "question": "How does it change?", "values": values})
    if '"guesses"' in prompt:
        return json.dumps({"guesses": [{"number": 1, "answers": ["Pier"]}]})
    if "did not pass its check" in prompt:
        return proposal(("Which mended word is shown?", "Quay"))
    if "the moment to ask about" in prompt:
        return proposal(("Which word is shown?", "Quay"))
    return check(("Quay", 0), natural="mended" in prompt)


def test_offline_models_build_all_domains_in_four_rounds_and_then_a_model_is_scored(
    built, tmp_path, cast
):
    cast.add(built, "reader", Scripted(lambda *_: "Quay"))
    named = "--designer", "offline/one", "--checker", "offline/other"
    run = "run", built.root / "videos", "-m", "reader", "-t", "needle", *named
    before, rounds = built.read(QUESTIONS), []
    reeltext(built, *run)
    while waiting := reeltext(built, "status", "--json")["waiting"]:
        assert built.read(QUESTIONS) == before
        assert not cast["reader"].asked
        folder = tmp_path / f"round-{len(rounds)}"
        reeltext(built, "export", "requests", folder)
        requests = map(json.loads, (folder / "requests.jsonl").read_text().splitlines())
        replies = [{"id": r["id"], "reply": reply_to(r["prompt"])} for r in requests]
        (folder / "replies.jsonl").write_text("\n".join(map(json.dumps, replies)))
        reeltext(built, "import", "replies", folder)
        rounds.append(list(waiting))
        reeltext(built, *run)
    assert rounds == [["offline/one"], ["offline/other"]] * 2
    questions = built.read(QUESTIONS)
    assert [q.question for q in questions] == ["Which mended word is shown?"] * 4
    assert {row.generator for row in built.read(DYNAMICS_REFERENCES)} == {"designer"}
    assert overall(built)["reader"].value == 1


def test_a_video_that_waits_for_its_designer_is_not_said_to_lack_text(built, tmp_path):
    render(tmp_path / "talks" / "late.mp4", 5)
    reeltext(built, "add", tmp_path / "talks" / "late.mp4")
    reeltext(built, "build", "--designer", "offline/one")
    reasons = assess(StudyFolder(built.root)).without_questions
    assert "it waits for a model's replies" in reasons.values()


def test_a_dry_run_changes_nothing_and_prices_no_less_than_the_build_costs(built, cast):
    model = Scripted(lambda prompt, _: reply_to(prompt), usd=0.01, worst_usd=0.01)
    model.fits = lambda _group: True
    cast.add(built, "paid", model)
    settings, before = built.settings_file.read_text(), built.read(QUESTIONS)
    rows = reeltext(built, "build", "--designer", "paid", "--dry-run", "--json")
    assert (model.asked, built.settings_file.read_text()) == ([], settings)
    assert built.read(QUESTIONS) == before
    price = sum(row["usd"] for row in rows)
    assert Study(built.root).estimate_build(designer="paid")["usd"].sum() == pytest.approx(price)

    configure(built, spending_cap_usd=0.035)
    reeltext(built, "build", "--designer", "paid")
    assert len(model.asked) == 3
    configure(built, spending_cap_usd=100)
    reeltext(built, "build")
    assert {q.generator for q in built.read(QUESTIONS)} == {"designer"}
    assert 0 < reeltext(built, "status", "--json")["usd_spent"] <= price
    assert reeltext(built, "build", "--dry-run", "--json") == []


def test_a_checker_needs_a_designer_and_a_designer_its_key(built, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(ReeltextError, match="name a designer too"):
        reeltext(built, "build", "--checker", "offline/other")
    with pytest.raises(ReeltextError, match="OPENAI_API_KEY"):
        reeltext(built, "build", "--designer", "openai/gpt-5.4-mini")
    assert StudyFolder(built.root).settings.questions.designer is None
