"""The report in a real browser, opened from a file."""

import shutil

import pytest

from reeltext.study.experiments import ABLATIONS, Ablation
from reeltext.study.tables import QUESTIONS
from tests.support.browser import browser, page  # noqa: F401
from tests.support.reports import MARKUP, publish

LOADED = "images => images.every(image => image.complete && image.naturalWidth)"
EACH_CELL = """async () => {
  const pairs = [];
  for (const link of document.querySelectorAll("td.score a, td.below a")) {
    const where = Object.fromEntries(new URLSearchParams(link.hash.split("?")[1]));
    pairs.push([link.firstChild.textContent, summarise(await requestsAt(where), where)]);
  }
  return pairs;
}"""


@pytest.fixture
def report(page, scored_once):  # noqa: F811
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


def test_a_copy_of_the_folder_opens_alone_and_loads_detail_on_demand(page, scored_once, tmp_path):  # noqa: F811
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
    assert (rows.locator(".unproven").count(), rows.locator(".real").count()) == (1, 1)


def test_every_cell_opens_to_questions_whose_mean_is_its_score(report):
    pairs = report.evaluate(EACH_CELL)
    assert len(pairs) > 100
    for shown, summary in pairs:
        assert float(summary.rsplit(": ", 1)[1]) == pytest.approx(float(shown), abs=0.0011)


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
    assert report.title() == "study · reeltext"


def test_a_gap_opens_to_the_questions_that_flipped(report, scored_once):
    report.locator("#table-needle-leaderboard .real a").click()
    report.wait_for_selector(".list tbody tr")
    assert report.locator("#explorer h2").inner_text() == "typist against joker"
    assert 0 < report.locator(".list tbody tr").count() <= len(scored_once.read(QUESTIONS))


def test_causes_open_to_their_questions_and_tabs_switch_metrics(report):
    report.click("nav a[href='#grounding']")
    report.get_by_role("button", name="within 60 s").click()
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


def test_ablations_and_training_plots_get_a_section(page, scored):  # noqa: F811
    cell = {"ablation": "tuned", "task": "grounding", "metric": "hit_30", "n": 9, "n_videos": 3}
    worse = {"difference": -0.5, "difference_low": -0.7, "difference_high": -0.3}
    full = Ablation(**cell, arm="full", model="tuned", value=0.75, frames=32)
    plain = Ablation(**cell, **worse, arm="no_it_rope", model="plain", value=0.25, frames=32)
    scored.write(ABLATIONS, [full, plain])
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    (scored.report / "loss-tuned.svg").write_text(svg)
    page.goto(publish(scored).as_uri() + "#tuning")
    assert page.inner_text("#tuning .real b") == "-0.500 real"
    assert "0.0401" in page.inner_text("#tuning .published")
    assert pictures_load(page, "#tuning img") == 1
