"""What only some studies have: a plug-in's task, options, tags and sweeps."""

from dataclasses import dataclass, replace

import polars as pl
import pytest

from reeltext.asking.runner import Runner
from reeltext.cli.output import print_standings
from reeltext.evaluation.predictions import predict
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.evaluation.scores import score
from reeltext.evaluation.sweeps import expand
from reeltext.models import spec
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.built_in.multiple_choice import CHOICE_QUESTIONS, ChoiceQuestion
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.panel import ScorePanel
from reeltext.tasks.rows import Scored
from reeltext.tasks.task import Case, Metric, Task
from tests.support.reports import publish
from tests.support.scripted import Cast, Scripted


@dataclass(frozen=True, kw_only=True)
class CountCase(Case):
    letters: int
    odd: bool


@dataclass(frozen=True, kw_only=True)
class CountResult:
    error: float | None = None
    chance_error: float | None = None


@dataclass(frozen=True, kw_only=True)
class CountScore(CountResult, CountCase, Scored):
    pass


class Counting(Task):
    name, title, about = "counting", "Counting", "Count some text's letters."
    items, case_type, score_row = QUESTIONS, CountCase, CountScore
    metrics = (Metric("error", top=None, lower_is_better=True, right_from=20),)
    axis = "letters"

    def plan(self, item, video, pixels, settings):
        return TASKS["needle"].plan(item, video, pixels, settings)

    def case(self, item, video, reply):
        letters = len(item.answers[0])
        return CountCase(prediction=reply, letters=letters, odd=bool(letters % 2))

    def score(self, case, strangers):
        return CountResult(error=abs(int(case.prediction) - case.letters), chance_error=50)

    def panels(self):
        return [*super().panels(), ScorePanel(title="By parity", by="odd", chart="curves")]


def evaluate(study, task, model):
    runner = Runner(study)
    for domain in ("talks", "sports"):
        predict(study, runner, task, domain, model)
        score(study, runner.ask, task, domain, model)


@pytest.mark.slow
def test_a_plug_in_ranks_lowest_first_and_gets_its_panels_and_causes(scored, monkeypatch, page):
    monkeypatch.setitem(TASKS, "counting", task := Counting())
    monkeypatch.setattr(spec, "ALL_TASKS", tuple(TASKS))
    cast = Cast(monkeypatch)
    for name, reply in (("absurd", "900"), ("near", "5")):
        cast.add(scored, name, Scripted(lambda *_, reply=reply: reply), 'tasks = ["counting"]')
        evaluate(scored, task, name)
    page.goto(publish(scored).as_uri())
    assert "near leads with" in page.inner_text(".findings")
    ranked = pl.read_csv(scored.report / "tables" / "counting-leaderboard.csv")
    assert ranked.select("model", "rank").rows()[:2] == [("near", 1), ("absurd", 2)]
    lengths = sorted({len(question.answers[0]) for question in scored.read(QUESTIONS)})
    columns = page.locator("#table-counting-error-by-letters th.number").all_text_contents()
    assert columns == list(map(str, lengths))
    assert page.locator("#table-counting-causes a[href*='absurd&outcome']").count()
    for table in ("by-letters", "by-odd"):
        page.click("nav a[href='#counting']")
        cell = page.locator(f"#table-counting-error-{table} td.score a").first
        shown = cell.locator("b").inner_text()
        cell.click()
        page.wait_for_selector(f"#explorer.current .lede:has-text('error: {shown}')")


@pytest.mark.slow
def test_options_are_shown_in_the_order_that_was_scored(scored, cast, page):
    asked = scored.read(QUESTIONS, domain="talks")[0]
    item = ChoiceQuestion(**vars(asked), options=("nothing", *asked.answers, "neither"))
    scored.write(CHOICE_QUESTIONS, [item], domain="talks")
    cast.add(scored, "picker", Scripted(lambda *_: "C"))
    evaluate(scored, TASKS["multiple_choice"], "picker")
    page.goto(f"{publish(scored).as_uri()}#questions?board=multiple_choice&model=picker")
    page.click(".list a")
    assert page.inner_text(".chosen [data-column='read as']") == "C"
    assert page.locator(".evidence li").all_inner_texts() == list(item.options)
    assert "A. nothing" in page.text_content(".seen details")


@pytest.mark.slow
def test_origins_stand_apart_and_tags_narrow_the_list(scored, page, capsys):
    table, tags = TASKS["needle"].scores, ("origin:imported", "night")
    imported = scored.read(table, domain="talks", model="oracle")[:2]
    for model in scored.frame(table)["model"].unique():
        rows = scored.read(table, domain="talks", model=model)
        rows = [replace(r, tags=tags) if r.id in {i.id for i in imported} else r for r in rows]
        scored.write(table, rows, domain="talks", model=model)
    page.goto(publish(scored).as_uri())
    assert "1.000 on 2 imported (oracle)" in page.inner_text(".findings")
    assert "generated and 2 imported" in page.inner_text("#table-needle-leaderboard")
    page.click("#table-needle-origins td[data-column=imported] a")
    page.wait_for_selector(".list a")
    assert set(page.locator(".list a").all_inner_texts()) == {row.question for row in imported}
    page.select_option("[name=tag-]", "night")
    page.select_option("[name=tag-origin]", "origin:generated")
    page.wait_for_selector(".nothing")
    print_standings(scored.read(LEADERBOARD), as_json=False)
    assert "generated imported night" in " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
def test_a_sweep_has_a_line_for_each_value_of_the_other_setting(scored, cast, page):
    cast.add(scored, "swept", Scripted(lambda *_: "?"))
    for variant in expand(scored, ["swept"], {"needle.max_frames": [2, 4], "seed": [0, 1]}):
        name = scored.registry.register(variant)
        cast[name] = cast["swept"]
        evaluate(scored, TASKS["needle"], name)
    page.goto(publish(scored).as_uri())
    plot = page.locator("#needle .plot[aria-label*='against frames a request']")
    assert sorted(plot.locator(".series text title").all_text_contents()) == ["seed 0", "seed 1"]
    assert plot.locator("circle").count() == 4
