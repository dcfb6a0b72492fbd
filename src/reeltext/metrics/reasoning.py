"""Separates the reasoning that a model writes into its reply from the rest."""

import re
from collections.abc import Sequence

_OPENING = (
    r"<(?:seed:)?think(?:ing)?>|<(?:reasoning|thought)>|◁think▷|\[think\]"
    r"|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
)
_CLOSING = (
    r"</(?:seed:)?think(?:ing)?>|</(?:reasoning|thought)>|◁/think▷|\[/think\]"
    r"|<\|(?:end_of_thought|end_thinking)\|>"
    r"|(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>|<channel\|>"
)
TAG = re.compile(rf"(?P<opening>{_OPENING})|{_CLOSING}", re.IGNORECASE)
_QUOTE_OPENS = re.compile(r"(?<![^\s(])[`\"'“‘]\Z")


def split_reasoning(reply: str, references: Sequence[str] = ()) -> tuple[str, str]:
    """A reply's reasoning, and the rest. A reply with none comes back untouched.

    A chat template may have written the opening tag, and a reply that was cut off lacks the
    closing one. Tags are text where they are quoted, open inside a sentence, or are as many as
    one of the `references` has.
    """
    tags = _tags(reply)
    if tags and references:
        tags = tags[: max(len(tags) - max(len(_tags(text)) for text in references), 0)]
    thoughts: list[str] = []
    kept: list[str] = []
    place, opening = 0, None
    for tag in tags:
        if tag["opening"]:
            opening = opening or tag
            continue
        if opening is None:
            thoughts.append(reply[place : tag.start()])
            place = tag.end()
        elif not _inside_a_sentence(reply, place, opening):
            kept.append(reply[place : opening.start()])
            thoughts.append(reply[opening.end() : tag.start()])
            place = tag.end()
        opening = None
    if opening and not reply[place : opening.start()].strip():
        thoughts.append(reply[opening.end() :])
        place = len(reply)
    if not thoughts:
        return "", reply
    return "\n\n".join(filter(None, map(str.strip, thoughts))), "".join(
        [*kept, reply[place:]]
    ).strip()


def without_reasoning(reply: str, references: Sequence[str] = ()) -> str:
    return split_reasoning(reply, references)[1]


def _tags(text: str) -> list[re.Match[str]]:
    return [tag for tag in TAG.finditer(text) if not _is_quoted(text, tag)]


def _is_quoted(text: str, tag: re.Match[str]) -> bool:
    opens = _QUOTE_OPENS.search(text, max(tag.start() - 1, 0), tag.start())
    return bool(opens) and text.startswith(tuple("`\"'”’"), tag.end())


def _inside_a_sentence(text: str, start: int, tag: re.Match[str]) -> bool:
    before = text[max(start, tag.start() - 2) : tag.start()]
    return re.fullmatch(r"[\w:,] ", before) is not None
