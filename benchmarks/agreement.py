"""How often each score of an open question agrees with a label of right or wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from random import Random

from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.scores import judged
from reeltext.metrics.reasoning import without_reasoning
from reeltext.study.folder import StudyFolder
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.user_tables.cells import BadCell, parse_answers, parse_reply
from reeltext.tasks.built_in.needle import Needle, NeedleCase

TUNING, HELD_OUT = HALVES = ("tuning", "held out")
_SCORES = ("relaxed_accuracy", "accuracy", "anls", "judge")
_VERDICTS = dict.fromkeys(["1", "true", "yes", "right", "correct"], True)
_VERDICTS |= dict.fromkeys(["0", "false", "no", "wrong", "incorrect"], False)
_NEEDLE = Needle()


@dataclass(frozen=True)
class LabelledReply:
    """A reply, with the label's verdict on it and that of each score."""

    case: NeedleCase
    half: str
    is_right: bool
    credited: dict[str, bool | None]
    """By score. ANLS credits a reply with any part marks. None where the judge gave no verdict."""


def read_replies(file: Path, seed: int) -> list[LabelledReply]:
    """A file's replies, scored as a study would. All replies to one question share a half."""
    replies = []
    for row in read_rows(file, ["question", "reference", "reply", "label"], ["judge"]):
        try:
            replies.append(_labelled(row, seed))
        except BadCell as error:
            raise ReeltextError(f"{file}, line {row.line}: {error}.") from error
    return replies


def with_verdicts(
    replies: Sequence[LabelledReply], study: StudyFolder, judge: str
) -> list[LabelledReply]:
    """The replies with a judge's verdicts, in place of those in the file."""
    runner = Runner(study)
    cases = judged(_NEEDLE, [reply.case for reply in replies], runner.ask, judge)
    scores = (_NEEDLE.score(case, []).judge_accuracy for case in cases)
    return [
        replace(reply, credited=reply.credited | {"judge": None if score is None else score > 0})
        for reply, score in zip(replies, scores, strict=True)
    ]


def agreement_rows(replies: Sequence[LabelledReply]) -> list[dict[str, object]]:
    """A row for each half and score. A rate of false credit is a share of the wrong replies."""
    rows: list[dict[str, object]] = []
    for half, score in product(HALVES, _SCORES):
        own = [r for r in replies if r.half == half and r.credited[score] is not None]
        if not own:
            continue
        wrong = [reply for reply in own if not reply.is_right]
        false_credits = sum(bool(reply.credited[score]) for reply in wrong)
        agreed = sum(reply.credited[score] == reply.is_right for reply in own)
        rows.append(
            {
                "half": half,
                "score": score,
                "replies": len(own),
                "agreement": agreed / len(own),
                "wrong_replies": len(wrong),
                "false_credits": false_credits,
                "false_credit_rate": false_credits / len(wrong) if wrong else None,
            }
        )
    return rows


def tuning_errors(replies: Sequence[LabelledReply]) -> list[dict[str, object]]:
    """Where relaxed accuracy and the label disagree. The held-out half is never shown."""
    return [
        {
            "question": reply.case.question,
            "reference": reply.case.answers,
            "reply": reply.case.prediction,
            "is_right": reply.is_right,
        }
        for reply in replies
        if reply.half == TUNING and reply.credited["relaxed_accuracy"] != reply.is_right
    ]


def _labelled(row: SheetRow, seed: int) -> LabelledReply:
    question, answers = row.text("question"), row.parse("reference", parse_answers)
    if not answers or (is_right := _verdict(row, "label")) is None:
        raise BadCell("give it a reference and a label")
    reply = without_reasoning(row.parse("reply", parse_reply), answers)
    case = _NEEDLE.as_replied(NeedleCase(prediction=reply, answers=answers, question=question))
    result = _NEEDLE.score(case, [])
    credited = {score: getattr(result, score) > 0 for score in _SCORES[:-1]}
    half = Random(f"{seed}/{question}").choice(HALVES)
    return LabelledReply(case, half, is_right, credited | {"judge": _verdict(row, "judge")})


def _verdict(row: SheetRow, column: str) -> bool | None:
    if (word := row.text(column).lower()) and word not in _VERDICTS:
        raise BadCell(f"{column}: {word[:40]!r} is no verdict. Write right or wrong")
    return _VERDICTS.get(word)
