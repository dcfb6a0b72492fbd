"""The report in a real browser, opened from a file."""

import re
import shutil
from dataclasses import replace
from typing import get_args

import pytest

from reeltext.evaluation.results.figures import rounded
from reeltext.evaluation.results.leaderboard import current_scores
from reeltext.evaluation.results.pairing import by_model, difference
from reeltext.review.double import set_double_share
from reeltext.review.session import ReviewSession
from reeltext.study.experiments import ABLATIONS, TRAINING_LOSS, Ablation, TrainingLoss
from reeltext.study.records import QuestionKind
from reeltext.study.tables import QUESTIONS
from reeltext.study.terms import TAG_TERMS
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.task import Metric
from reeltext.text.span import TextRole
from tests.support.browser import box_of, text_of
from tests.support.reports import MARKUP, publish

LOADED = "images => images.every(image => image.complete && image.naturalWidth)"
EACH_CELL = """async () => {
  const pairs = [];
  for (const link of document.querySelectorAll("td:is(.score, .mean, .real, .unproven) a")) {
    const where = Object.fromEntries(new URLSearchParams(link.hash.split("?")[1]));
    const summary = summarise(await requestsAt(where), where, await load(`${where.board}/items`));
    pairs.push([link.firstChild.textContent, summary]);
  }
  return pairs;
}"""

SHOWN = "selector => document.querySelector(selector) !== null"
OFF_SCREEN = """() =>
  [...document.querySelectorAll("nav a, .current :is(td, th, p, dd, select, b, img)")]
  .filter((part) => part.getBoundingClientRect().right > document.documentElement.clientWidth)
  .map((part) => part.outerHTML.slice(0, 80))"""


@pytest.fixture
def report(page, scored_once):
    page.set_default_timeout(20_000)
    page.goto((scored_once.report / "index.html").as_uri())
    return page


def open_cell(report, model, task="needle"):
    report.locator(f"#table-{task}-leaderboard a[href*='model={model}&']").first.click()
    report.wait_for_selector(".list tbody tr")


def pictures_load(tab, selector):
    tab.locator(selector).last.scroll_into_view_if_needed()
    tab.wait_for_function(f"() => ({LOADED})([...document.querySelectorAll('{selector}')])")
    return tab.locator(selector).count()


def test_a_copy_of_the_folder_opens_alone_and_loads_detail_on_demand(page, scored_once, tmp_path):
    folder = shutil.copytree(scored_once.report, tmp_path / "sent #1 é")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((folder / "index.html").as_uri())
    assert [url.rsplit("/", 1)[1] for url in fetched] == ["index.html", "report.js"]
    open_cell(page, "oracle")
    page.locator(".list a").first.click()
    assert pictures_load(page, ".strip img") == 6
    assert pictures_load(page, ".shot img") == 1
    assert all(url.startswith(folder.as_uri()) for url in fetched)


def test_guided_and_reference_rows_stand_apart_and_real_gaps_are_marked(report):
    rows = report.locator("#table-needle-leaderboard tbody")
    assert rows.locator(".protocol .name span").all_inner_texts() == ["oracle", "typist", "joker"]
    assert rows.locator(".protocol .rank").all_inner_texts() == ["1", "1", "3"]
    assert rows.locator(".guided .name span").all_inner_texts() == ["guided"]
    assert set(rows.locator(".reference .rank").all_inner_texts()) == {""}
    gaps = report.locator("#table-needle-gaps td[data-column=ANLS]")
    shown = gaps.locator("a b").all_inner_texts()
    assert [text.split()[1] for text in shown] == ["unproven", "real"]
    assert gaps.locator(".note").all_inner_texts() == ["ahead of typist", "ahead of joker"]


def test_every_cell_opens_to_questions_whose_mean_is_its_score(report):
    pairs = report.evaluate(EACH_CELL)
    assert len(pairs) > 100
    for shown, summary in pairs:
        assert re.findall(r": ([-+]?[\d.]+)", summary)[-1] == shown.split()[0]


def test_the_page_rounds_a_tie_as_the_tables_do(report):
    ties = [0.5625, 0.0125, 0.4375, 1.0005, -0.0004, 0.1 + 0.2125]
    shown = report.evaluate("ties => ties.map(tie => figure({ decimals: 3 }, tie))", ties)
    assert shown == [rounded(Metric("any"), tie) for tie in ties]


def test_outcomes_follow_the_chosen_score(page, scored):
    table, keys = TASKS["grounding"].scores, {"domain": "talks", "model": "oracle"}
    late = {"hit_5": 0.0, "hit_30": 0.0, "missed": True, "cause": "lost"}
    near, *rest = scored.read(table, **keys)
    scored.write(table, [replace(near, hit_5=0.0), *(replace(r, **late) for r in rest)], **keys)
    listed = publish(scored).as_uri() + "#questions?board=grounding&model=oracle&domain=talks"
    for seconds, outcomes in ((60, {"right"}), (30, {"right", "lost"}), (5, {"close", "lost"})):
        page.goto(f"{listed}&metric=hit_{seconds}")
        page.wait_for_selector(f".lede:has-text('within {seconds} s')")
        assert set(page.locator(".list .pill").all_inner_texts()) == outcomes


def test_a_frame_opens_at_the_size_that_the_model_saw_and_the_place_is_kept(report, scored_once):
    width = next(iter(scored_once.usable_videos().values())).width
    for model, given in (("oracle", min(scored_once.settings.frames.size, width)), ("typist", 96)):
        report.goto((scored_once.report / "index.html").as_uri())
        open_cell(report, model)
        report.locator(".list a").first.click()
        report.locator(".strip .shown").first.click()
        report.wait_for_selector(f".viewer p:has-text('{given} ×')")
        assert box_of(report, ".viewer canvas")["width"] == given
    report.click(".viewer button:text('4×')")
    assert box_of(report, ".viewer canvas")["width"] == 4 * given
    assert report.is_visible(".viewer .outline")
    report.keyboard.press("ArrowRight")
    report.keyboard.press("Escape")
    assert report.inner_text(".steps span:has-text(' of ')").startswith("1 of")


def test_choices_outlast_a_reload_and_words_are_found_in_any_order(report, scored_once):
    report.click("nav a[href='#grounding']")
    report.get_by_role("button", name="within 60 s").first.click()
    report.locator("#table-grounding-hit_60-by-domain input").check()
    report.reload()
    assert report.is_visible("#table-grounding-hit_60-by-domain .reference")
    report.click("nav a[href='#leaderboard']")
    open_cell(report, "joker")
    report.select_option("[name=versus]", "oracle")
    report.wait_for_selector("h2:text('joker against oracle')")
    assert "oracle" not in report.locator("[name=model] option").all_inner_texts()
    report.fill(".filters input", "talk1  ONERROR")
    report.reload()
    report.wait_for_selector(".list tbody tr")
    asked = [row for row in scored_once.read(QUESTIONS) if "talk1" in row.video_id]
    assert report.locator(".list tbody tr").count() == len(asked)


def test_the_report_fits_a_phone(open_window, scored_once):
    tab = open_window((scored_once.report / "index.html").as_uri(), 390, 760)
    assert "oracle leads" in text_of(tab, ".findings")
    for section in ("leaderboard", "needle", "frame_ocr", "benchmark", "videos"):
        tab.click(f"nav a[href='#{section}']")
        tab.wait_for_function(SHOWN, arg=f"#{section}.current")
        assert tab.evaluate(OFF_SCREEN) == []
    tab.click("nav a[href='#leaderboard']")
    for link, shown in (("td.score a", ".list"), (".list a", ".replies .strip")):
        tab.click(f".current {link}")
        tab.wait_for_function(SHOWN, arg=f"#explorer.current {shown}")
        assert tab.evaluate(OFF_SCREEN) == []
    tab.click(".shot")
    tab.wait_for_function(SHOWN, arg=".viewer canvas")
    assert 0 < box_of(tab, ".viewer canvas")["left"] < box_of(tab, ".viewer canvas")["right"] < 390


def test_a_question_on_two_moments_pictures_both(page, scored):
    first, *rest = scored.read(QUESTIONS, domain="talks")
    scored.write(QUESTIONS, [replace(first, second_time=0.5), *rest], domain="talks")
    page.goto(f"{publish(scored).as_uri()}#question?board=needle&model=oracle&id={first.id}")
    assert "Second moment" in page.inner_text(".evidence")
    assert pictures_load(page, ".shot img") == 2


def test_reasoning_is_folded_under_its_reply_and_stays_text(report):
    open_cell(report, "typist")
    report.locator(".list a").first.click()
    assert "think" not in report.locator(".chosen").inner_text()
    report.locator(".chosen summary").click()
    assert report.locator(".reasoning .words").all_inner_texts() == [MARKUP]


def test_a_question_shows_every_reply_with_a_character_diff(report):
    open_cell(report, "typist")
    report.locator(".list a").first.click()
    assert report.locator(".chosen ins").inner_text() == "q"
    assert {"oracle", "joker", "guided"} < set(report.locator(".pick th").all_inner_texts())
    assert "evidence" in report.locator(".strip .shown").first.inner_text()
    report.get_by_role("button", name="guided").click()
    assert "enlarged around the text" in report.locator(".seen").inner_text()
    assert pictures_load(report, ".strip img") < 6
    report.keyboard.press("ArrowRight")
    report.wait_for_selector(".steps :text('2 of')")


def test_markup_in_a_question_a_reply_or_a_category_stays_text(report):
    open_cell(report, "joker")
    report.fill(".filters input", "onerror")
    report.locator(".list a", has_text=MARKUP).click()
    assert MARKUP in report.locator("#explorer:has(.chosen) h2").inner_text()
    assert report.locator(".chosen .words").first.inner_text() == MARKUP
    assert f"={MARKUP}" in report.locator("#frame_ocr thead th").all_text_contents()
    assert report.locator("img[src=x]").count() == 0
    assert report.title().startswith(MARKUP)


def test_each_address_has_a_title_of_its_own(report):
    titles = [report.title()]
    for link, shown in [
        ("nav a[href='#needle']", "#needle.current"),
        ("#table-needle-causes td.number a[href*='joker&outcome']", ".list"),
        (".list a", ".replies"),
    ]:
        report.locator(link).first.click()
        report.wait_for_selector(shown)
        titles.append(report.title())
    assert titles[:2] == ["Leaderboard · study · reeltext", "Needle · study · reeltext"]
    assert titles[2].startswith("joker · ")
    assert titles[3].startswith(report.text_content("#explorer h2"))


def test_all_misses_can_be_listed_whatever_their_cause(page, scored):
    table, keys = TASKS["grounding"].scores, {"domain": "talks", "model": "oracle"}
    right, lost, *rest = scored.read(table, **keys)
    missed = [replace(row, hit_5=0.0, missed=True, cause="refused") for row in rest]
    lost = replace(lost, hit_5=0.0, missed=True, cause="lost")
    scored.write(table, [right, lost, *missed], **keys)
    listed = "#questions?board=grounding&model=oracle&domain=talks&metric=hit_5"
    page.goto(publish(scored).as_uri() + listed)
    page.select_option("[name=outcome]", label="all misses")
    page.wait_for_function("() => document.title.includes('all misses')")
    outcomes = page.locator(".list .pill").all_inner_texts()
    assert sorted(outcomes) == ["lost", *["refused"] * len(rest)]


def test_metrics_kinds_and_roles_are_explained_where_they_show(report):
    assert "Levenshtein" in report.inner_text("#table-needle-leaderboard .terms")
    labels = report.locator("#quality .bar > :first-child").all_text_contents()
    assert set(labels) - {"other"} < set(report.locator("#quality dt").all_text_contents())
    open_cell(report, "typist")
    assert "Levenshtein" in report.inner_text("#explorer .terms")


def test_every_built_in_metric_kind_and_role_has_a_meaning_and_no_label_has_two():
    assert all(metric.about for task in TASKS.values() for metric in task.metrics)
    tags = [f"kind:{kind}" for kind in get_args(QuestionKind)]
    tags += [f"role:{role}" for role in get_args(TextRole)]
    assert len({TAG_TERMS[tag].label for tag in tags}) == len(tags)


@pytest.mark.slow
def test_two_reviewers_agreement_is_given_with_its_interval(page, scored):
    set_double_share(scored, 1)
    asked = scored.read(QUESTIONS)
    for name, rejected in (("Ada", None), ("Bo", asked[0].id)):
        session = ReviewSession(scored, name)
        with session.open():
            handles = (h for h, e in session.entries.by_handle.items() if e.form is QUESTIONS)
            session.save(
                [
                    session.reject(entry) if entry.item.id == rejected else session.keep(entry, {})
                    for entry in map(session.find, handles)
                ]
            )
    page.goto(publish(scored).as_uri() + "#benchmark")
    said = page.inner_text("#agreement")
    assert f"same verdict on {len(asked) - 1} of {len(asked)}" in said
    assert re.search(r"95% interval \d+% to \d+%", said)
    assert "Conflicts still to resolve: 1." in said


def test_a_gap_opens_to_the_questions_that_flipped(report, scored_once):
    report.locator("#table-needle-gaps .real[data-column=ANLS] a").click()
    report.wait_for_selector(".list tbody tr")
    assert report.locator("#explorer h2").inner_text() == "typist against joker"
    assert 0 < report.locator(".list tbody tr").count() <= len(scored_once.read(QUESTIONS))


@pytest.mark.slow
def test_any_two_rows_get_the_paired_interval_and_its_verdict(report, scored_once):
    needle = TASKS["needle"]
    rows = by_model(current_scores(scored_once, needle))
    for model, rival, verdict in [
        ("typist", "ocr-lookup", None),
        ("oracle", "random", "real when tested alone"),
        ("oracle", "typist", "unproven"),
    ]:
        report.evaluate(
            "where => location.assign(address('questions', where))",
            {"board": "needle", "model": model, "versus": rival},
        )
        report.wait_for_selector(f"#explorer h2:text-is('{model} against {rival}')")
        said = report.locator("#explorer .lede").inner_text()
        gap = difference(needle.metrics[0], rows[model], rows[rival])
        assert f"(95% interval {gap.ci_low:+.3f} to {gap.ci_high:+.3f})" in said
        assert f"which is {verdict or ('real' if gap.real else 'unproven')}" in said


def test_causes_open_to_their_questions_and_tabs_switch_metrics(report):
    report.click("nav a[href='#grounding']")
    report.get_by_role("button", name="within 60 s").first.click()
    assert report.is_visible("#table-grounding-hit_60-by-domain")
    assert not report.is_visible("#table-grounding-hit_30-by-domain")
    assert "published on other data" in report.inner_text("#table-published-domain-hit_60")
    cell = report.locator("#table-grounding-causes td.number a[href*='joker&outcome']").first
    count = int(cell.locator("small").inner_text())
    cell.click()
    report.wait_for_selector(".list tbody tr")
    assert report.locator(".list tbody tr").count() == count


def test_a_table_is_saved_from_the_page_as_it_is_on_disk(report, scored_once):
    for suffix in ("csv", "md", "tex"):
        name = f"needle-leaderboard.{suffix}"
        with report.expect_download() as saved:
            report.click(f"a[download='{name}']")
        assert saved.value.suggested_filename == name
        assert (
            saved.value.path().read_bytes() == (scored_once.report / "tables" / name).read_bytes()
        )


def test_the_benchmark_and_its_videos_are_described(report):
    assert report.locator("#benchmark figure").count() == 8
    assert "sports, talks" in report.text_content(".warning")
    assert "Correction rate" in report.text_content("#benchmark")
    assert report.locator("#videos details table").count() == 4


def test_an_address_that_leads_nowhere_says_so(report):
    report.evaluate("location.hash = 'question?board=needle&model=oracle&id=gone'")
    assert "no such question" in report.inner_text("#explorer .empty")


@pytest.mark.slow
def test_ablations_and_training_plots_get_a_section(page, scored):
    cell = {"ablation": "tuned", "task": "grounding", "metric": "hit_30", "n": 9, "n_videos": 3}
    worse = {"difference": -0.5, "difference_low": -0.7, "difference_high": -0.3}
    full = Ablation(**cell, arm="full", model="tuned", value=0.75, frames=32)
    plain = Ablation(**cell, **worse, arm="no_it_rope", model="plain", value=0.25, frames=32)
    scored.write(ABLATIONS, [full, plain])
    losses = [TrainingLoss(step=n, stage=1, learning_rate=1, loss=1 / n) for n in range(1, 999)]
    scored.write(TRAINING_LOSS, losses, finetune="tuned")
    publish(scored)
    (scored.report / "loss-tuned.svg").unlink()
    page.goto(publish(scored).as_uri() + "#tuning")
    assert page.inner_text("#tuning .real b") == "-0.500 real"
    assert "0.0401" in page.inner_text("#tuning .published")
    assert pictures_load(page, "#tuning img") == 1
