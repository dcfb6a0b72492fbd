"""A multiple-choice question's options and right answers, as people and data sets write them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from string import ascii_uppercase as LETTERS  # noqa: N812

from reeltext.formats.reading import tidy
from reeltext.study.records import Question
from reeltext.study.sheets import SheetRow
from reeltext.study.user_tables.cells import BadCell, is_blank, load_json, parse_answers, parse_text
from reeltext.tasks.built_in.multiple_choice import ChoiceQuestion, problem_with

OPTIONS_COLUMN = ("options", "choices", "candidates", "option")
_OWN_COLUMN = re.compile(r"(?:(?:option|choice|opt)_?(?:([a-z])|(\d\d?))|([a-j])|a(\d))")
_LABEL = r"[(（]?{}(?:[)）、．：]|[.:](?=\s|[^\x00-\x7f]|\w\w)|\s+[-–]\s)\s*"
_SEPARATORS = (r"[\r\n]+", r"\|", r"[;；]")
_LISTING_COMMA = re.compile(r"(?<!\d)[,，]|[,，](?!\d)|，(?!\d{3}\b)|、")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)(?!\d{3}\b)")
"""Between digits, as in `3,20` or `1,2,3`, but not the one of `1,000`."""
_PRICES = re.compile(r"(?:\d+,\d\d,)+\d+,\d\d")


def option_columns(row: SheetRow) -> list[str]:
    """The columns that hold one option each, such as `option_a`, `choice_1` or `a`, in order."""
    found = (match for name in row.cells if (match := _OWN_COLUMN.fullmatch(name)))
    places = {m[0]: "".join(filter(None, m.groups())).zfill(2) for m in found}
    return sorted(places, key=places.__getitem__) if len(places) > 1 else []


def options_in(row: SheetRow) -> tuple[str, ...]:
    """A row's options, or none for an open question."""
    if not is_blank(row.cells.get("options")):
        return row.parse("options", parse_options)
    cells = {name: tidy(row.text(name)) for name in option_columns(row)}
    options = list(cells.values())
    while options and not options[-1]:
        options.pop()
    if "" in options:
        raise BadCell(f"{list(cells)[options.index('')]}: it is empty. Fill the options in order")
    return _unlabelled(options)


def parse_options(value: object) -> tuple[str, ...]:
    """The options in a list, in a table by letter, or in one text with labels or separators."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValueError):
            value = load_json(parse_text(value))
    if isinstance(value, Mapping):
        by_letter = {str(key).upper(): text for key, text in value.items() if not is_blank(text)}
        if sorted(by_letter) != list(LETTERS[: len(by_letter)]):
            raise BadCell("its keys are not A, B, C and so on. Give a list")
        value = [by_letter[letter] for letter in sorted(by_letter)]
    options = [tidy(option) for option in parse_answers(value)]
    if len(options) == 1:
        options = _at_labels(options[0]) or split_text(options[0])
    return _unlabelled(options)


def was_split_at_commas(row: SheetRow) -> bool:
    """Whether a row's options were split at commas, which options often hold themselves."""
    cell = row.cells.get("options")
    text = cell.strip() if isinstance(cell, str) else ""
    return "," in text and not re.search(r"[\r\n|;；]|^[\[{]", text) and not _at_labels(text)


def right_options(answers: Sequence[str], options: Sequence[str]) -> tuple[str, ...]:
    """The options that `answers` name: by text, by letter, by both, or as in `A, C`."""
    right = {option for answer in answers for option in _named(answer, options)}
    return tuple(option for option in options if option in right)


def by_letters(letters: str, options: Sequence[str]) -> tuple[str, ...]:
    """The options that letters name, as in `B`, `(b)`, `Option B` or `A, C`."""
    named = re.sub(r"(?i)\b(?:options?|choices?|and)\b", " ", letters).upper()
    by_letter = dict(zip(LETTERS, options, strict=False))
    found = re.findall(r"\w+", named)
    if not found or not by_letter.keys() >= set(found):
        raise BadCell(
            f"answers: {letters[:60]!r} is no option. Write its text, or a letter from A to "
            f"{max(by_letter, default='A')}"
        )
    return tuple(by_letter[letter] for letter in sorted(set(found)))


def told_apart(options: Sequence[str]) -> tuple[str, ...]:
    """A public set's options, with a space after each repeat, so that a text means one letter.

    Such sets score by letter, even where two options read the same. Prompts omit the spaces.
    """
    return tuple(
        option + " " * options[:place].count(option) for place, option in enumerate(options)
    )


def with_options(question: Question, options: Sequence[str]) -> ChoiceQuestion:
    """The multiple-choice form of a question whose answers are the right options' texts."""
    item = ChoiceQuestion(**vars(question), options=tuple(options))
    if problem := problem_with(vars(item)):
        raise BadCell(f"options: {problem[0].lower()}{problem[1:].rstrip('.')}")
    return item


def _named(answer: str, options: Sequence[str]) -> Sequence[str]:
    for letter, option in zip(LETTERS, options, strict=False):
        label = re.match(_LABEL.format(letter), answer, re.IGNORECASE)
        if answer not in options and label and _loose(answer[label.end() :]) == _loose(option):
            return [option]
    same = [o for o in options if o == answer] or [
        o for o in options if _loose(o) == _loose(answer)
    ]
    if len(same) != 1:
        return by_letters(answer, options)
    with_letter = dict(zip(LETTERS, options, strict=False)).get(answer.upper(), same[0])
    if with_letter != same[0]:
        raise BadCell(
            f"answers: {answer!r} is one option's letter and another's text. "
            f"Give both, as in '{answer.upper()}. {with_letter[:40]}'"
        )
    return same


def _loose(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def split_text(text: str) -> list[str]:
    """Split a text at line ends, bars, semicolons or commas: the first of these that it holds."""
    for separator in _SEPARATORS:
        if len(parts := re.split(separator, text.strip("|;；"))) > 1:
            return [part.strip() for part in parts]
    return _split_at_commas(text)


def _split_at_commas(text: str) -> list[str]:
    """Split a text at the commas that are not within a number.

    `3,20, 4,50` is two numbers and `1,2,3` is three. Raises BadCell where both readings fit.
    """
    parts = [part.strip() for part in _LISTING_COMMA.split(text)]
    with_decimals = [part for part in parts if _DECIMAL_COMMA.search(part)]
    if not with_decimals or (len(parts) > 1 and with_decimals == parts):
        return parts
    listed = [piece for part in parts for piece in _DECIMAL_COMMA.split(part)]
    in_order = listed == sorted(listed, key=lambda digits: (len(digits), digits))
    if " " not in text and (in_order or not _PRICES.fullmatch(text)):
        return listed
    raise BadCell(f"a comma in {text[:60]!r} could be part of a number. Put | between the values")


def _at_labels(text: str) -> list[str]:
    """`A. one B. two` as its two parts, with their labels. Empty if it has no such labels."""
    letters = LETTERS.lower() if text.lstrip("(（")[:1] == "a" else LETTERS
    if not (first := re.match(_LABEL.format(letters[0]), text)):
        return []
    starts: list[int] = []
    for letter in letters:
        label = re.escape(first[0].strip().replace(letters[0], letter))
        # An option may end in "Plan B." itself, so a label after a separator is preferred.
        patterns = (rf"(?:^|(?<=[\n|;；]))[ \t]*+{label}", rf"(?<=[\s,，]){label}")
        found = (
            re.compile(each).search(text, starts[-1] + 2 if starts else 0) for each in patterns
        )
        if (match := next(filter(None, found), None)) is None:
            break
        starts.append(match.start())
    parts = (text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))
    return [part.strip(" \t\r\n|;；,，") for part in parts] if len(starts) > 1 else []


def _unlabelled(options: Sequence[str]) -> tuple[str, ...]:
    """The options without `A. `, `B. ` and so on, if every one has its label."""
    labels = [
        re.match(_LABEL.format(letter), option, re.IGNORECASE)
        for letter, option in zip(LETTERS, options, strict=False)
    ]
    bare = [label.string[label.end() :] for label in labels if label]
    return tuple(bare if len(bare) == len(options) else options)
