"""Writes one video's questions with no model: generators propose, and verifiers reject."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from reeltext.files import content_key
from reeltext.questions.context import Context
from reeltext.questions.draft import Draft
from reeltext.questions.funnel import MODEL_ERROR, Funnel
from reeltext.questions.generators.banners import headline_drafts, name_drafts
from reeltext.questions.generators.labels import label_drafts
from reeltext.questions.generators.lone_forms import lone_form_drafts
from reeltext.questions.generators.scoreboards import score_drafts
from reeltext.questions.generators.slides import first_line_drafts
from reeltext.questions.generators.subtitles import subtitle_drafts
from reeltext.questions.spread import spread
from reeltext.questions.timing import exactly_timed
from reeltext.questions.twins import TOLERANCE_SECONDS, twin_of
from reeltext.questions.verifiers import gates
from reeltext.questions.verifiers.blind import blind_gate
from reeltext.questions.verifiers.second_reading import check_second_reading
from reeltext.questions.video_text import VideoText
from reeltext.study.records import FunnelCount, Question
from reeltext.text.likeness import letters

GENERATORS: Sequence[Callable[[VideoText], Iterable[Draft]]] = (
    label_drafts,
    subtitle_drafts,
    score_drafts,
    first_line_drafts,
    name_drafts,
    headline_drafts,
    lone_form_drafts,
)
GATES: Sequence[Callable[[Context, Draft], str | None]] = (
    gates.check_privacy,
    gates.check_key_frame,
    gates.check_wording,
    gates.check_one_place,
)
FURTHER_SCRIPT = "its script is read less surely"
_READINGS_PER_QUESTION = 4
"""How many drafts are read again for each question wanted, so that the cost follows the quota."""
_SETTLING_SECONDS = 2.0
"""By this long after its start, a text has finished fading or sliding in."""


def write_questions(context: Context) -> tuple[list[Question], list[FunnelCount]]:
    """A video's questions in order of time, and the funnel that counts the drafts dropped."""
    wanted = context.settings.questions
    steps = ["written", "quota", "gates", "second_reading"] + ["blind_gate"] * bool(
        wanted.blind_gate
    )
    funnel = Funnel("questions", steps)
    drafts = _drafts_in_turn(context.text) if wanted.templates and wanted.in_english else []
    untried = iter(drafts)
    verified = _verified(context, untried, funnel)
    kept: list[Question] = []
    room = context.quota
    while batch := [question_of(context, draft) for draft in islice(verified, room)]:
        for question, objection in zip(batch, blind_gate(context, batch), strict=True):
            if objection:
                funnel.drop("blind_gate", objection)
            else:
                kept.append(question)
            # A failed request keeps its place, so that the rerun ends as an unbroken run would.
            room -= objection in {None, MODEL_ERROR}
    funnel.drop("quota", "not needed", len(list(untried)))
    kept.sort(key=lambda question: (question.time, question.id))
    return kept, funnel.rows(context.text.video.video_id, len(kept))


def _drafts_in_turn(text: VideoText) -> list[Draft]:
    """Every draft, in the order to try them: the generators take turns, each spread over time."""
    turns = zip_longest(*(_spread_out(generate(text)) for generate in GENERATORS))
    drafts = (draft for turn in turns for draft in turn if draft)
    # Text that is there from the start can have no grounding twin, so it comes last.
    return sorted(drafts, key=lambda draft: draft.shown[0] <= TOLERANCE_SECONDS)


def _spread_out(drafts: Iterable[Draft]) -> list[Draft]:
    by_start = defaultdict(list)
    for draft in drafts:
        by_start[draft.shown[0]].append(draft)
    rounds = zip_longest(*(by_start[start] for start in spread(sorted(by_start))))
    return [draft for each_round in rounds for draft in each_round if draft]


def _verified(context: Context, drafts: Iterable[Draft], funnel: Funnel) -> Iterator[Draft]:
    """The drafts that pass every check, each about a text that no earlier one asks about."""
    asked: set[str] = set()
    readings_left = _READINGS_PER_QUESTION * context.quota
    for draft in drafts:
        subjects = {letters(draft.question), letters(draft.answer.block.text)}
        if subjects & asked:
            funnel.drop("gates", "that text is already asked about")
        elif reason := next(filter(None, (check(context, draft) for check in GATES)), None):
            funnel.drop("gates", reason)
        else:
            readings_left -= 1
            if reason := check_second_reading(context, draft):
                funnel.drop("second_reading", reason)
            else:
                asked |= subjects
                yield exactly_timed(context, draft)
            if not readings_left:
                return


def question_of(context: Context, draft: Draft) -> Question:
    """The table's row for a verified draft."""
    text, wanted, block = context.text, context.settings.questions, draft.answer.block
    (start, end), answer = draft.shown, draft.answer.words
    best = min((start + end) / 2, start + _SETTLING_SECONDS)
    samples = (sample.time for sample in text.samples if start <= sample.time < end)
    models = (text.reader, wanted.filter, wanted.blind_gate)
    return Question(
        id="q-" + content_key(text.video.key, draft.question, answer)[:16],
        video_id=text.video.video_id,
        generator=draft.generator,
        made_by=tuple(dict.fromkeys(filter(None, models))),
        # Such a recogniser makes the same slip on every frame, so a second reading proves less.
        doubt=FURTHER_SCRIPT if block.lines[0].language else None,
        question=draft.question,
        answers=(answer,),
        time=min(samples, key=lambda time: abs(time - best)),
        start=start,
        end=end,
        box=block.box,
        grounding_question=twin_of(context, draft),
        kind=draft.kind,
        role=block.role,
    )
