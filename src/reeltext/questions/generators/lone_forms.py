"""Asks for a video's web address, hashtag or date, if it shows just one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.generators.pages import MAX_LINES, as_block
from reeltext.questions.video_text import VideoText, is_legible
from reeltext.text import forms
from reeltext.text.likeness import letters


@dataclass(frozen=True)
class Form:
    """A sort of text that is known by its spelling."""

    name: str
    exact: re.Pattern[str]
    loose: re.Pattern[str]
    """Matches a word that a viewer may take for one, even if OCR read only a part of it."""

    @property
    def question(self) -> str:
        return f"What {self.name} is shown on screen?"

    def sightings(self, text: VideoText) -> set[str]:
        """The letters of everything in the video that may be of this form."""
        return {letters(word) for line in text.spans for word in self.loose.findall(line.text)}


FORMS = (
    Form(
        "web address",
        forms.WEB_ADDRESS,
        re.compile(r"(?i)(?<!\S)\S*(?:www|https?:|\w\. ?(?:com|org|net|edu|gov|tv|io|co|in)\b)\S*"),
    ),
    Form("hashtag", forms.HASHTAG, re.compile(r"#[^\W\d]\w+")),
    Form(
        "date",
        forms.DATE,
        re.compile(
            r"(?i)\d+[-/.]\d+[-/.]\d+"
            r"|(?:\d\d? )?\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
            r"[a-z]{0,6}\.?,? \d+"
        ),
    ),
)


def lone_form_drafts(text: VideoText) -> Iterator[Draft]:
    """At most one draft for each form, on its longest steady showing."""
    steady = [line for line in text.spans if is_legible(line) and not line.moving]
    for form in FORMS:
        found = ((line, match[0]) for line in steady if (match := form.exact.search(line.text)))
        longest = max(found, key=lambda pair: pair[0].end - pair[0].start, default=None)
        if not longest:
            continue
        line, words = longest
        is_whole = f" {words} " in f" {line.text} "
        is_only_one = all(other in letters(words) for other in form.sightings(text))
        if is_whole and is_only_one and len(text.at(line.time)) <= MAX_LINES:
            # OCR cannot tell a small w or o from a capital, and a host's name has no case.
            host, *path = re.split(r"(?<![:/])(?=/)", words, maxsplit=1)
            is_jumbled = form.exact is forms.WEB_ADDRESS and not words.isupper()
            answer = "".join([host.lower(), *path]) if is_jumbled else words
            yield Draft(
                generator="template:form",
                kind="role",
                question=form.question,
                answer=Excerpt(answer, as_block(line, text)),
                shown=(line.start, line.end),
                twin_subject=f'the {form.name} "{answer}"',
            )
