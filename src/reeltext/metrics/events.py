"""How much of a run of changing values a description reports."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from Levenshtein import ratio

from reeltext.metrics.answers import final_answer
from reeltext.metrics.time_words import UNIT
from reeltext.metrics.unicode import comparable
from reeltext.metrics.wrappers import structure_of

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d++)(?:\.\d++)?"
_SIGN = r"(?<![\w)%-])(?<!\d )-[$€£¥]?(?=\d)"
_JOIN = r" ?[-–:/] ?"
_CLOCK = r"(?<![\d:])\d{1,3}(?::[0-5]\d){1,2}(?:\.\d++)?(?!\d)"
_TIMES = (
    rf"\b(?:at|by|after|around) {_CLOCK}"
    rf"|^[-•(\[ ]{{0,4}}{_CLOCK}(?:{_JOIN}{_CLOCK}(?=[)\]:]| -))?[)\]]?(?= ?[-–—:→|]? ?[^\s,.])"
    rf"|[(\[]{_CLOCK}[)\]]"
)
_AMOUNTS = rf"(?<![\d.,])(?<!\d[-–:]){_NUMBER}(?:[-–]{_NUMBER})? ?(?![mh]\b){UNIT}"
_LIST_MARKERS = r"(?m)^ *+\(?\d{1,2}[.)] ++(?=\S)"
_FRAMES = (
    r"\b(?:frame|image|step)s? ?[#_]?\d++(?:(?:[-–]| to | and )\d++)?"
    r"|(?<!\d)\d++(?:st|nd|rd|th) (?:frame|image)|第\d++[帧幀张]"
)
_WHEN = re.compile(r"\b(?:time ?(?:stamp)?s?|t|sec(?:ond)?s?|frames?|index|step|no)\b|#|时间")


def event_f1(description: str, values: Sequence[str], label: str = "") -> float:
    """F1 of the values that a description reports, matched in order against the true ones."""
    # This ratio is twice the longest common subsequence over the summed lengths, which is F1.
    return ratio(*compared_values(description, values, label))


def label_in(question: str) -> str:
    """The name that a question quotes for its value, such as "Player 1"; empty with none."""
    quoted = re.search(r'["“]([^"”]+)["”]', question)
    return quoted[1] if quoted else ""


def compared_values(
    description: str, values: Sequence[str], label: str = ""
) -> tuple[list[str], list[str]]:
    """The values that a description reports, and the true ones, as `event_f1` compares them.

    A value said twice running counts once. Times, frame numbers, list numbering and the value's
    own `label`, as in "Player 1", are not values.
    """
    shown = [comparable(value).lower() for value in values]
    truth = _without_repeats([_canonical(value) for value in shown])
    label = comparable(label).lower()
    # NFKC would make a Chinese comma look like a decimal one.
    answer = final_answer(description, values).replace("，", ", ")
    text = _as_prose(comparable(answer).lower().strip(), label)
    text = re.sub(_LIST_MARKERS, "", text)
    if label:
        text = re.sub(rf"(?<![a-z]){re.escape(label)}(?!\d)", " ", text)
    known = set(truth)
    # "It starts at 21:19" may well be a score.
    times = _TIMES if any("-" in value[1:] for value in truth) else _CLOCK
    text = re.sub(times, lambda t: t[0] * (_canonical(t[0]) in known) + " ", text, flags=re.M)
    text = re.sub(_FRAMES, " ", text)
    if not any(re.search(_AMOUNTS, value) for value in shown):
        text = re.sub(_AMOUNTS, lambda t: t[0] * ("分" in t[0] and _canonical(t[0]) in known), text)
    if not any(re.search(r"\d{4}", value) for value in truth):
        text = text.replace(",", ", ")  # 850,720 is then two values, not one.
    reported = _without_repeats([_canonical(found) for found in re.findall(_shape(truth), text)])
    return reported, truth


def _as_prose(text: str, label: str) -> str:
    """The text less the time fields of its JSON or tables, unless `label` names that field."""

    def says_when(name: str) -> bool:
        return name.strip() != label and bool(_WHEN.search(name.replace("_", " ")))

    def leaves(value: Any) -> Iterator[str]:
        if isinstance(value, dict):
            parts = [
                part
                for name, part in value.items()
                if isinstance(part, list | dict) or re.search(r"\d", name) or not says_when(name)
            ]
            yield from leaves(parts or list(value.values()))
        elif isinstance(value, list):
            yield from (leaf for part in value for leaf in leaves(part))
        elif isinstance(value, str):
            yield value

    if (structure := structure_of(text)) is not None:
        return " ; ".join(leaves(structure))
    lines, dropped = [], None
    for line in text.replace("*", "").splitlines():
        cells = line.strip().strip("|").split("|")
        if not line.lstrip().startswith("|"):
            dropped = None
        elif dropped is None:
            dropped = {place for place, name in enumerate(cells) if says_when(name)}
        kept = [cell for place, cell in enumerate(cells) if place not in (dropped or ())]
        lines.append(" ; ".join(kept) if dropped else line)
    return "\n".join(lines)


def _shape(truth: Sequence[str]) -> str:
    """A pattern for anything that could be one of these values: joined numbers, or a word."""
    words = [
        rf"(?<![a-z]){re.escape(value)}(?![a-z])"
        for value in set(truth)
        if not re.search(r"\d", value)
    ]
    joins = max((value[1:].count("-") for value in truth), default=0)
    joined = f"(?:{_JOIN}{_NUMBER}){{0,{joins}}}"
    return "|".join([*sorted(words, key=len, reverse=True), f"(?:{_SIGN})?{_NUMBER}{joined}"])


def _canonical(value: str) -> str:
    numbers = [
        re.sub(r"\d", lambda digit: str(int(digit[0])), number.replace(",", ""))
        for number in re.findall(_NUMBER, value)
    ]
    sign = "-" if re.match(rf"\D*?{_SIGN}", value) else ""
    return sign + "-".join(number.lstrip("0") or "0" for number in numbers) or value.strip()


def _without_repeats(values: Sequence[str]) -> list[str]:
    return [value for value, _run in groupby(values)]
