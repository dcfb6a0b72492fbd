"""The words in which pages name and explain the tags that reeltext gives to items."""

from typing import NamedTuple


class Term(NamedTuple):
    """A label for readers, and its meaning."""

    label: str
    meaning: str


TAG_PREFIXES = {
    "origin": Term("origin", "where an item came from"),
    "kind": Term("question kind", "how a question points to the text that it asks about"),
    "role": Term("text role", "what the answer's text is to a viewer"),
    "script": Term("script", "the writing system of most of the answer's letters"),
}
# `scene` is both a kind and a role, and `role` is also a kind, so labels keep those apart.
TAG_TERMS = {
    "origin:generated": Term("generated", "written by reeltext, and not yet reviewed"),
    "origin:imported": Term("imported", "taken from a file or a public set"),
    "origin:reviewed": Term("reviewed", "accepted, corrected or added in a review"),
    "kind:scene": Term("by picture", "the question describes what the frame shows"),
    "kind:role": Term("by function", "the question says what the text is, such as a headline"),
    "kind:order": Term("by order", "the question counts, as in “the third subtitle”"),
    "kind:quoted": Term("by nearby words", "the question quotes other text on screen"),
    "kind:two_moments": Term("two moments", "the answer needs two frames from different times"),
    "role:subtitle": Term("subtitle", "short-lived lines that take turns, as speech does"),
    "role:title": Term("title", "a headline, or a slide's largest text"),
    "role:ticker": Term("ticker", "news that runs along the bottom"),
    "role:scoreboard": Term("scoreboard", "a number that keeps its place, and its label"),
    "role:clock": Term("clock", "a time that keeps its place"),
    "role:watermark": Term("watermark", "a name or an address that stays for long"),
    "role:scene": Term("filmed text", "text within the picture, such as a sign"),
    "role:interface": Term("interface", "a program's menus, buttons and labels"),
    "role:body": Term("body text", "the running text of a slide, a page or an editor"),
}


def tag_label(tag: str) -> str:
    """A tag as a column or a list shows it, without its prefix."""
    return TAG_TERMS[tag].label if tag in TAG_TERMS else tag.partition(":")[2] or tag


def prefix_label(prefix: str) -> str:
    return TAG_PREFIXES[prefix].label if prefix in TAG_PREFIXES else prefix or "tag"
