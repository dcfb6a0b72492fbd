"""The answering page, and a double review with its conflict, in a real browser."""

from dataclasses import replace
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from reeltext import Study
from reeltext.evaluation.questionnaire import Questionnaire
from reeltext.review.answers import read_answers
from reeltext.web.review.server import serve_questions
from tests.support.browser import box_of, text_of, wait_for_text
from tests.support.reviewing import GATE, VIDEO, entries_of, rebuild, served, small_study

expect.set_options(timeout=20_000)
SECRET = replace(GATE, answers=("Zebra",), grounding_question='When does "Zebra" first appear?')


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path, [SECRET], with_video=True)


@pytest.mark.slow
def test_a_person_answers_each_task_with_the_video(study, open_window):
    with Study(study.root).answer("Ada", tasks=["needle", "grounding", "frame_ocr"]) as server:
        tab = open_window(server.url, 800, 600)
        wait_for_text(tab, "#prompt", "Which gate is named?")
        assert box_of(tab, "#pass")["bottom"] <= 600
        tab.click("#play")
        wait_for_text(tab, "#clock", "0:02")
        tab.click("#play")
        tab.click("#reply")
        tab.keyboard.type("zebra")
        tab.click("#submit")
        wait_for_text(tab, "#prompt", "first appear")
        tab.click("#on")
        tab.click("#take-time")
        tab.click("#submit")
        wait_for_text(tab, "#task", "Frame OCR")
        assert text_of(tab, "#rate") == "2 answered, 1 to go"
        tab.click("#pass")
        wait_for_text(tab, "#empty", "No question is left")
    replies = [(answer.task, answer.reply) for answer in read_answers(study)]
    assert replies == [("needle", "zebra"), ("grounding", "1 s"), ("frame_ocr", "")]


@pytest.mark.slow
def test_no_response_that_the_answering_page_can_fetch_holds_the_answer(study, page):
    responses = []
    page.on("response", lambda response: responses.append(response))
    questionnaire = Questionnaire(study, "Ada")
    needle, twin, *_others = questionnaire.questions
    with serve_questions(questionnaire) as server, served(study) as review:
        page.goto(server.url)
        expect(page.locator("#frame")).to_have_attribute(
            "src", f"api/videos/{needle}/frames/0.0000"
        )
        assert not [one.url for one in responses if b"Zebra" in one.body()]
        assert set(page.request.get(server.url + "api/question").json()["question"]) == {
            *("key", "task", "prompt", "asksForTime", "start", "end", "ratio")
        }
        handle, token = entries_of(study)["gate"].handle, server.url.split("/")[-2]
        refused = [
            f"{server.url}api/items",
            f"{server.url}api/items/{handle}/moments",
            f"{server.url}api/videos/{twin}/frames/1.0",
            f"{server.url}api/videos/{VIDEO.key}/frames/1.0",
            urljoin(review, f"/{token}/api/items"),
        ]
        assert [page.request.get(url).status for url in refused] == [404, 404, 409, 409, 403]


@pytest.mark.slow
def test_an_answer_that_was_not_stored_stays_in_its_box_and_a_restart_carries_on(study, page):
    with serve_questions(Questionnaire(study, "Ada")) as server:
        page.goto(server.url)
        expect(page.locator("#task")).to_have_text("Needle")
    page.keyboard.type("zebra\n")
    expect(page.locator("#problem")).to_contain_text("Not saved")
    with serve_questions(Questionnaire(study, "Ada")):
        page.keyboard.press("Enter")
        expect(page.locator("#task")).to_have_text("Grounding")
    assert [answer.reply for answer in read_answers(study)] == ["zebra"]


@pytest.mark.slow
def test_a_double_review_is_blind_and_its_conflict_is_resolved_on_the_page(study, page):
    with Study(study.root).review("Ada", double=1) as ada, served(study, "Bo") as bo:
        page.goto(ada.url)
        expect(page.locator("#badges")).to_contain_text("for two reviewers")
        page.keyboard.press("e")
        page.keyboard.type("Zebras\n\n")
        expect(page.locator("#state")).to_have_text("edited by Ada")

        page.goto(bo)
        expect(page.locator("#state")).to_have_text("unreviewed")
        expect(page.locator("#card .truth dd")).to_have_text("Zebra")
        feed = page.request.get(bo + "api/items").text()
        assert "Zebras" not in feed
        assert "Ada" not in feed
        page.keyboard.press("r")
        expect(page.locator("#conflicts")).to_have_text("1 conflict")
        assert rebuild(study, [SECRET]) == {}

        page.keyboard.press("2")
        page.click("#conflicts")
        expect(page.locator("#verdicts p")).to_have_text(["Ada edited it.", "Bo rejected it."])
        expect(page.locator("#verdicts ins").first).to_have_text("Zebras")
        page.locator("#verdicts button").first.click()
        expect(page.locator("#state")).to_have_text("edited by Bo")
        expect(page.locator("#conflicts")).to_be_hidden()
    assert rebuild(study, [SECRET])["gate"].answers == ("Zebras",)
