"""The page in a real browser, from the keyboard."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from reeltext.tasks.built_in.multiple_choice import CHOICE_QUESTIONS, ChoiceQuestion
from tests.support.reviewing import (
    AGENT,
    DOCK,
    GATE,
    decide,
    entries_of,
    rebuild,
    served,
    small_study,
)

expect.set_options(timeout=20_000)
SEEN = "import('./queue.js').then(({ queue }) => queue.seen.handle)"


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path, with_video=True)


@pytest.fixture
def url(study, page):
    with served(study) as address:
        page.goto(address)
        shows(page, "B120")
        yield address


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def shows(page, *truth):
    expect(page.locator("#card .truth dd")).to_have_text(list(truth))


def saved(page):
    page.evaluate("import('./store.js').then(module => module.sync()).then(() => null)")


def states(study):
    return [entries_of(study)[name].state for name in ("dock", "gate", "agent")]


@pytest.mark.slow
def test_the_doubtful_item_comes_first_with_its_box_and_the_next_is_fetched(page, url):
    expect(page.locator("#doubt")).to_have_text("OCR did not confirm it")
    expect(page.locator("#box")).to_be_visible()
    frame, box = page.locator("#frame").bounding_box(), page.locator("#box").bounding_box()
    assert (box["x"] - frame["x"]) / frame["width"] == pytest.approx(0.25, abs=0.01)
    assert box["height"] / frame["height"] == pytest.approx(1 / 3, abs=0.02)
    fetched = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(name.startswith(url) for name in fetched)
    page.wait_for_load_state("networkidle")
    page.route("**/frames/*", lambda route: route.abort())
    press(page, "j")
    expect(page.locator("#frame")).to_have_attribute("src", "api/videos/key-of-port/frames/2.0000")


@pytest.mark.slow
def test_keys_faster_than_the_server_decide_and_undo_in_order(study, page, url):
    press(page, "r", "a", "r", "u")
    expect(page.locator("#toast")).to_have_text("Undid your rejection of “007”.")
    shows(page, "007")
    assert states(study) == ["rejected", "accepted", "unreviewed"]
    press(page, "a")
    expect(page.locator("#rate")).to_have_text("Correction rate 33% (1 of 3)")


@pytest.mark.slow
def test_a_bad_edit_is_explained_and_keeps_what_was_typed(study, page, url):
    press(page, "e")
    page.keyboard.type("Bar\nare")
    press(page, "Tab", "9", "9", "Enter")
    expect(page.locator("#problem")).to_contain_text("past the video's end")
    press(page, "Alt+ArrowDown", "Alt+t", "Enter")
    shows(page, "B12")
    row = rebuild(study)["dock"]
    assert (row.answers, row.time, row.review) == (("Bar", "are"), 23, "edited")


@pytest.mark.slow
def test_a_question_is_added_at_another_place_of_the_answer(study, page, url):
    press(page, "j")
    expect(page.locator("#places-title")).to_contain_text("1 other place")
    press(page, "p", "n")
    page.keyboard.type("Where to?")
    press(page, "Tab")
    page.keyboard.type("B12\n\n")
    expect(page.locator("#state")).to_have_text("added by Ada")
    *_, added = rebuild(study).values()
    assert (added.question, added.time, added.start) == ("Where to?", 32, 30)


@pytest.mark.slow
def test_the_first_item_of_a_kind_can_be_added(study, page, url):
    rebuild(study, [])
    expect(page.locator("#change")).to_contain_text("no longer in the study")
    press(page, "m")
    expect(page.locator("#empty")).to_be_visible()
    press(page, "n")
    expect(page.locator("#frame")).to_be_visible()
    page.keyboard.type("Which gate?")
    press(page, "Tab")
    page.keyboard.type("B12\n\n")
    shows(page, "B12")


@pytest.mark.slow
def test_space_plays_the_seconds_around_the_evidence(page, url):
    press(page, " ")
    expect(page.locator("#clock")).to_contain_text("0:19")
    assert page.locator("#frame").get_attribute("src").startswith("data:image/jpeg")
    press(page, " ", "0")
    expect(page.locator("#clock")).to_have_text("0:22 / 0:40")


@pytest.mark.slow
def test_dynamics_and_transcriptions_are_reviewed_alike(study, page, url):
    press(page, "2", "p")
    shows(page, "1", "2")
    expect(page.locator("#clock")).to_contain_text("0:10 /")
    press(page, "a", "3", "e", "Backspace", "Enter")
    shows(page, "(no text)")
    entries = entries_of(study)
    assert (entries["score"].state, entries["frame"].item.reference) == ("accepted", "")


@pytest.mark.slow
def test_a_tasks_own_items_get_a_form_with_its_checks(study, page, url):
    item = ChoiceQuestion(**vars(GATE), options=("A1", "B12"))
    rebuild(study, [item], CHOICE_QUESTIONS)
    page.click("#tabs button:has-text('Multiple choice'):has-text('0 / 1')")
    expect(page.locator("#card .options .accepted")).to_have_text("B12")
    press(page, "e")
    page.keyboard.type("C3\n\n")
    expect(page.locator("#problem")).to_contain_text("must be some of the options")
    page.fill("[name=answers]", "A1")
    page.fill("[name=tags]", "Night, blurred")
    press(page, "Control+Enter")
    expect(page.locator("#card .tags dd")).to_have_text(["night", "blurred"])
    assert rebuild(study, [item], CHOICE_QUESTIONS)["gate"].answers == ("A1",)


@pytest.mark.slow
def test_markup_stays_text(study, page, url):
    markup = '<img src=x id="injected"></textarea><b>bold</b>'
    rebuild(study, [replace(GATE, question=markup, answers=(markup,), doubt=markup)])
    page.click("#move-on")
    shows(page, markup)
    press(page, "e")
    expect(page.locator("textarea[name=question]")).to_have_value(markup)
    expect(page.locator("#injected")).to_have_count(0)


@pytest.mark.slow
def test_another_reviewers_decision_is_not_overwritten_and_their_items_are_skipped(
    study, page, url
):
    page.route("**/api/claims", lambda route: route.abort())
    decide(study, "reject", "dock", reviewer="Bo")
    decide(study, "keep", "gate", reviewer="Bo")
    with page.expect_response("**/api/decisions") as response:
        press(page, "a")
    assert (response.value.status, states(study)[0]) == (409, "rejected")
    page.unroute("**/api/claims")
    expect(page.locator("#change")).to_contain_text("Bo rejected this item")
    press(page, "c")
    expect(page.locator("#state")).to_have_text("rejected by Bo")
    page.wait_for_timeout(500)
    press(page, "a")
    shows(page, *AGENT.answers)
    saved(page)
    assert states(study) == ["accepted", "accepted", "unreviewed"]


@pytest.mark.slow
def test_a_change_by_another_is_shown_beside_the_item_and_no_key_replaces_it(study, page, url):
    decide(study, "keep", "dock", reviewer="Bo", answers=["B128"])
    expect(page.locator("#changes ins")).to_have_text("B128")
    shows(page, "B120")
    press(page, "a", "r")
    saved(page)
    assert entries_of(study)["dock"].reviewer == "Bo"


@pytest.mark.slow
def test_undo_names_what_it_undid(study, page, url):
    press(page, "a", "r")
    saved(page)
    decide(study, "keep", "gate", reviewer="Bo")
    press(page, "u")
    undone = "Undid your rejection of “B12”. It stays accepted by Bo."
    expect(page.locator("#toast")).to_have_text(undone)
    assert states(study) == ["accepted", "accepted", "unreviewed"]


@pytest.mark.slow
def test_pickers_match_whole_values_and_have_their_own_rate(study, page, url):
    rebuild(study, [replace(GATE, tags=("talk",)), replace(AGENT, tags=("talks",)), DOCK])
    page.select_option("[name=tag]", "talk")
    shows(page, "B12")
    press(page, "r")
    expect(page.locator("#rate")).to_have_text("Correction rate in this filter 100% (1 of 1)")
    page.select_option("[name=tag]", "")
    page.select_option("[name=state]", "reviewed")
    expect(page.locator("#queue b")).to_have_text(["B12"])


@pytest.mark.slow
def test_the_whole_list_scrolls_and_the_place_outlasts_a_reload_and_a_restart(study, page):
    rebuild(study, [replace(GATE, id=f"q{n}", answers=(f"A{n}",)) for n in range(400)])
    with served(study) as address:
        page.goto(address)
        first = page.inner_text("#card .truth dd")
        page.eval_on_selector("#scroller", "list => list.scrollTop = list.scrollHeight")
        expect(page.locator("#queue b").first).not_to_have_text(first)
        page.locator("#queue li").last.click()
        expect(page.locator("#position")).to_have_text("400 of 400")
        page.eval_on_selector("#scroller", "list => list.scrollTop = 0")
        expect(page.locator("#queue b").first).to_have_text(first)
        seen = page.evaluate(SEEN)
        page.wait_for_url(lambda url: url.endswith(seen))
        page.reload()
        expect(page.locator("#position")).to_have_text("400 of 400")
        page.goto("about:blank")
    with served(study) as address:
        page.goto(address)
        expect(page.locator("#position")).to_have_text("400 of 400")


@pytest.mark.slow
def test_a_decision_that_was_not_saved_comes_back(study, page, url):
    page.route("**/api/decisions", lambda route: route.abort())
    press(page, "a")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    shows(page, "B120")
    expect(page.locator("#state")).to_have_text("unreviewed")


@pytest.mark.slow
def test_a_decision_is_called_accepted_only_once_it_is_stored(study, page, url):
    held = []
    page.route("**/api/decisions", lambda route: held.append(route))
    press(page, "a")
    shows(page, "B12")
    expect(page.locator("#queue .saving")).to_have_count(1)
    expect(page.locator("#tabs small").first).to_have_text("0 / 3")
    assert "Accepted" not in page.inner_text("body")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#toast")).to_contain_text("Accepted “B120”")
    assert states(study)[0] == "accepted"
    expect(page.locator("#tabs small").first).to_have_text("1 / 3")


@pytest.mark.slow
def test_enter_twice_on_a_selected_transcription_loses_nothing(study, page, url):
    press(page, "3", "e", "Enter", "Enter")
    expect(page.locator("#state")).to_have_text("accepted by Ada")
    assert entries_of(study)["frame"].item.reference == "007"


@pytest.mark.slow
def test_a_new_item_past_the_videos_end_is_refused(study, page, url):
    press(page, "n")
    for name, words in {"question": "Who?", "answers": "Me", "time": "1:05"}.items():
        page.fill(f"#editor [name={name}]", words)
    press(page, "Control+Enter")
    expect(page.locator("#problem")).to_contain_text("65 s is past the video's end")


@pytest.mark.slow
def test_the_checkers_rivals_and_the_texts_in_turn_can_be_visited(study, page, url):
    rebuild(study, [replace(DOCK, kind="scene", rivals=(35.0, 5.0))])
    page.reload()
    expect(page.locator("#places span")).to_have_text(["Gate B12", "To B12"])
    page.locator("#places li").last.click()
    expect(page.locator("#frame")).to_have_attribute("src", "api/videos/key-of-port/frames/35.0000")
    press(page, "t")
    expect(page.locator("#places b")).to_have_text(["1.", "2.", "3.", "4."])
    expect(page.locator("#places .own")).to_contain_text("3.")


@pytest.mark.slow
def test_both_moments_of_a_question_are_shown_and_the_second_can_be_edited(study, page, url):
    asked = replace(DOCK, kind="two_moments", second_time=5.0)
    rebuild(study, [asked])
    page.reload()
    expect(page.locator("#places time")).to_have_text(["0:22", "0:05"])
    press(page, "p")
    expect(page.locator("#clock")).to_contain_text("0:05 /")
    press(page, "e")
    page.fill("[name=second_time]", "0:15")
    press(page, "Control+Enter")
    expect(page.locator("#card .second_time dd")).to_have_text("0:15")
    assert rebuild(study, [asked])["dock"].second_time == 15


@pytest.mark.slow
def test_the_filter_takes_letters_that_are_keys_elsewhere(study, page, url):
    press(page, "/")
    page.keyboard.type("agent")
    shows(page, "007")
    page.keyboard.type(" rare")
    expect(page.locator("#empty")).to_have_text("Nothing matches the filter.")
    assert states(study) == ["unreviewed"] * 3


@pytest.mark.slow
def test_a_missing_video_is_named(study, page, url):
    (study.root / "port.mp4").unlink()
    press(page, "ArrowRight")
    expect(page.locator("#no-frame")).to_contain_text("port.mp4")
