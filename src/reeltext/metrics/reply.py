"""Decides whether a reply gives a text as its answer, or only mentions it."""

import re
from collections import Counter
from collections.abc import Iterator

from reeltext.metrics import vocabulary as words
from reeltext.metrics.mentions import Tokens, denies, is_denied, mentions, stem
from reeltext.metrics.tokens import Token
from reeltext.metrics.values import Amount, same_kind, states

_JOINED = re.compile(r"[-–./_@:\\]?")
_LIST_GAP = re.compile(r"[,;&/|、،\n]")
_SENTENCE_GAP = re.compile(r"[.!?。]")


def _shape(token: Token) -> str:
    """Tokens of one shape can be parts of one name, or items of one list."""
    first = token.written[0]
    if token.value or first.isdigit():
        return "value"
    if token.written.isupper() and token.written[1:]:
        return "name"
    if first.isupper():
        return "either" if token.opens_sentence else "name"
    if first.islower():
        return "name" if token.written[1:] != token.written[1:].lower() else "word"
    # In Japanese, a run of hiragana after a name is its grammar.
    return "kana" if "ぁ" <= first <= "ゖ" or token.text.endswith(("니다", "요")) else "caseless"


class Reply:
    """A reply that mentions a reference, and the checks that the mention is its answer."""

    def __init__(
        self, tokens: Tokens, runs: list[range], reference: Tokens, asked: Tokens, is_copy: bool
    ) -> None:
        """`is_copy` says that the question asks for a text as it is written."""
        self.tokens, self.runs, self.reference, self.asked = tokens, runs, reference, asked
        self.is_copy = is_copy
        self.mentioned = {place for run in runs for place in run}
        self.known = {stem(token.text) for token in (*asked, *reference)}

    def gives_its_mention(self) -> bool:
        if any(len(run) == len(self.tokens) for run in self.runs):
            return True
        if any(token.text in words.ALTERNATIVES for token in self._beside_mentions()):
            return False
        if len(self.reference) == 1 and self.reference[0].text in {"yes", "no"}:
            return self._opens_with_yes_or_no()
        if any(is_denied(self.tokens, run) for run in self.runs) or self._is_taken_back():
            return False
        return any(
            self._stands_apart(run)
            and not self._is_incidental(run)
            and not self._is_echo(run)
            and not self._has_rival(run)
            and not self._says_something_else(run)
            for run in self.runs
        )

    def _is_new(self, place: int) -> bool:
        """Whether a token is content that neither the question nor the reference has."""
        token = self.tokens[place]
        if place in self.mentioned or stem(token.text) in self.known:
            return False
        if token.value:
            return not any(t.value and states(token.value, t.value) for t in self.asked)
        is_framing = token.text in words.FRAMING and not (token.quote is not None and self.is_copy)
        return not is_framing and _shape(token) != "kana"

    def _clause(self, run: range) -> list[int]:
        """The places of the other tokens in the clauses where a run begins and ends."""
        clauses = {self.tokens[run[0]].clause, self.tokens[run[-1]].clause}
        return [i for i, t in enumerate(self.tokens) if t.clause in clauses and i not in run]

    def _is_quoted(self, run: range) -> bool:
        quote = self.tokens[run[0]].quote
        inside = [i for i, token in enumerate(self.tokens) if token.quote == quote]
        return quote is not None and all(
            i in run or self.tokens[i].text in words.ARTICLES for i in inside
        )

    def _beside_mentions(self) -> Iterator[Token]:
        """The nearest token on each side of each mention, passing over articles."""
        for run in self.runs:
            for side in (self.tokens[: run.start][::-1], self.tokens[run.stop :]):
                skipped = words.ARTICLES - words.ALTERNATIVES
                yield from [token for token in side[:2] if token.text not in skipped][:1]

    def _opens_with_yes_or_no(self) -> bool:
        first, second, *_ = self.tokens
        rest = " ".join(token.text for token in self.tokens[1:])
        wavers = re.search(r"^(?:yes|no)$|\b(?:tell|determine|know|sure|unclear|idea)\b", rest)
        return 0 in self.mentioned and second.clause != first.clause and not wavers

    def _is_taken_back(self) -> bool:
        """Whether the reply goes on to correct itself, to offer another guess, or to say no."""
        after = range(self.runs[-1].stop, len(self.tokens))
        doubts = words.CORRECTIONS | words.HEDGES
        if any(self.tokens[i].text in doubts and self._is_new(i) for i in after):
            return True
        if any(
            self.tokens[i].text in words.ALTERNATIVES and self.tokens[i].gap.strip() for i in after
        ):
            return True
        rest = [
            self.tokens[i] for i in after if self._is_new(i) or not self.tokens[i].text.isascii()
        ]
        adds_nothing = all(t.text in words.DENIALS | words.CONTRASTS for t in rest)
        names_another = any(
            self.tokens[i].text not in words.FRAMING and not self._is_new(i) for i in after
        )
        return adds_nothing and denies(rest) and not names_another

    def _stands_apart(self, run: range) -> bool:
        """Whether a mention is not part of a longer name, text or list."""
        if self.is_copy and not self._is_whole_copy(run):
            return False
        sides = ((run.start - 1, run.start, run.start), (run.stop, run.stop - 1, run.stop))
        return not any(
            self._continues(run, outer, inner, self.tokens[later].gap)
            for outer, inner, later in sides
            if 0 <= outer < len(self.tokens)
        )

    def _is_whole_copy(self, run: range) -> bool:
        first = self.tokens[run[0]]
        if first.quote is not None:
            return self._is_quoted(run)
        before = [self.tokens[i] for i in self._clause(run) if i < run.start]
        after = [i for i in self._clause(run) if i >= run.stop]
        is_introduced = bool(before) and (
            ":" in first.gap or any(t.text in words.LINKS for t in before[-3:])
        )
        is_numbered = first.value and before and stem(before[-1].text) in self.known  # "Line 18"
        if before and not (is_introduced or is_numbered):
            return False
        is_subject = any(self.tokens[i].text in words.LINKS | {"appears"} for i in after[:1])
        set_off = is_introduced and _shape(self.tokens[run[-1]]) in {"name", "value"}
        return not after or set_off or (is_subject and not any(map(self._is_new, after)))

    def _continues(self, run: range, outer: int, inner: int, gap: str) -> bool:
        """Whether the token at `outer` belongs with the mention's token at `inner`."""
        neighbour, own = self.tokens[outer], self.tokens[inner]
        shapes = _shape(neighbour), _shape(own)
        if _JOINED.fullmatch(gap) and not {"caseless", "kana"} & set(shapes):
            is_label = gap == ":" and shapes[0] != "value" and outer < inner
            is_counted = gap == "-" and shapes == ("word", "value") and outer > inner  # 5-star
            return not (is_label or is_counted)
        if not neighbour.written[0].isalnum() and not neighbour.value:
            return neighbour.text not in "=≈→" and gap in {"", " "} and neighbour.text.isascii()
        if is_listed := bool(_LIST_GAP.search(gap)) and ":" not in gap:
            if neighbour.text in words.ARTICLES and inner < outer < len(self.tokens) - 1:
                outer, shapes = outer + 1, (_shape(self.tokens[outer + 1]), shapes[1])
            elif outer < inner and "&" not in gap and any(i > inner for i in self._clause(run)):
                return False  # "Looking at the board, Oslo is first."
        if not self._is_new(outer) or neighbour.text in words.DENIALS | words.CONTRASTS:
            return shapes == ("kana", "kana") and not gap
        if is_listed or _SENTENCE_GAP.search(gap):
            # A neighbour that is no sentence of its own is another item.
            others = self._clause(range(outer, outer + 1))
            is_sentence = any(self.tokens[i].text in words.FRAMING for i in others)
            if not is_sentence and not any(map(self._is_new, self._clause(run))):
                return "value" not in shapes or shapes[0] == shapes[1] or "\n" in gap
            return is_listed and "\n" not in gap and _alike(*shapes) and "value" not in shapes
        if self._is_quoted(run) or ":" in gap or ("(" in gap and outer > inner):
            return False
        if "value" in shapes:
            return shapes[0] == "value" and not gap.strip()
        return _alike(*shapes) or shapes == ("name", "word")

    def _is_incidental(self, run: range) -> bool:
        """Whether a mention is a bound, a landmark, a frame's number or part of the grammar."""
        own, clause = self.tokens[run[0]], self._clause(run)
        before = [self.tokens[i].text for i in clause if i < run.start]
        nearest = [word for word in before if word not in words.ARTICLES | {"to", "of"}][-1:]
        if any(word in words.RELATIONS and stem(word) not in self.known for word in nearest):
            return True
        if own.value and self._is_about_the_video(run.start):
            return True
        is_ordinal = (
            own.value and own.text.isalpha() and own.text.endswith(("st", "nd", "rd", "th"))
        )
        is_small = all(self.tokens[i].text in words.FRAMING for i in run) or (
            len(run) == 1 and (is_ordinal or (len(own.text) == 1 and own.text.islower()))
        )
        if not is_small or self._is_quoted(run):
            return False
        ends_clause = not any(i >= run.stop for i in clause)
        if ends_clause and (not before or before[-1] in words.LINKS):
            return False
        if is_ordinal:
            return any(map(self._is_new, clause))
        return _shape(own) != "name" or own.text == "i"

    def _is_about_the_video(self, place: int) -> bool:
        """Whether a value is a frame's number or a moment, as in "frame 3" or "at 12 seconds"."""
        value, before = self.tokens[place].value, self.tokens[place - 1].text if place else ""
        is_moment = isinstance(value, Amount) and ("duration", value.number) in value.readings
        if is_moment and before in {"at", "around"}:
            return not any(t.value and same_kind(t.value, value) for t in self.reference if value)
        return before in {"frame", "frames", "image", "picture"}

    def _is_echo(self, run: range) -> bool:
        """Whether a mention only repeats the question, which holds the reference too."""
        if not mentions(self.asked, self.reference):
            return False
        clause = self._clause(run)
        if not (offered := self._other_options()):
            before = [self.tokens[i].text for i in clause if i < run.start]
            return any(i >= run.stop for i in clause) or not set(before[-1:]) <= words.LINKS
        dismissals = words.DENIALS | {"than", "while", "whereas", "because"}
        for place, token in enumerate(self.tokens):
            if place >= run.stop and (token.text in dismissals or token.opens_sentence):
                break
            if place not in self.mentioned and token.text in offered:
                return True
            if place in clause and self._is_new(place) and not token.value:
                return True  # "The kitchen is smaller", where the bigger was asked for.
        return False

    def _other_options(self) -> set[str]:
        """In a question such as "Oslo or Rome?", the words that tell the other options apart."""
        counts = Counter(token.text for token in self.asked)
        own = {token.text for token in self.reference}
        offered: set[str] = set()
        for place, token in enumerate(self.asked):
            if token.text not in words.ALTERNATIVES:
                continue
            for side in (self.asked[:place][::-1], self.asked[place + 1 :]):
                telling = (
                    t.text
                    for t in side
                    if counts[t.text] == 1 and (t.text not in words.FRAMING or _shape(t) == "name")
                )
                offered.add(next(telling, ""))
        return offered - own - {""}

    def _has_rival(self, run: range) -> bool:
        """Whether another value or name in the reply may be its answer.

        A rival is harmless if the mention's clause answers the question in the question's own
        words, and the rival's clause is plainly about something else.
        """
        clause = self._clause(run)
        for place in range(len(self.tokens)):
            if not self._is_rival(place, run) or is_denied(self.tokens, range(place, place + 1)):
                continue
            beside = self._clause(range(place, place + 1))
            if place in clause:
                if "=" not in (self.tokens[i].text for i in clause if place < i < run.start):
                    return True
                continue
            about_something_else = any(
                self._is_new(i) and _shape(self.tokens[i]) in {"word", "either"} for i in beside
            )
            concludes = any(self.tokens[i].text in words.CONCLUSIONS for i in beside if i < place)
            if place > run.start and concludes:
                return True
            if place < run.start and self._concludes(run):
                continue
            if not about_something_else or any(map(self._is_new, clause)):
                return True
        return False

    def _says_something_else(self, run: range) -> bool:
        """Whether a mention's clause makes a claim that may not be the one asked for.

        To "Who is winning?", both "Oslo is losing" and "Then Rome beat Oslo" do.
        """
        clause, first = self._clause(run), self.tokens[run.start]
        before = [self.tokens[i].text for i in clause if i < run.start]
        lead_in = [word for word in before if word not in words.ARTICLES][-1:]
        if self._is_quoted(run) or ":" in first.gap or not words.LINKS.isdisjoint(lead_in):
            return False
        new = [i for i in clause if self._is_new(i)]
        if _shape(first) in {"name", "either"} and any(
            _shape(self.tokens[i]) == "name" and not self._opens_quote_of(i, run) for i in new
        ):
            return True
        after = [self.tokens[i].text for i in clause if i >= run.stop]
        is_subject = not lead_in and not words.LINKS.isdisjoint(after[:1])
        asked = {stem(token.text) for token in self.asked if token.text not in words.FRAMING}
        return bool(is_subject and new and asked) and asked.isdisjoint(map(stem, after))

    def _opens_quote_of(self, place: int, run: range) -> bool:
        """Whether a token is first in a mention's quotation, where any word has a capital."""
        quote = self.tokens[run.start].quote
        inside = (i for i, token in enumerate(self.tokens) if token.quote == quote)
        return quote is not None and place == next(inside)

    def _concludes(self, run: range) -> bool:
        """Whether a mention is the result of the reasoning before it."""
        before = {self.tokens[i].text for i in range(max(run.start - 8, 0), run.start)}
        alone = "\n\n" in self.tokens[run.start].gap and run.stop == len(self.tokens)
        return alone or not before.isdisjoint({"so", "therefore", "thus", "hence", "="})

    def _is_rival(self, place: int, run: range) -> bool:
        token = self.tokens[place]
        if not self._is_new(place):
            return False
        own = [t.value for t in (*self.reference, *(self.tokens[i] for i in run)) if t.value]
        if token.value:
            is_alike = any(same_kind(token.value, value) for value in own)
            return is_alike and not self._is_about_the_video(place)
        if own and len(self.reference) == 1:
            return False
        if token.quote is not None and token.quote == self.tokens[run.start].quote:
            return False
        previous = self.tokens[place - 1] if place else None
        is_stated = previous is not None and (previous.text in words.LINKS or ":" in token.gap)
        opens_quote = token.quote is not None and (not previous or previous.quote != token.quote)
        if is_stated:
            return opens_quote or _shape(token) == "name"
        return not previous and not self._clause(range(1)) and _shape(token) != "value"


def _alike(one: str, other: str) -> bool:
    return one == other or ("either" in (one, other) and {one, other} <= {"either", "name", "word"})
