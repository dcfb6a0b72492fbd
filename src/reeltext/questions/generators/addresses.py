"""Asks for a video's web address, if it shows just one."""

import re
from collections.abc import Iterator

from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.generators.pages import MAX_LINES, as_block
from reeltext.questions.video_text import VideoText, is_legible
from reeltext.text import forms
from reeltext.text.likeness import letters

ADDRESS_GENERATOR = "template:address"
LIKE_AN_ADDRESS = re.compile(r"www|https?:|\w\. ?(?:com|org|net|edu|gov|tv|io|co)\b", re.IGNORECASE)
"""Matches what a viewer may take for a web address, even if OCR read only a part of it."""


def address_drafts(text: VideoText) -> Iterator[Draft]:
    """At most one draft, for the longest showing of the only address."""
    lines = [line for line in text.spans if LIKE_AN_ADDRESS.search(line.text)]
    steady = (line for line in lines if is_legible(line) and not line.moving)
    line = max(steady, key=lambda line: line.end - line.start, default=None)
    if not (line and (match := forms.WEB_ADDRESS.search(line.text))):
        return
    address = match[0]
    is_whole_word = address in line.text.split()
    is_only_one = all(
        letters(word) in letters(address)
        for other in lines
        for word in other.text.split()
        if LIKE_AN_ADDRESS.search(word)
    )
    if is_whole_word and is_only_one and len(text.at(line.time)) <= MAX_LINES:
        # OCR cannot tell a small w from a capital, and no metric counts case.
        answer = address if address.isupper() else re.sub("(?i)^www", "www", address)
        yield Draft(
            generator=ADDRESS_GENERATOR,
            kind="role",
            question="What web address is shown on screen?",
            answer=Excerpt(answer, as_block(line, text)),
            shown=(line.start, line.end),
            twin_subject=f'the web address "{answer}"',
        )
