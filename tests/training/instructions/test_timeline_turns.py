import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from reeltext.study.settings import Settings
from reeltext.training.instructions.grids import tiled_grids
from reeltext.training.instructions.sightings import Sightings
from reeltext.training.instructions.timeline_turns import random_grids, timeline_examples
from tests.support.screens import line, screen_of

AS_FILMED = {"views_per_moment": 0, "views_per_minute": 10}
BOTH_KINDS = pytest.mark.parametrize("kind", [{}, AS_FILMED], ids=["shuffled", "as filmed"])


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


def source_times(example):
    """Where in the video each of an example's frames is."""
    if len(example.clip_starts) > 1:
        return example.clip_starts
    return [round(example.clip_starts[0] + time, 6) for time in example.times]


@BOTH_KINDS
@pytest.mark.parametrize(("seconds", "seed"), [(25, 1), (90, 2), (400, 3)])
def test_every_turn_is_true_of_its_frames(seconds, seed, kind):
    text, sorts = talk(seconds, seed), set()
    for sort, prompt, reply, example in turns_of(text, **kind):
        places = zip(example.times, source_times(example), strict=True)
        frames = {shown: [x.text for x in text.at(time)] for shown, time in places}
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
            assert first[quoted[0]] is None
            if kind:
                (start,), (end,) = example.clip_starts, example.clip_ends
                assert quoted[0] not in [x.text for x in text.during(start, end)]
    assert sorts >= {"when", "order", "at", "largest"}


@BOTH_KINDS
def test_turns_follow_the_footage_and_no_place_or_phrase_gives_an_answer_away(kind):
    turns = list(turns_of(talk(600), **kind))
    assert len(turns) >= 5000 / 6
    assert len(turns) > 2.5 * len(list(turns_of(talk(200), **kind)))
    times = Counter(reply for sort, _, reply, _ in turns if sort == "when")
    assert max(times.values()) < 0.06 * times.total()
    there = [reply == "Yes" for sort, _, reply, _ in turns if sort == "there"]
    named_first = [p.split('"')[1] == r for sort, p, r, _ in turns if sort in {"order", "at"}]
    for outcomes in (there, named_first):
        assert 0.4 < sum(outcomes) / len(outcomes) < 0.6


def test_stretches_differ_but_share_their_frames():
    grids = random_grids(talk(600).video, [], Settings(instructions=AS_FILMED))
    assert len({(len(grid.times), grid.times[1] - grid.times[0]) for grid in grids}) > 25
    shown = [time for grid in grids for time in grid.times]
    assert len(set(shown)) <= 300 < len(shown)
    for grid in grids:
        ((start, end),) = grid.clips
        assert 0 <= start <= grid.times[0] < grid.times[-1] < end <= 600


@pytest.mark.parametrize("seed", range(5))
def test_shuffles_need_one_frame_for_each_slide(seed):
    text, settings = talk(300, seed), Settings()
    moments = Sightings(text, settings.frames.size).moments()
    slides = sorted({(span.start, span.end) for span in text.spans if span.end - span.start >= 2})
    assert [start < x < end for x, (start, end) in zip(moments, slides, strict=True)] == [
        True
    ] * len(slides)
    views = [grid.view(text.file, settings) for grid in random_grids(text.video, moments, settings)]
    frames = [view.video.frame_key(time) for view in views for time in view.times]
    assert len(set(frames)) == len(moments) < len(frames) / 10


@pytest.mark.parametrize("seconds", [30, 80, 84.9, 97, 160, 333.3])
def test_tiles_cover_a_video_with_frames_that_they_share(seconds):
    grids = list(tiled_grids(talk(seconds).video, 16, 5.0))
    times = sorted({time for grid in grids for time in grid.times})
    assert {grid.duration for grid in grids} == {min(80, seconds)}
    assert len(times) == max(16, int(seconds // 5))
    assert seconds - 10 < times[-1] < seconds


def test_the_true_time_counts_from_the_start_of_the_view():
    text = screen_of(line("Oslo Harbour", 107.3, 115), seconds=120)
    whens = [
        turn
        for turn in turns_of(text, time_answer="true", views_per_moment=0, views_per_minute=50)
        if turn[0] == "when"
    ]
    assert {round(float(reply) + e.clip_starts[0], 1) for _, _, reply, e in whens} == {107.3}


@BOTH_KINDS
def test_a_line_that_was_misread_earlier_is_given_no_later_time(kind):
    misread, read = line("Oslo Harhovr", 5, 40, confidence=0.6), line("Oslo Harbour", 40, 100)
    others = line("Lost Property", 5, 40, y=300), line("Ticket Office", 0, 5, y=300)
    turns = turns_of(screen_of(misread, read, *others), **kind | {"views_per_moment": 20})
    whens = [turn for turn in turns if turn[0] == "when" and "Oslo" in turn[1]]
    assert whens
    for _, _, reply, example in whens:
        before = source_times(example)[: example.times.index(float(reply))]
        assert not any(5 <= time < 40 for time in before)


def test_a_long_videos_line_that_is_read_just_after_a_frame_is_not_taught():
    text = screen_of(line("Oslo Harbour", 107, 200), seconds=300)
    turns = turns_of(text, **AS_FILMED)
    whens = [(reply, example) for sort, _, reply, example in turns if sort == "when"]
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
    assert not list(turns_of(screen_of(span), views_per_minute=10))


def taught(text):
    prompts = (prompt for _, prompt, _, _ in turns_of(text, views_per_moment=20))
    return {words for prompt in prompts for words in re.findall(r'"(.*?)"', prompt)}


def test_words_that_come_back_smaller_are_taught_only_where_the_text_is_exact():
    logo = line("Harbour News", 0, 20, y=500), line("Harbour News", 60, 80, y=500, size=14)
    slide = line("Lost Property", 25, 40), line("Lost Property", 85, 95)
    text = screen_of(*logo, *slide, line("Ticket Office", 42, 55))
    assert taught(text) == {"Lost Property", "Ticket Office"}
    assert "Harbour News" in taught(replace(text, reader=None))


def test_a_line_is_doubted_by_the_scale_of_its_own_recogniser():
    text = screen_of(
        line("Lost Property", 0, 20, confidence=1.0),
        line("Ticket Office", 20, 40, confidence=0.96),
        line("Главный вокзал", 40, 60, confidence=0.96, language="ru"),
    )
    assert taught(text) == {"Lost Property", "Главный вокзал"}
