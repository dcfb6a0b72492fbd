"""Finds the time in a model's reply."""

import re
from math import inf
from typing import Any

from reeltext.metrics.answers import final_answer
from reeltext.metrics.time_words import UNIT, in_digits, unit_seconds
from reeltext.metrics.unicode import comparable
from reeltext.metrics.wrappers import plain_maths, structure_of

_UNREADABLE_TIME = inf
"""Stands for a time that is named but cannot be read. It is past the end of any video."""

_START = r"(?<![a-z\d.$#_/])(?<!\d[:,'])"
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,12}(?!\d))(?:\.\d{1,20})?"
_AND = r"(?:and|und|et|en|[yei]|и|và|零)"
_THROUGH = rf" ?(?:[-–—~〜至到aà]|to|or|through|until|bis|до|から|에서|{_AND}) ?"
_CUE = (
    r"(?:\b(?:at|around|about|approx(?:imately|\.)?|roughly|from|between|seconds?|t"
    r"|(?:start_?)?time(?:stamp)?|start|it's|it is)(?: is)?|时间|時間)[ :=~≈(\[]{0,4}"
)

_QUOTED = re.compile(
    r"\"[^\"]{0,300}\"|“[^”]{0,300}”|«[^»]{0,300}»|「[^」]{0,300}」|(?<!\w)['‘].{0,300}?['’](?!\w)"
)
_FRAME = re.compile(
    rf"\b(?:frame|image|picture)s? ?(?:number|no\.?|index|is)?[ :#_]{{0,3}}\d++"
    rf"(?:{_THROUGH}\d++)?(?![:.]\d| ?{UNIT})"
)
_NOT_A_MOMENT = re.compile(
    rf"\b(?:(?:duration|length)(?: of| is|:)|lasts|lasting|for|every|last|final|first|out of)"
    rf" (?:about )?(?:{_NUMBER} ?{UNIT}(?:,? ?(?:and )?{_NUMBER} ?{UNIT}){{0,2}}|\d++:[\d:]++)"
    rf"|{_START}(?:{_NUMBER}[ -]?{UNIT},? ?(?:and )?){{1,3}}"
    r"(?:long|video|clip|later|earlier|(?:before|from) the end|after (?!the (?:start|begin|video)))"
    rf"|{_START}\d{{1,2}}(?::\d\d){{0,2}} ?[ap]\.?m\b"
    rf"|(?:^|(?<=at ))-{_NUMBER}|{_START}{_NUMBER}e[+-]?\d++"
)
_CLAUSE_END = re.compile(r"[.!?;](?: |$)|。| but |, (?=it\b|so\b|not\b|maybe|probably|perhaps)")
_ANOTHER_MOMENT = re.compile(
    r"\b(?:is|was|does|did|has|are|can)(?:n?['’]t| ?not)\b(?!.{0,60}\buntil\b)|^ ?not (?!until)"
    r"|\bnot (?:yet|visible|shown|there|at)\b(?!.{0,60}\buntil\b)|\bis (?:blank|absent)"
    r"|\b(?:frames|video|clip) (?:runs?|spans?|covers?|ranges?|(?:are|were) sampled)\b"
)
_LATER = re.compile(r"\b(?:disappear\w*|ends?|until|again|also|gone)\b")
_FIRST = re.compile(r"\b(?:first|appears?|appeared|starts?|begins?)\b")

_GROUPED = re.compile(rf"(^|{_CUE})(\d{{1,2}})[ '](\d{{3}})(?!\d)")
_DECIMAL_COMMA = re.compile(rf"(?<![\d,.:])(\d++),(\d)(?= ?{UNIT})")
_PRIMES = re.compile(r"(?<![\d'\"])(\d{1,3})['′] ?([0-5]\d)(?:\"|''|′′)")
_AMOUNT = re.compile(rf"({_NUMBER})(?:st|nd|rd|th)?[ -]?({UNIT})?")
_MARKED = re.compile(
    rf"{_START}(?:(?P<clock>\d{{1,3}}(?::[0-5]\d){{1,2}}(?:\.\d{{1,9}}|,\d{{3}})?)(?!\d)"
    rf"|(?P<first>{_NUMBER}){_THROUGH}(?P<last>{_NUMBER}) ?(?P<unit>{UNIT})"
    rf"|(?P<amounts>{_NUMBER}(?:st|nd|rd|th)?[ -]?{UNIT}"
    rf"(?:,? ?(?:{_AND} ?)?{_NUMBER} ?{UNIT}){{0,2}}(?: ?[0-5]\d$)?))"
)
_PART_BEFORE = re.compile(
    rf"(?:minut\w{{0,2}}|hours?|stunde|hora|heure|минут.?|[分분]钟?) ?(?:{_AND} )?$"
)
_DIGITS_BEFORE = re.compile(r"(?<![\w.:-])\d{1,2} \d{3}(?!\d)")
_PART_AFTER = re.compile(rf" ?(?:{_AND} )?\d{{1,2}}(?![\d:.]| ?{UNIT})")
_BARE = re.compile(
    rf"(?:^[ ~≈(\[<-]{{0,3}}|¦: ?|{_CUE}){_START}({_NUMBER})(?:(?:{_THROUGH}|, ){_NUMBER})?"
    r"(?=$|[)\]>]| ?[,(](?! ?\d)| (?:in|into|on|when|where|with|the|it|and [a-z]+)\b)"
)
_TIME_KEY = re.compile(
    r"(?:(?:start|begin|first|appear[a-z]*|from)_?)*"
    r"(?:time_?stamps?|times?|moment|at|t|segments?|span|range|interval|时间)?_?(?:in_)?"
    rf"(?P<unit>{UNIT})?"
)


def parse_time(reply: str, duration: float) -> float | None:
    """The moment that a reply names, in seconds; None unless it surely names one in the video.

    A number marked as a time beats a bare one, and a range gives its start. Quoted text, frame
    numbers, lengths and times of day are not moments.
    """
    answer = final_answer(reply, brief=True).strip()
    inside = answer[answer.find("{") : answer.rfind("}") + 1]
    structure = structure_of(answer) or structure_of(inside)
    seconds = _in_prose(answer) if structure is None else _in_structure(structure)
    return round(seconds, 6) if seconds is not None and seconds <= duration else None


def _in_structure(value: Any) -> float | None:
    if isinstance(value, str):
        return _in_prose(value)
    if isinstance(value, list):
        # Four bare numbers are as likely a box as four times.
        is_box = len(value) == 4 and all(re.fullmatch(r"[\d.]+", str(part)) for part in value)
        return _in_structure(value[0]) if value and not is_box else None
    if not isinstance(value, dict):
        return None
    keys = {re.sub(r"[ -]", "_", key.lower()): part for key, part in value.items()}
    named = [key for name in keys if 0 < len(name) < 40 and (key := _TIME_KEY.fullmatch(name))]
    if len(named) > 1 and all(key[0] == key["unit"] for key in named):
        return _in_prose(" ".join(f"{keys[key[0]]} {key[0]}" for key in named))
    for key in named:
        if (seconds := _in_structure(keys[key[0]])) is not None:
            bare = key["unit"] and not re.search(r"[:a-z]", str(keys[key[0]]))
            return seconds * unit_seconds(key["unit"]) if bare else seconds
    holders = (part for part in keys.values() if "{" in str(part) and not isinstance(part, str))
    return _in_structure(next(holders, None))


def _in_prose(prose: str) -> float | None:
    """The time in a text. Of several, the one whose clause says that the text appears counts."""
    lines = plain_maths(comparable(prose)).lower().replace("*", "").replace("`", "").splitlines()
    text = "; ".join(" ".join(line.split()) for line in lines if line.strip()).replace(":; ", ": ")
    text = re.sub(rf"\$({_NUMBER}(?: ?{UNIT})?)\$|\\[()]", r"\1", _PRIMES.sub(r"\1:\2", text))
    text = _FRAME.sub("¦", in_digits(_QUOTED.sub("|", text)))
    text = _NOT_A_MOMENT.sub("|", _DECIMAL_COMMA.sub(r"\1.\2", text))
    clauses = [
        _GROUPED.sub(r"\1\2\3", clause.strip())
        for clause in dict.fromkeys(_CLAUSE_END.split(text))
        if not _ANOTHER_MOMENT.search(clause)
    ]
    for read in (_marked_seconds, _bare_seconds):
        found = {clause: time for clause in clauses if (time := read(clause)) is not None}
        if found:
            rank = {c: bool(_FIRST.search(c)) * 2 - bool(_LATER.search(c)) for c in found}
            best = max(rank.values())
            times = {time for clause, time in found.items() if rank[clause] == best}
            return times.pop() if len(times) == 1 else _UNREADABLE_TIME
    return None


def _bare_seconds(clause: str) -> float | None:
    bare = _BARE.search(clause)
    return _value(bare[1]) if bare else None


def _marked_seconds(clause: str) -> float | None:
    if not (match := _MARKED.search(clause)):
        return None
    start = match.start()
    if match["clock"]:
        fields = reversed(match["clock"].replace(",", ".").split(":"))
        return sum(float(field) * 60.0**place for place, field in enumerate(fields))
    # The rest of a longer time or number, in a spelling that is not known here.
    if _PART_BEFORE.search(clause, max(start - 20, 0), start) or any(
        _DIGITS_BEFORE.match(clause, max(start - back, 0)) for back in (2, 3)
    ):
        return _UNREADABLE_TIME
    if match["unit"]:
        # Falling numbers, as in "Gate 90 - 45 seconds", are no range.
        return min(_value(match["first"]), _value(match["last"])) * unit_seconds(match["unit"])
    total, previous = 0.0, inf
    for number, unit in _AMOUNT.findall(match["amounts"]):
        size = unit_seconds(unit) if unit else previous / 60
        if size >= previous or (not unit and size < 1):
            return total
        total, previous = total + _value(number) * size, size
    return _UNREADABLE_TIME if previous > 1 and _PART_AFTER.match(clause, match.end()) else total


def _value(number: str) -> float:
    return float(number.replace(",", ""))
