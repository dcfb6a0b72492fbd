"""What a model puts around a whole answer: quotes, emphasis, code fences, LaTeX and JSON."""

import json
import re
from contextlib import suppress
from typing import Any

from reeltext import limits

_QUOTES = ('""', "''", "“”", "‘’", "«»", "»«", "‹›", "„“", "„”", "「」", "『』", "＂＂")
_MATHS = (("$$", "$$"), ("$", "$"), ("\\(", "\\)"), ("\\[", "\\]"))
_PAIRS = (*((quotes[0], quotes[1]) for quotes in _QUOTES), *_MATHS)
_FENCE = re.compile(r"(`{3,9}|~{3,9})[\w+-]*+[ \t]*+\r?\n(.*)\1", re.DOTALL)
_FONT = re.compile(r"\\(?:text(?:bf|it|tt|rm)?|math(?:rm|bf|tt|it)|mbox)\{([^{}]*+)\}")
_DEGREES = re.compile(r"(?:\^\\circ\b|\^\{\\circ\}|\\(?:text)?degree\b) ?")
_ANSWER_KEYS = ("finalanswer", "answer", "答案")
_TEXT_KEYS = ("text", "textcontent", "transcription", "result")


def unwrap(text: str, *, verbatim: bool = False) -> tuple[str, str] | None:
    """The name of the outermost wrapper, and what it holds. None for a text that has none.

    With `verbatim`, the answer is a copy of some text, so JSON that holds only text is a wrapper.
    """
    if (fence := _FENCE.fullmatch(text)) and not _closes_early(fence[2], fence[1]):
        return "fence", fence[2].strip()
    if font := _FONT.fullmatch(text):
        return "font", plain_maths(font[1])
    if (held := _held_by(structure_of(text), verbatim)) is not None:
        return "json", held.strip()
    for body in dict.fromkeys([text, text.removesuffix(".").removesuffix("。")]):
        for left, right in (*_PAIRS, *_emphasis(body)):
            inner = body[len(left) : -len(right)]
            if body == left + inner + right and _encloses(left, inner, right):
                return left, plain_maths(inner) if (left, right) in _MATHS else inner.strip()
    return None


def structure_of(text: str) -> Any:
    """The JSON object or array that a text is, with its numbers as written; otherwise None."""
    if text[:1] + text[-1:] in {"{}", "[]"}:
        with suppress(ValueError, RecursionError):
            quoted = text if '"' in text else text.replace("'", '"')
            found = json.loads(quoted, parse_int=str, parse_float=str, strict=False)
            limits.check_nesting(found)
            return found
    return None


def plain_maths(latex: str) -> str:
    """The text without LaTeX's fonts, spacing and escapes, and with `°` for its degree sign."""
    text = re.sub(r"\\[ ,;:]", " ", _FONT.sub(r"\1", _DEGREES.sub("°", latex)))
    return re.sub(r"\\([%$&#_])|\{([,:])\}", r"\1\2", text).strip()


def _held_by(structure: Any, verbatim: bool) -> str | None:
    if isinstance(structure, dict):
        fields = {re.sub(r"[\W_]", "", key.lower()): value for key, value in structure.items()}
        keys = [*_ANSWER_KEYS]
        if verbatim:
            keys += fields if len(fields) == 1 else _TEXT_KEYS
        for key in (key for key in keys if key in fields):
            value = "" if fields[key] is None else fields[key]
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            return text.encode(errors="replace").decode()  # JSON can escape half an emoji.
    elif verbatim and isinstance(structure, list):
        lines = [_held_by(row if isinstance(row, dict) else {"": row}, True) for row in structure]
        return None if None in lines else "\n".join(filter(None, lines))
    return None


def _emphasis(text: str) -> list[tuple[str, str]]:
    """The longest run of one Markdown mark that stands at both ends."""
    runs = (
        mark * (len(text) - max(len(text.lstrip(mark)), len(text.rstrip(mark)))) for mark in "*_`"
    )
    return [(run, run) for run in runs if run]


def _closes_early(inner: str, fence: str) -> bool:
    """Whether these are two blocks, and not one inside another."""
    first = re.search(rf"(?m)^{fence}(\S?)", inner)
    return first is not None and not first[1] and bool(inner[: first.start()].strip())


def _encloses(left: str, inner: str, right: str) -> bool:
    """Whether the two ends belong together, which in `"a" or "b"` they do not."""
    if left + right not in _QUOTES and (not inner.strip(left + right) or inner != inner.strip()):
        return (left, right) in _MATHS and bool(inner.strip(" \n$")) and left not in inner
    first = inner.find(right)
    if first < 0:
        return True
    if left != right:
        return 0 <= inner.find(left) < first
    before, after = inner[:first][-1:], inner[first + len(right) :][:1]
    opens = not before.strip() and right in inner[first + len(right) :]
    return opens or (before.isalnum() and after.isalnum() and left in {"'", "_", "*"})
