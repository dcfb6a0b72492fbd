"""Finds the answer in a model's reply, for every task."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from reeltext.metrics.reasoning import without_reasoning
from reeltext.metrics.wrappers import plain_maths, structure_of, unwrap

_MAX_LAYERS = 16
ANSWER_TAG = re.compile(
    r"</?(?:final_?)?answer>|<\|(?:(?:begin|end)_of_(?:box|solution)|(?:start|end)_response)\|>",
    re.IGNORECASE,
)
_OPENING_TAG = re.compile(
    r"<(?:final_?)?answer>|<\|(?:begin_of_(?:box|solution)|start_response)\|>", re.IGNORECASE
)
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_BRACE = re.compile(r"\\.|[{}]")
_LABEL = re.compile(
    r"(?:^|(?<=[.!?] )|(?<=[。，])|(?=[*_]{0,3}(?:the |my )?final answer)(?<![\w*]))"
    r"(?:#{1,6} )?(?:(?:so|thus|therefore|hence),? )?(?P<bold>[*_]{0,3})"
    r"(?:(?:the |my )?(?:final |correct |short )?answer|(?:最终|最終)?答案|答え|정답)"
    r"(?P<closed>[*_]{0,3})(?: is\b:?| ?[:：]|[是为][:：]?|(?=\n))(?P<shut>(?P=bold)(?=\s))?",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL_WORD = re.compile(r"answer|答案|答え|정답", re.IGNORECASE)
_EXPLANATION = re.compile(r"\n[#* ]{0,8}(?:explanation|reason(?:ing)?)\*{0,2}:", re.IGNORECASE)
_END_OF_TURN = re.compile(
    r"(?:<\|(?:im_end|eot_id|endoftext|end|return)\|>|<end_of_(?:turn|utterance)>)\Z"
)
_ESCAPED = re.compile(r"\\([$%&#_*])")  # Markdown's "\$4.99"
_LEAD_IN = re.compile(r"[^\n`]{1,200}[:：]\s*+(?=```(?P<language>\w*+)\n)")


def final_answer(
    reply: str, references: Sequence[str] = (), *, verbatim: bool = False, brief: bool = False
) -> str:
    """A reply without its reasoning and wrappers, or only the part that it marks as the answer.

    Markup that the `references` have too is text, and stays. A plain reply comes back untouched.
    `verbatim` says that the answer copies text from the screen, as a time or a verdict does not.
    `brief` says that it is a phrase, so that paragraphs after a labelled one are commentary.
    """
    text = without_reasoning(reply, references)
    own = {tuple(_wrappers(reference.strip(), verbatim)) for reference in references} - {()}
    for _ in range(_MAX_LAYERS):
        body = text.strip()
        if own and tuple(_wrappers(body, verbatim)) in own:
            break
        if _END_OF_TURN.search(body) and not any(map(_END_OF_TURN.search, references)):
            text = _END_OF_TURN.sub("", body)
        elif wrapped := unwrap(body, verbatim=verbatim):
            text = wrapped[1]
        elif (marked := _marked(body, references, verbatim, brief)) is not None:
            text = marked.strip()
        else:
            break
    if brief and not any("\\" in reference for reference in references):
        return _ESCAPED.sub(r"\1", text)
    return text


def _wrappers(text: str, verbatim: bool) -> list[str]:
    names: list[str] = []
    while len(names) < _MAX_LAYERS and (wrapped := unwrap(text, verbatim=verbatim)):
        names.append(wrapped[0])
        text = wrapped[1]
    return names


def _marked(text: str, references: Sequence[str], verbatim: bool, brief: bool) -> str | None:
    """What the last mark sets apart, leaving as many marks as a reference has."""
    if structure_of(text) is not None:
        return None
    kinds: list[tuple[re.Pattern[str], re.Pattern[str], Callable[[re.Match[str]], str | None]]] = [
        (_OPENING_TAG, _OPENING_TAG, _in_tags),
        (_BOX, _BOX, _in_box),
        (_LABEL, _LABEL_WORD, partial(_after_label, brief=brief)),
    ]
    for mark, sign, read in kinds:
        if not (marks := list(mark.finditer(text))):
            continue
        own = max((len(sign.findall(reference)) for reference in references), default=0)
        if own and len(sign.findall(text)) <= own:
            continue
        if (found := read(marks[0 if own else -1])) is not None:
            return found
    lead = _LEAD_IN.match(text)
    if lead and (verbatim or lead["language"] == "json") and text.endswith("```"):
        return None if any("```" in shown for shown in references) else text[lead.end() :]
    return None


def _in_tags(opening: re.Match[str]) -> str | None:
    text, depth = opening.string, 1
    for tag in ANSWER_TAG.finditer(text, opening.end()):
        depth += 1 if _OPENING_TAG.match(tag[0]) else -1
        if not depth:
            return text[opening.end() : tag.start()]
    # The reply limit may have cut the closing tag off.
    starts_a_line = text[: opening.start()][-1:] in {"", "\n"}
    return text[opening.end() :] if starts_a_line and opening.end() < len(text) else None


def _in_box(opening: re.Match[str]) -> str | None:
    text, depth = opening.string, 1
    for brace in _BRACE.finditer(text, opening.end()):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return plain_maths(text[opening.end() : brace.start()])
    return None


def _after_label(label: re.Match[str], *, brief: bool) -> str | None:
    rest = _EXPLANATION.split(label.string[label.end() :], maxsplit=1)[0].strip()
    if label["bold"] and not (label["closed"] or label["shut"]):
        rest = rest.replace(label["bold"], "", 1)
    if brief and not rest.startswith(("```", "{", "[")):
        rest = re.split(r"(?<![:：])\n[ \t]*+\n", rest, maxsplit=1)[0]
    return rest or None
