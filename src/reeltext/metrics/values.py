"""Reads numbers, amounts, dates and times of day, so that equal ones compare equal in any form."""

import re
from dataclasses import dataclass
from fractions import Fraction

from reeltext.metrics.time_words import NUMBER_WORDS, spelled_value

Reading = tuple[str, Fraction]
"""A dimension such as `length`, and an amount in that dimension's base unit."""


@dataclass(frozen=True)
class Amount:
    """A number, with or without a unit."""

    number: Fraction
    readings: frozenset[Reading] = frozenset()
    """Empty without a unit. An ambiguous unit, such as "pounds", gives several."""


@dataclass(frozen=True)
class Date:
    """A date as (year, month, day), with None for a part that is not given."""

    readings: tuple[tuple[int | None, int, int | None], ...]
    """`03/04/2024` has two, and the first takes the day to come first."""


@dataclass(frozen=True)
class Clock:
    """A time of day, or a duration written like one."""

    fields: tuple[int, ...]
    half: str = ""
    """`a` for a.m., `p` for p.m., and empty where neither is given."""


Value = Amount | Date | Clock

# By dimension: the names of each unit, as a pattern, and its size in the base unit.
# `(?-i:m)` keeps the case of a letter, since "5G" is not five grams.
_UNITS = {
    "dollar": {r"(?:us ?)?\$|usd|(?:us )?dollars?|dólares|美元|ドル|달러": "1", "¢|cents?": "0.01"},
    "euro": {"€|eur|euros?|евро|欧元|ユーロ": "1", "cents?": "0.01"},
    "pound": {"£|gbp|pounds?|英镑": "1", "pence": "0.01"},
    "yen": {"¥|jpy|yen|円|日元": "1"},
    "yuan": {"¥|cny|rmb|yuan|元|块": "1"},
    "rupee": {r"₹|inr|rs\.?|rupees?": "1"},
    "won": {"₩|krw|원": "1"},
    "rouble": {r"₽|ro?ubles?|руб(?:лей|ля|ль)?": "1"},
    "share": {"%|per ?cent|prozent|pour ?cent|por ciento|процент(?:а|ов)?": "1"},
    "celsius": {"° ?c|(?:degrees? )?(?:celsius|centigrade)|degrees? c|°|degrees?|度": "1"},
    "fahrenheit": {"° ?f|(?:degrees? )?fahrenheit|degrees? f|°|degrees?": "1"},
    "length": {
        "mm|millimet(?:er|re)s?|毫米": "0.001",
        "cm|centimet(?:er|re)s?|厘米|см": "0.01",
        "(?-i:m)|met(?:er|re)s?|米|м": "1",
        "km|kilomet(?:er|re)s?|公里|千米|км": "1000",
        "inch(?:es)?": "0.0254",
        "ft|foot|feet": "0.3048",
        "yds?|yards?": "0.9144",
        "mi|miles?": "1609.344",
    },
    "area": {r"m\^?2|sq\.? ?m|square met(?:er|re)s?": "1", r"sq\.? ?ft|square feet": "0.09290304"},
    "speed": {"km/h|kmh|kph|kilomet(?:er|re)s (?:per|an) hour": "1", "mph|miles per hour": "1.609"},
    "mass": {
        "mg|milligrams?": "0.001",
        "(?-i:g)|gram(?:me)?s?|克": "1",
        "kgs?|kilos?|kilogram(?:me)?s?|公斤|千克|кг": "1000",
        "oz|ounces?": "28.349523125",
        "lbs?|pounds?": "453.59237",
    },
    "volume": {"ml|millilit(?:er|re)s?|毫升": "0.001", "l|lit(?:er|re)s?|升": "1"},
    "duration": {
        "ms|milliseconds?": "0.001",
        "(?-i:s)|secs?|seconds?|秒": "1",
        "(?-i:m)|mins?|minutes?|分钟": "60",
        "(?-i:h)|hrs?|hours?|小时": "3600",
        "days?": "86400",
        "weeks?": "604800",
    },
    "months": {"months?": "1", "yrs?|years?": "12"},
    "kilobytes": {"kb|kilobytes?": "1"},
    "megabytes": {"mb|megabytes?": "1"},
    "gigabytes": {"gb|gigabytes?": "1"},
    "terabytes": {"tb|terabytes?": "1"},
    "power": {"(?-i:W)|watts?": "1", "kw|kilowatts?": "1000"},
    "voltage": {"(?-i:V)|volts?": "1"},
    "frequency": {"hz|hertz": "1", "khz": "1e3", "mhz|megahertz": "1e6", "ghz|gigahertz": "1e9"},
    "energy": {"kcal|cal|calories": "1"},
}
_MULTIPLIERS = {
    "hundred": 10**2,
    "thousand|k|千(?![米克])": 10**3,
    "[万萬]": 10**4,
    "lakhs?": 10**5,
    "millions?|mio|(?-i:M)": 10**6,
    "[亿億]": 10**8,
    "billions?|bn": 10**9,
    "trillions?": 10**12,
}
_MONTHS = (
    "jan|january|januar|janvier|enero|gennaio|janeiro|января",
    "feb|february|februar|février|febrero|febbraio|fevereiro|февраля",
    "mar|march|märz|mars|marzo|março|марта",
    "apr|april|avril|abril|aprile|апреля",
    "may|mai|mayo|maggio|maio|мая",
    "jun|june|juni|juin|junio|giugno|junho|июня",
    "jul|july|juli|juillet|julio|luglio|julho|июля",
    "aug|august|août|agosto|августа",
    "sep|sept|september|septembre|septiembre|settembre|setembro|сентября",
    "oct|october|oktober|octobre|octubre|ottobre|outubro|октября",
    "nov|november|novembre|noviembre|novembro|ноября",
    "dec|december|dezember|décembre|diciembre|dicembre|dezembro|декабря",
)
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth"

_WORD_END = r"(?!(?<=[a-zà-ɏа-я])[a-zà-ɏа-я])"
_DIGITS = (
    r"(?P<whole>\d{1,3}(?P<group>[,' ])\d{3}(?:(?P=group)\d{3}){0,5}(?!\d)"  # 1,200 and 1 200
    r"|\d{1,3}(?:\.\d{3}){1,5}(?=,\d)|\d{1,3}(?:\.\d{3}){2,5}(?!\d)"  # 1.200,50 and 1.200.000
    r"|\d{1,2}(?:,\d\d){1,3},\d{3}(?!\d)|\d{1,30}|(?=\.\d))"  # 1,20,000
    r"(?:[.,](?P<decimals>\d{1,30})|/(?P<divisor>[1-9]\d?)(?![\d/]))?(?!\d|\.\d)"
)
_NUMBER_WORD = rf"(?:{'|'.join(NUMBER_WORDS)})\b"
_SPELLED = (
    rf"(?P<spelled>{_NUMBER_WORD}"
    rf"(?:(?<=ty)[ -]{_NUMBER_WORD}| (?:hundred|thousand)\b(?:(?: and)? {_NUMBER_WORD})?){{0,6}})"
    rf"|(?P<ordinal>{_ORDINALS})\b"
)
_SIGN = r"(?:-|minus |negative )"
_CURRENCY = r"(?:us ?)?\$|[€£¥₹₩₽]|usd|eur|gbp|jpy|cny|rmb|inr|rs\.?"
_AMOUNT = re.compile(
    rf"(?P<sign>{_SIGN})?(?:(?P<currency>{_CURRENCY}) ?(?P<inner_sign>-)?)?"
    rf"(?:{_DIGITS}(?:(?:st|nd|rd|th)\b)?|{_SPELLED})"
    rf"(?: ?(?P<multiplier>{'|'.join(_MULTIPLIERS)}|(?(currency)[mb]|(?!))){_WORD_END})?",
    re.IGNORECASE,
)
_UNIT_PATTERNS = [
    (re.compile(rf"[ -]?(?:{name}){_WORD_END}", re.IGNORECASE), dimension, Fraction(size))
    for dimension, units in _UNITS.items()
    for name, size in units.items()
]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?(?![\d:])"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_DAY}",
        r"(?P<day>\d\d?)(?P<mark>[-/.])(?P<either>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)(?![-.]?\d)",
        rf"(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?{_DAY} ?[日号일])?",
        rf"{_DAY}\.?[ -]?(?:of |de )?{_MONTH}(?:,?[ -]?(?:de )?{_YEAR})?",
        rf"{_MONTH} ?(?:the )?{_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
    )
]
_HALF = r" ?(?P<half>[ap])(?:\. ?m\b\.?|m\b)"
_CLOCKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(\d\d?)(?:[:.]([0-5]\d)(?::([0-5]\d))?)?{_HALF}",
        r"(\d\d?)[:h]([0-5]\d)(?::([0-5]\d))?(?![\da-z]|[.:]\d)",
        r"(\d\d?)(?:[.:]([0-5]\d))? ?(?:o'clock|uhr)\b",
        r"(\d\d?)[点時시] ?([0-5]?\d)[分분]",
    )
]
_AND = re.compile(r",? ?(?:and )?", re.IGNORECASE)


def value_at(text: str, start: int) -> tuple[Value, int] | None:
    """The value that begins at `start` and the index where it ends, or None if there is none."""
    return _date_at(text, start) or _clock_at(text, start) or _amount_at(text, start)


def states(given: Value, wanted: Value) -> bool:
    """Whether `given` says what `wanted` does. A unit may be missing from either of them."""
    match given, wanted:
        case Amount() as one, Amount() as other:
            if one.readings and other.readings:
                return not one.readings.isdisjoint(other.readings)
            return one.number == other.number
        case Date(readings=ones), Date(readings=others):
            if len(ones) > 1 and len(others) > 1:  # 03/04/2024 is not 04/03/2024.
                return ones == others
            return any(
                all(part in (None, own) for own, part in zip(one, other, strict=True))
                for one in ones
                for other in others
            )
        case Date(readings=ones), Amount(number=year, readings=units):
            return not units and ones[0][0] == year
        case Clock() as early, Clock() as late:
            as_written = early.fields == late.fields and not (early.half and late.half)
            return as_written or _time_of_day(early) == _time_of_day(late)
        case (Clock() as clock, Amount() as amount) | (Amount() as amount, Clock() as clock):
            seconds = sum(field * 60**place for place, field in enumerate(clock.fields[::-1]))
            return not clock.half and ("duration", seconds) in amount.readings
    return False


def same_kind(one: Value, other: Value) -> bool:
    """Whether both could answer one question: two dates, two prices, two bare numbers."""
    if isinstance(one, Amount) and isinstance(other, Amount):
        ones, others = ({name for name, _ in each.readings} or {""} for each in (one, other))
        return not ones.isdisjoint(others)
    return type(one) is type(other)


def _time_of_day(clock: Clock) -> tuple[int, ...]:
    hour, minute, second = (*clock.fields, 0)[:3]
    return (hour % 12 + 12 * (clock.half == "p") if clock.half else hour), minute, second


def _date_at(text: str, start: int) -> tuple[Date, int] | None:
    for match in filter(None, (pattern.match(text, start) for pattern in _DATES)):
        parts = match.groupdict()
        day, year = (int(parts[name]) if parts.get(name) else None for name in ("day", "year"))
        if year is not None and year < 100:
            year += 2000 if year < 70 else 1900
        month = _month(parts.get("month") or parts["either"])
        orders = [(month, day), (day or 0, month)] if "either" in parts else [(month, day)]
        valid = [(year, m, d) for m, d in orders if 1 <= m <= 12 and (d is None or 1 <= d <= 31)]
        if valid:
            # The full stop of "on 3 May." ends the sentence, and is no part of the date.
            return Date(tuple(dict.fromkeys(valid))), match.end() - match[0].endswith(".")
    return None


def _month(written: str) -> int:
    if written.isdigit():
        return int(written)
    named = (re.fullmatch(names, written, re.IGNORECASE) for names in _MONTHS)
    return next(number for number, match in enumerate(named, 1) if match)


def _clock_at(text: str, start: int) -> tuple[Clock, int] | None:
    for match in filter(None, (pattern.match(text, start) for pattern in _CLOCKS)):
        hour, minute, second = (*match.groups(), None)[:3]
        fields = (int(hour or 0), int(minute or 0), *([int(second)] if second else []))
        return Clock(fields, match.groupdict().get("half", "").lower()), match.end()
    return None


def _amount_at(text: str, start: int) -> tuple[Amount, int] | None:
    """A compound such as "1 hour 30 minutes" is one amount."""
    if not (found := _simple_amount_at(text, start)):
        return None
    amount, end = found
    for _ in range(2):
        joint = _AND.match(text, end)
        if not (joint and amount.readings and (rest := _simple_amount_at(text, joint.end()))):
            break
        sums = frozenset(
            (name, size + more)
            for name, size in amount.readings
            for other, more in rest[0].readings
            # The second unit is smaller, and the second part less than one of the first unit.
            if name == other and 0 < more * amount.number < size
            if more * amount.number != size * rest[0].number
        )
        if not sums:
            break
        amount, end = Amount(min(sums)[1], sums), rest[1]
    return amount, end


def _simple_amount_at(text: str, start: int) -> tuple[Amount, int] | None:
    if not (match := _AMOUNT.match(text, start)):
        return None
    number = _number(match) * (-1 if match["sign"] or match["inner_sign"] else 1)
    units, end = _units_at(text, match.end())
    if match["currency"]:
        before = _units_at(match["currency"], 0)[0]
        units, end = before, end if set(before) & set(units) else match.end()
    return Amount(number, frozenset((name, number * size) for name, size in units)), end


def _number(match: re.Match[str]) -> Fraction:
    if match["ordinal"]:
        return Fraction(_ORDINALS.split("|").index(match["ordinal"].casefold()) + 1)
    if match["spelled"]:
        number = Fraction(spelled_value(match["spelled"].casefold()))
    else:
        whole = re.sub(r"\D", "", match["whole"])
        number = Fraction(f"0{whole}.{match['decimals'] or 0}") / int(match["divisor"] or 1)
    if not (word := match["multiplier"]):
        return number
    sizes = (size for name, size in _MULTIPLIERS.items() if re.fullmatch(name, word, re.IGNORECASE))
    return number * next(sizes, 10**6 if word == "m" else 10**9)


def _units_at(text: str, start: int) -> tuple[list[Reading], int]:
    """Each meaning of the longest name of a unit at `start`, and where that name ends."""
    found = [
        (match.end(), dimension, size)
        for pattern, dimension, size in _UNIT_PATTERNS
        if (match := pattern.match(text, start))
    ]
    end = max((end for end, _, _ in found), default=start)
    return [(dimension, size) for own_end, dimension, size in found if own_end == end], end
