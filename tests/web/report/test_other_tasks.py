"""A task that the report has never heard of."""

from dataclasses import dataclass

import polars as pl

from reeltext.asking.runner import Runner
from reeltext.evaluation.predictions import predict
from reeltext.evaluation.scores import score
from reeltext.models import spec
from reeltext.study.tables import QUESTIONS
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


def test_it_is_ranked_lowest_first_and_gets_its_axis_panels_and_causes(scored, monkeypatch, page):
    monkeypatch.setitem(TASKS, "counting", task := Counting())
    monkeypatch.setattr(spec, "ALL_TASKS", tuple(TASKS))
    cast = Cast(monkeypatch)
    for name, reply in (("absurd", "900"), ("near", "5")):
        cast.add(scored, name, Scripted(lambda *_, reply=reply: reply), 'tasks = ["counting"]')
        runner = Runner(scored)
        for domain in ("talks", "sports"):
            predict(scored, runner, task, domain, name)
            score(scored, runner.ask, task, domain, name)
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
