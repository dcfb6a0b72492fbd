"""Public sets' own rules for scoring, quirks included, so that figures compare."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from reeltext.metrics.anls import accuracy, anls, close_similarity, strict_anls
from reeltext.metrics.wrappers import structure_of

_MARKS = ':;/[]"{}()=+\\_-><@`!$£€¥¢₱'
_COUNTING = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {word: str(value) for value, word in enumerate(_COUNTING)} | {"none": "0"}
_DROPPED = {"a", "an", "the", "in", "at"}
_CONTRACTED = (
    "ain't aren't can't could've couldn't didn't doesn't don't hadn't hasn't haven't he'd he's "
    "how'd how'll how's isn't it'd it'll ma'am might've mightn't must've mustn't needn't o'clock "
    "shan't should've shouldn't that's there'd there's they'd they'll they're they've wasn't "
    "we've weren't what'll what're what's what've when's where'd where's who'd who'll who's "
    "who've why'll why're why's won't would've wouldn't y'all you'd you'll you're you've"
)
_CONTRACTIONS = {word.replace("'", ""): word for word in _CONTRACTED.split()}
_VIDTEXT_TOKEN = re.compile(r"\d+/[0-9a-z]+|[0-9a-z/]+|[\u4e00-\u9fff]+|\S")


def vitevqa_normalise(text: str) -> str:
    text = re.sub(r"[,?]", "", text.lower()).replace("'s", " 's")
    text = original = re.sub(r"[\t\n]", " ", text).strip()
    for mark in _MARKS:
        touches_a_space = f"{mark} " in original or f" {mark}" in original
        text = text.replace(mark, "" if touches_a_space else " ")
    words = (_NUMBERS.get(word, word) for word in re.sub(r"\.(?!\d)", "", text).split())
    return " ".join(_CONTRACTIONS.get(word, word) for word in words if word not in _DROPPED)


def vitevqa_accuracy(prediction: str, answers: Iterable[str]) -> float:
    return float(vitevqa_normalise(prediction) in {vitevqa_normalise(text) for text in answers})


def vitevqa_anls(prediction: str, answers: Iterable[str]) -> float:
    """M4-ViteVQA's ANLS, which keeps inner whitespace and a similarity of exactly one half."""
    guess = prediction.lower().strip()
    return max(close_similarity(guess, answer.lower().strip()) for answer in answers)


def rrc_anls(prediction: str, answers: Iterable[str]) -> float:
    """The Robust Reading Competition collapses whitespace, but divides by the raw length."""
    guess = " ".join(prediction.lower().split())
    return max(
        close_similarity(guess, " ".join(answer.lower().split()), max(len(prediction), len(answer)))
        for answer in answers
    )


def ocrbench_accuracy(prediction: str, answers: Iterable[str]) -> float:
    """Whether the reply holds an answer anywhere, in any case."""
    reply, *wanted = (text.lower().strip().replace("\n", " ") for text in (prediction, *answers))
    return float(any(answer in reply for answer in wanted))


def ocrbench_formula_accuracy(prediction: str, answers: Iterable[str]) -> float:
    """OCRBench's accuracy for LaTeX, in which case counts and spacing does not."""
    reply, *wanted = (re.sub(r"[ \n]", "", text.strip()) for text in (prediction, *answers))
    return float(any(answer in reply for answer in wanted))


def mme_videoocr_accuracy(prediction: str, answers: Iterable[str]) -> float:
    """Whether the reply holds every part of an answer. Semicolons divide the parts."""
    reply, *wanted = (text.lower().replace("’", "'") for text in (prediction, *answers))
    return float(any(all(part.strip() in reply for part in text.split(";")) for text in wanted))


def identical(prediction: str, answers: Iterable[str]) -> float:
    return float(prediction in answers)


def vidtext_f1(prediction: str, answers: Iterable[str]) -> float:
    """F1 over bags of tokens. A run of Chinese is one token, and a letter of another script is."""
    listed = structure_of(prediction)
    if isinstance(listed, list) and all(isinstance(line, str) for line in listed):
        prediction = " ".join(listed)
    given, *wanted = (Counter(_VIDTEXT_TOKEN.findall(t.lower())) for t in (prediction, *answers))
    return max(2 * (given & one).total() / (given.total() + one.total() or 1) for one in wanted)


@dataclass(frozen=True)
class Rules:
    """How one set's open questions are asked and scored."""

    metrics: Mapping[str, Callable[[str, Sequence[str]], float]]
    whole_reply: bool = False
    """Whether the reply is scored as it stands, and not only its final answer."""
    prompt: str | None = None
    """In place of the default one, which asks for a few words."""
    reply_tokens: int = 0
    """The room that the makers give a reply."""


_OWN = {"anls": anls, "accuracy": accuracy, "strict_anls": strict_anls}
_PLAIN = "{question}\nGive only the text that is asked for, as it is written."
_RULES = {
    "m4-vitevqa": Rules(_OWN | {"anls": vitevqa_anls, "accuracy": vitevqa_accuracy}),
    "roadtextvqa": Rules(_OWN | {"anls": rrc_anls}),
    "newsvideoqa": Rules(_OWN | {"anls": rrc_anls}),
    "ocrbench": Rules({"accuracy": ocrbench_accuracy}, True, "{question}", 100),
    "ocrbench/formula": Rules({"accuracy": ocrbench_formula_accuracy}, True, "{question}", 100),
    "mme-videoocr": Rules({"accuracy": mme_videoocr_accuracy}, True, _PLAIN, 512),
    "mme-videoocr/exact": Rules({"accuracy": identical}, True, _PLAIN, 512),
    "vidtext": Rules({"token_f1": vidtext_f1}, True, _PLAIN, 128),
    "vidtext/interval": Rules({"token_f1": vidtext_f1}, True, _PLAIN, 256),
}


def rules_of(dataset: str | None, scoring: str | None = None) -> Rules:
    """A public set's rules, or reeltext's own if it has none here."""
    return _RULES.get(f"{dataset}/{scoring}") or _RULES.get(str(dataset)) or Rules(_OWN)
