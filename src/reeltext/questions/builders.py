"""The builders: which generators take turns at a video's quota, and which verifiers follow."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from reeltext.questions.context import Context, Each, Generator, Stream, Verifier
from reeltext.questions.draft import Draft
from reeltext.questions.generators.designer import Designer
from reeltext.questions.generators.neighbours import neighbour_drafts
from reeltext.questions.generators.order import (
    list_drafts,
    subtitle_drafts,
    ticker_drafts,
    title_drafts,
)
from reeltext.questions.generators.roles import role_drafts
from reeltext.questions.generators.scene_designer import SceneDesigner
from reeltext.questions.generators.scenes import scene_drafts
from reeltext.questions.generators.scoreboards import scoreboard_drafts
from reeltext.questions.generators.sentences import sentence_drafts
from reeltext.questions.generators.templates import Templates
from reeltext.questions.generators.values import value_drafts
from reeltext.questions.verifiers.gates import anchored_once
from reeltext.questions.verifiers.one_answer import one_answer
from reeltext.questions.verifiers.second_reading import second_reading
from reeltext.questions.verifiers.wording import no_leak, true_scene, whole_answer
from reeltext.study.sections.building import QuestionSettings


@dataclass(frozen=True)
class Builder:
    """One video's, since generators remember what they have proposed."""

    turns: Sequence[tuple[Generator, int]]
    """Each generator, with the most questions that it may add at this turn."""
    verifiers: Mapping[str, Sequence[Verifier]]
    """By their step in the funnel, the cheapest first."""
    templates: Templates
    most_quoting: int
    """How many questions may quote the screen, which a text search can answer."""


def builder_of(context: Context) -> Builder:
    wanted = context.settings.questions
    if context.settings.builder == 1:
        return _first(wanted, Templates())
    return _second(wanted, Templates(), is_document=context.screen.is_document)


def _first(wanted: QuestionSettings, templates: Templates) -> Builder:
    turns: list[tuple[Generator, int]] = []
    if wanted.designer:
        share = math.ceil(wanted.per_video / 2) if wanted.templates else wanted.per_video
        turns.append((Designer(wanted.designer, share), share))
    if wanted.templates:
        turns.append((templates, wanted.per_video))
    return Builder(turns, {"gates": [Each(anchored_once)]}, templates, wanted.per_video)


def _second(wanted: QuestionSettings, templates: Templates, *, is_document: bool) -> Builder:
    quota, built_in = wanted.per_video, wanted.templates and wanted.in_english
    half, third = math.ceil(quota / 2), math.ceil(quota / 3)
    turns: list[tuple[Generator, int]] = []
    if wanted.designer:
        share = half if built_in else quota
        turns.append((SceneDesigner(wanted.designer, share), share))
    if built_in:
        scenes, named = Stream(scene_drafts), Stream(_by_role_and_order)
        neighbours = Stream(neighbour_drafts)
        turns += [(scenes, quota - third), (named, third), (templates, 1), (neighbours, 2)]
        turns += [(scenes, quota), (named, quota), (neighbours, quota), (templates, quota)]
        turns += [(Stream(sentence_drafts), quota)] * is_document
    verifiers = {
        "gates": [Each(whole_answer), Each(no_leak), Each(anchored_once)],
        "scene": [Each(true_scene)],
        "one_answer": [Each(one_answer)],
        "second_reading": [Each(second_reading)],
    }
    # In a document, people do find a place by its words.
    return Builder(turns, verifiers, templates, quota if is_document else third)


def _by_role_and_order(context: Context) -> Iterator[Draft]:
    """One of each sort in turn, so that no role crowds out the others."""
    sorts = (
        title_drafts,
        subtitle_drafts,
        scoreboard_drafts,
        value_drafts,
        role_drafts,
        ticker_drafts,
        list_drafts,
    )
    for drafts in zip_longest(*(sort(context) for sort in sorts)):
        yield from filter(None, drafts)
