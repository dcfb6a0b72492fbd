"""How times are spelled: units in several languages, and English numbers."""

import re

_UNIT_SECONDS = {
    r"milliseconds?|msecs?|ms|毫秒|ミリ秒": 0.001,
    r"hours?|hrs?|h|stunden?|std|horas?|heures?|or[ae]|час(?:а|ов)?|ч|giờ"
    r"|个?小[时時]|時間|[时時]|시간": 3600.0,
    r"minut[a-z]{0,2}|mins?|mn|m|минут[а-я]?|мин|phút|分[钟鐘]?|분": 60.0,
    r"second[eio]?s?|sekund[a-z]{0,2}|segundos?|seconden|se[ckg]s?|s|секунд[а-я]?|сек|с|giây"
    r"|秒[钟鐘]?|초": 1.0,
}
_LETTER = "a-zà-ɏа-яḀ-ỿ"
UNIT = rf"(?:{'|'.join(_UNIT_SECONDS)})(?!(?<=[{_LETTER}])[{_LETTER}])"
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS.split())
}
_WORD = rf"(?:{'|'.join([*NUMBER_WORDS, 'hundred', 'thousand'])})\b"
_SPELLED = re.compile(
    rf"\b{_WORD}(?:(?:[ -]|(?<=hundred) and ){_WORD}){{0,6}}"
    rf"(?=(?: and a half| (?:to|or|and) {_WORD}(?:[ -]{_WORD}){{0,3}})?[ -]{UNIT})"
)
_AND_A_HALF = re.compile(rf"(?<=\d)( ?{UNIT})?(?: and a half| y medi[oa]| et demie?|半| ?반| ?1⁄2)")


def unit_seconds(name: str) -> float:
    return next(size for names, size in _UNIT_SECONDS.items() if re.fullmatch(names, name))


def in_digits(text: str) -> str:
    """A lowercase text with the numbers that stand before a unit written in digits."""
    text = re.sub(r"\bhalf an? (?=minute|hour)", "0.5 ", text)
    text = re.sub(r"\ban? (?=minute|hour)", "1 ", text)
    text = _SPELLED.sub(lambda words: str(spelled_value(words[0])), text)
    return _AND_A_HALF.sub(r".5\1", text)


def spelled_value(words: str) -> int:
    """The value of an English number in lowercase words, such as "two hundred and five"."""
    thousands = rest = 0
    for word in re.split(r" and |[ -]", words):
        if word == "thousand":
            thousands, rest = (rest or 1) * 1000, 0
        else:
            rest = (rest or 1) * 100 if word == "hundred" else rest + NUMBER_WORDS[word]
    return thousands + rest
