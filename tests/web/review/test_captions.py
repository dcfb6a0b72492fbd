"""Captions on the page, in a real browser."""

import pytest
from playwright.sync_api import expect

from reeltext.study.records import ClipCaption
from reeltext.study.tables import CLIP_CAPTIONS
from tests.support.reviewing import rebuild, served, small_study

CAPTION = ClipCaption(
    id="caption",
    video_id="port",
    generator="captioner",
    start=0.0,
    end=40.0,
    caption='A sign says "Gate B12", and a later one names an agent. ' * 6,
    questions=("Which gate is named?", "What is the agent's number?"),
    replies=("B12.", "001."),
)


@pytest.mark.slow
def test_a_reply_of_a_dialogue_is_corrected(tmp_path, page):
    study = small_study(tmp_path, with_video=True)
    rebuild(study, [CAPTION], CLIP_CAPTIONS)
    with served(study) as address:
        page.goto(address)
        expect(page.locator("#card")).to_contain_text("B120", timeout=20_000)
        page.click("#tabs button:has-text('Captions')")
        expect(page.locator("#card")).to_contain_text("names an agent", timeout=20_000)
        page.keyboard.press("e")
        page.locator("textarea[name=replies]").fill("B12.\n007.")
        with page.expect_response("**/decisions"):
            page.locator("#editor").evaluate("form => form.requestSubmit()")
    assert rebuild(study, [CAPTION], CLIP_CAPTIONS)["caption"].replies == ("B12.", "007.")
