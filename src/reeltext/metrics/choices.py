"""Reads which options a reply to a multiple-choice question names. Unsure is unparsed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812

from reeltext.metrics import vocabulary as words
from reeltext.metrics.answers import final_answer
from reeltext.metrics.mentions import is_denied, mentions
from reeltext.metrics.relaxed import MAX_CHARACTERS, relaxed_accuracy
from reeltext.metrics.tokens import Token, tokens_of
from reeltext.metrics.unicode import comparable

_LOOKALIKES = str.maketrans("АВСЕΑΒΕ", "ABCEABE")  # Cyrillic and Greek.
_LOOKALIKE_ANSWER = re.compile(r"(?:^|[:—–-])\W{0,4}[АВСЕΑΒΕ]\W{0,4}$")  # "Ответ: С"
_LETTER = r"(?<![0-9A-Za-z°/])(?<!\w[-'’.])([A-Z])(?![0-9A-Za-z]|[-'’./][0-9A-Za-z])"
_ONLY_LETTERS = re.compile(  # "b", "(B)", "Option B", "A, C and D"
    r"(?i)\W*(?:options? |choices? )?([a-z](?:(?:[ ,;&+、和.()*\n]+|\W+and )[a-z])*)\W*"
)
_LAST_LINE = re.compile(r"\w\w\W*\n\W*\n[*_( ]{0,4}([A-Z])[*_). ]{0,4}$")
_OPENING_LABEL = re.compile(  # "B. Rome", "**(B)** Rome"
    r"[\W_]{0,4}(?:Option |Choice )?([A-Za-z])[*_]*(?:[.):、](?!\w\.)|[ ]*\n)"
)
_LISTED_LABEL = re.compile(r"(?m)(?:^[\W_]{0,4}|\s\(?)([A-Z])[*_]*[.):、][*_]* +\S|^\W*([A-Z])\W*$")
_DECLARED = re.compile(  # "the best option is B", "B is correct"
    r"(?:(?i:(?:correct|best|right|final) (?:option|choice|letter)(?: is| would be|:)+"
    rf"|\b(?:choose|select|pick|go with|so it['’]s|so it is))(?i: option)?\W{{1,4}}{_LETTER}"
    rf"|{_LETTER}\W{{1,3}}is (?:the )?(?:correct|right|best)\b)"
)
_CORRECTION = re.compile(r"(?i)(?<=[.!?,;\n—-])\s*(?:but |no,? )?(?:wait|actually|correction)\b")
_DISMISSED = re.compile(
    r"(?i)\W*(?:no\W*$|(?:is |seems )?(?:wrong|incorrect|false)\b|is(?: not|n't))"
)
_BEFORE_A_LETTER = words.FRAMING | words.CONTRASTS | words.ALTERNATIVES | words.HEDGES
_CHOOSING = frozenset(
    {"option", "options", "choice", "letter", "answers", "guess", "leaving", "leaves", "choose"}
)
_AFTER_A_LETTER = words.LINKS | words.ALTERNATIVES | {"because", "seems", "since"}

Named = dict[range, str]
"""The letters that a reply names, by the run of tokens that names each."""


def read_choice(reply: str, options: Sequence[str], wanted: int = 1) -> str | None:
    """The letters of the `wanted` options that a reply names, by letter or by their text.

    Returns None where the reply names none, only denies some, or wavers between several.
    """
    text = comparable(final_answer(reply, options, brief=True)).strip()
    by_letter = {LETTERS[place]: comparable(option) for place, option in enumerate(options)}
    whole = {letter for letter, one in by_letter.items() if one.rstrip(".") == text.rstrip(".")}
    if whole and text.rstrip(".") not in by_letter:
        return _exactly(whole, wanted)
    text = _LOOKALIKE_ANSWER.sub(lambda end: end[0].translate(_LOOKALIKES), text)
    if letters := _bare_letters(text, wanted):
        return _exactly(letters, wanted) if letters <= by_letter.keys() else None
    if len(text) > 4 * MAX_CHARACTERS:
        return None
    if (last := _LAST_LINE.search(text)) and wanted == 1 and last[1] in by_letter:
        return last[1]
    return _in_prose(_CORRECTION.split(text)[-1].strip(" ,"), by_letter, wanted)


def _exactly(letters: set[str], wanted: int) -> str | None:
    return "".join(sorted(letters)) if len(letters) == wanted else None


def _bare_letters(text: str, wanted: int) -> set[str]:
    """The letters of a reply that holds nothing else, such as "(b)" or "ACD"."""
    if wanted > 1 and (run := re.fullmatch(rf"\W{{0,4}}([A-Z]{{{wanted}}})\W{{0,4}}", text)):
        return set(run[1])
    listed = _ONLY_LETTERS.fullmatch(text) if len(text) < 200 else None
    return set(re.findall(r"(?<![A-Z])[A-Z](?![A-Z])", listed[1].upper())) if listed else set()


def _in_prose(text: str, by_letter: Mapping[str, str], wanted: int) -> str | None:
    tokens = tokens_of(text)
    quoted = _quoted_options(tokens, by_letter)
    inside_options = {place for run in quoted for place in run}
    lettered = {
        range(place, place + 1): tokens[place].written
        for place in _letter_places(tokens)
        if place not in inside_options and tokens[place].written in by_letter
    }
    affirmed = _affirmed(tokens, quoted | lettered)
    if any(_is_one_of_several(tokens, run) for run in affirmed):
        return None
    standing = {affirmed[run] for run in affirmed if run in lettered}
    declared = [match[1] or match[2] for match in _DECLARED.finditer(text)]
    if wanted == 1 and declared and declared[-1] in standing:
        # "A is correct. B is correct too" declares two, where "…so it is B" concludes.
        verdicts = {match[2] for match in _DECLARED.finditer(text)} & standing
        return declared[-1] if verdicts <= {declared[-1]} else None
    if wanted == 1 and (opening := _opening_label(text, by_letter)):
        letter, remark = opening
        if not _DISMISSED.match(remark):
            return letter
        affirmed = {run: named for run, named in affirmed.items() if named != letter}
    # A letter after some other word may be a name, as in "gate D", or may be the choice.
    doubtful = {run for run in affirmed if run in lettered and not _is_a_choice(tokens, run.start)}
    named = {letter for run, letter in affirmed.items() if run not in doubtful}
    if any(affirmed[run] not in named and not _is_aside(tokens, run.start) for run in doubtful):
        return None
    by_text_alone = named - standing if wanted == 1 else ()
    if not all(relaxed_accuracy(text, [by_letter[letter]]) for letter in by_text_alone):
        return None
    return _exactly(named, wanted)


def _opening_label(text: str, by_letter: Mapping[str, str]) -> tuple[str, str] | None:
    """The letter that a reply opens with, and what its line says after that option's text.

    The reply may go on to discuss the other options, but not to list them.
    """
    if not (label := _OPENING_LABEL.match(text)) or (letter := label[1].upper()) not in by_letter:
        return None
    listed = {one or other for one, other in _LISTED_LABEL.findall(text)} & by_letter.keys()
    line, option = text[label.end() :].lstrip(" *").partition("\n")[0], by_letter[letter]
    remark = line[len(option) :] if line.lower().startswith(option.lower()) else line
    return None if listed - {letter} else (letter, remark)


def _quoted_options(tokens: Sequence[Token], by_letter: Mapping[str, str]) -> Named:
    """The options whose words a reply holds. The longest wins, so "New York" is not "York"."""
    found: Named = {}
    taken: set[int] = set()
    for letter, option in sorted(by_letter.items(), key=lambda pair: -len(pair[1])):
        if not re.fullmatch("[A-Za-z]", option) and (own := tokens_of(option)):
            runs = [run for run in mentions(tokens, own) if taken.isdisjoint(run)]
            found |= dict.fromkeys(runs, letter)
            taken.update(place for run in runs for place in run)
    return found


def _letter_places(tokens: Sequence[Token]) -> Iterator[int]:
    """The capitals that stand alone: not those of "N/A" or "B12", nor the words "A" and "I"."""
    for place, token in enumerate(tokens):
        if len(token.written) != 1 or token.written not in LETTERS:
            continue
        before = tokens[place - 1] if place else None
        after = tokens[place + 1] if place + 1 < len(tokens) else None
        joined = (
            (before and before.written[-1].isascii() and token.gap in {"", "-", "/", "."})
            or (before and before.written == "°")
            or (after and after.written[0].isascii() and after.gap in {"", "-", "/", "."})
        )
        is_a_word = (
            (token.written == "I" or (token.written == "A" and token.opens_sentence))
            and after is not None
            and after.gap.startswith(" ")
            and after.clause == token.clause
            and after.text not in _AFTER_A_LETTER | words.DENIALS
        )
        if not joined and not is_a_word:
            yield place


def _affirmed(tokens: Sequence[Token], named: Named) -> Named:
    """The named options that are not denied. "A and B are not shown" denies the whole list."""
    lists: list[list[range]] = []
    for run in sorted(named, key=lambda run: run.start):
        first = tokens[run.start]
        if lists and lists[-1][-1].stop == run.start and not first.opens_sentence:
            lists[-1].append(run)
        else:
            lists.append([run])
    kept = (runs for runs in lists if not is_denied(tokens, range(runs[0].start, runs[-1].stop)))
    return {run: named[run] for runs in kept for run in runs}


def _is_one_of_several(tokens: Sequence[Token], run: range) -> bool:
    """Whether it is offered as an alternative, as in "or C" and "or maybe Rome"."""
    before = [token.text for token in tokens[max(run.start - 3, 0) : run.start]]
    nearest = [word for word in before if word not in _CHOOSING | words.HEDGES | {"the"}][-1:]
    is_hedged = run.start > 1 and not words.HEDGES.isdisjoint(before[-1:])
    is_afterthought = is_hedged and tokens[run.start - 1].clause != tokens[run.start - 2].clause
    return is_afterthought or not words.ALTERNATIVES.isdisjoint(nearest)


def _is_a_choice(tokens: Sequence[Token], place: int) -> bool:
    if not place or tokens[place].gap.strip(" *\"'"):
        return True
    before = tokens[place - 1]
    is_unspaced = not tokens[place].gap
    return is_unspaced or before.text in (_BEFORE_A_LETTER | _CHOOSING) - words.ARTICLES


def _is_aside(tokens: Sequence[Token], place: int) -> bool:
    clause = (token for token in tokens if token.clause == tokens[place].clause)
    return "(" in next(clause).gap
