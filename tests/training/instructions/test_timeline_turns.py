import re
from collections import Counter
from random import Random

import pytest

from reeltext.study.settings import Settings
from reeltext.training.instructions.grids import random_grids
from reeltext.training.instructions.timeline_turns import timeline_examples
from tests.support.screens import line, screen_of


def talk(seconds, seed=0):
    """Slides of random lengths, each with a large title and three lines of made-up words."""
    draw, spans, start = Random(seed), [], 0.0
    while start < seconds:
        end = min(seconds, start + draw.randint(30, 300) / 10)
        for row in range(4):
            words = " ".join("".join(draw.choices("bdefgkmnprstu", k=6)) for _ in range(2))
            spans.append(line(words.title(), start, end, y=80 + 120 * row, size=30 if row else 60))
        start = end
    return screen_of(*spans, seconds=seconds)


def turns_of(text, **instructions):
    """Each turn's sort, prompt and reply, with its example."""
    for example in timeline_examples(text, Settings(instructions=instructions)):
        for name, *said in zip(example.item_ids, example.prompts, example.replies, strict=True):
            yield name.partition("-")[0], *said, example


@pytest.mark.parametrize(("seconds", "seed"), [(25, 1), (90, 2), (400, 3)])
def test_every_turn_is_true_of_its_frames(seconds, seed):
    text, sorts = talk(seconds, seed), set()
    for sort, prompt, reply, example in turns_of(text):
        (start,), (end,) = example.clip_starts, example.clip_ends
        frames = {t: [x.text for x in text.at(round(start + t, 6))] for t in example.times}
        quoted = re.findall(r'"(.*?)"', prompt)
        first = {q: next((t for t in frames if q in frames[t]), None) for q in quoted}
        at = frames[float(found[0])] if (found := re.search(r"[\d.]*\d", prompt)) else None
        sorts.add(sort)
        if sort == "when":
            assert float(reply) == first[quoted[0]] > example.times[0]
        elif sort == "order":
            assert [reply] == [q for q in quoted if first[q] < max(first.values())]
        elif sort == "at":
            assert [reply] == [q for q in quoted if q in at]
        elif sort == "largest":
            assert reply == at[0]
        elif reply == "Yes":
            assert first[quoted[0]] is not None
        else:
            assert quoted[0] not in [x.text for x in text.during(start, end)]
    assert sorts >= {"when", "order", "at", "largest"}


def test_turns_follow_the_footage_and_no_place_or_phrase_gives_an_answer_away():
    turns = list(turns_of(talk(600)))
    assert len(turns) >= 5000 / 6
    assert len(turns) > 2.5 * len(list(turns_of(talk(200))))
    times = Counter(reply for sort, _, reply, _ in turns if sort == "when")
    assert max(times.values()) < 0.06 * times.total()
    there = [reply == "Yes" for sort, _, reply, _ in turns if sort == "there"]
    named_first = [p.split('"')[1] == r for sort, p, r, _ in turns if sort in {"order", "at"}]
    for outcomes in (there, named_first):
        assert 0.4 < sum(outcomes) / len(outcomes) < 0.6


def test_views_differ_but_share_their_frames():
    grids = random_grids(talk(600).video, Settings())
    assert len({(len(grid.times), grid.times[1] - grid.times[0]) for grid in grids}) > 25
    shown = [time for grid in grids for time in grid.times]
    assert len(set(shown)) <= 300 < len(shown)
    assert all(0 <= g.start <= g.times[0] and g.times[-1] < g.end <= 600 for g in grids)


def test_the_true_time_counts_from_the_start_of_the_view():
    text = screen_of(line("Oslo Harbour", 107.3, 115), seconds=120)
    whens = [
        turn
        for turn in turns_of(text, time_answer="true", views_per_minute=50)
        if turn[0] == "when"
    ]
    assert {round(float(reply) + e.clip_starts[0], 1) for _, _, reply, e in whens} == {107.3}


def test_a_line_that_was_misread_earlier_is_given_no_later_time():
    spans = line("Oslo Harhovr", 5, 40, confidence=0.6), line("Oslo Harbour", 40, 100)
    for sort, _, _, example in turns_of(screen_of(*spans)):
        assert sort != "when" or not any(
            5 <= example.clip_starts[0] + t < 40 for t in example.times
        )


def test_a_long_videos_line_that_is_read_just_after_a_frame_is_not_taught():
    text = screen_of(line("Oslo Harbour", 107, 200), seconds=300)
    whens = [(reply, example) for sort, _, reply, example in turns_of(text) if sort == "when"]
    assert whens
    for reply, example in whens:
        before = example.times[example.times.index(float(reply)) - 1]
        assert example.clip_starts[0] + before < 105


@pytest.mark.parametrize(
    "span",
    [line("Call 202-555-0143", 30, 60), line("Small print here", 30, 60, size=14)],
    ids=["personal", "too small for the model's frame"],
)
def test_some_lines_are_never_taught(span):
    assert not list(turns_of(screen_of(span)))
