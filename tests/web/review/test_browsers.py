"""Whole jobs on the page, in Chromium and in Firefox."""

from dataclasses import replace

import pytest

from reeltext.review.decisions import LogReader
from reeltext.study.tables import VIDEOS
from tests.support.browser import box_of, text_of, wait_for_text
from tests.support.reviewing import GATE, VIDEO, entries_of, served, small_study

pytestmark = pytest.mark.slow

ANSWER = "#card .truth dd"
SETTLED = "async () => !(await import('./store.js')).store.unsaved"


def test_two_reviewers_at_once_never_meet_on_an_item(tmp_path, open_window):
    # In one video, both have the same order.
    asked = [replace(GATE, id=f"q{n}", answers=(f"A{n}",), time=n / 2) for n in range(14)]
    study = small_study(tmp_path, asked, with_video=True)
    with served(study, "Ada") as one, served(study, "Bo") as other:
        ada, bo = open_window(one), open_window(other)
        seen = {}
        for _ in range(6):
            for name, tab, button in (("Ada", ada, "#accept"), ("Bo", bo, "#reject")):
                wait_for_text(tab, "#state", "unreviewed")
                assert seen.setdefault(text_of(tab, ANSWER), name) == name
                tab.click(button)
                tab.wait_for_function(SETTLED)
    decided = [(one.before["answers"][0], one.reviewer) for one in LogReader(study).read_new()]
    assert (len(decided), dict(decided)) == (12, seen)


def test_the_whole_job_is_done_with_the_mouse_in_a_small_window(tmp_path, open_window):
    study = small_study(tmp_path, with_video=True)
    study.write(VIDEOS, [replace(VIDEO, video_id="quay", key="key-of-quay")], domain="travel2")
    with served(study) as url:
        tab = open_window(url, 800, 600)
        wait_for_text(tab, ANSWER, "B120")
        assert box_of(tab, "#screen")["width"] > 440
        assert box_of(tab, "#undo")["bottom"] <= 600
        wait_for_text(tab, "#places", "Dock B120")
        assert box_of(tab, "#places")["width"] > 300
        tab.click("#screen")
        assert box_of(tab, "#screen")["width"] > 760
        tab.click("#enlarge")

        tab.click("#accept", click_count=2)
        wait_for_text(tab, "#position", "2 of 3")
        tab.click("#next")
        wait_for_text(tab, ANSWER, "007")
        tab.click("#previous")
        tab.click("#edit", click_count=2)
        tab.keyboard.type("Bar")
        tab.click("#save", click_count=2)
        wait_for_text(tab, ANSWER, "007")
        tab.click("#reject")
        tab.click("#undo")
        wait_for_text(tab, "#toast", "Undid your rejection of “007”")
        tab.click("#list")
        tab.click("#queue li:nth-child(2)")
        wait_for_text(tab, ANSWER, "B120")

        tab.click("#add")
        tab.keyboard.type("Who?")
        tab.click("[name=answers]")
        tab.keyboard.type("Me")
        tab.evaluate("() => { video.value = 'key-of-quay'; video.onchange(); }")
        tab.click("#seek")
        tab.click("#save")
        wait_for_text(tab, "#state", "added by Ada")
    *others, added = entries_of(study).values()
    decided = {entry.item.id: entry.state for entry in others if entry.history}
    assert decided == {"dock": "accepted", "gate": "edited"}
    assert entries_of(study)["gate"].item.answers == ("Bar",)
    assert (added.item.video_id, round(added.item.time)) == ("quay", 20)
