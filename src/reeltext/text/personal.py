"""Finds personal data in text: e-mail addresses, phone and card numbers, keys and passwords.

The text usually comes from OCR, so the patterns allow for its slips: stray spaces, a lost dot,
© for @, and O for 0. Scores, clocks, dates, prices and licence plates are not personal data here.
"""

import re
import unicodedata
from itertools import pairwise

_PROVIDER = (
    r"(?:g ?mai[l1i]|hotmai[l1i]|outlook|yahoo|icloud|proton(?:mail)?|aol|gmx|yandex|qq|163)"
)
_AT = r"(?:[@©®]|[\[(]at[\])])"
_DOT = r"(?:[.,]|[\[(]dot[\])])"
_EMAIL_ADDRESS = re.compile(
    "|".join(
        [
            r"\w@[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.(?!png|jpe?g|svg)[^\W\d_]{2}",  # jo@uni.ac.uk
            # jo @ example, com
            rf"\w ?{_AT} ?[a-z][\w.-]{{1,63}} ?{_DOT} ?(?:c[o0](?:m|rn)|[o0]rg|net|edu|gov)\b",
            r"\w@[a-z][\w-]{1,63} ?(?:com|org|net|edu|gov)\b",  # jo@examplecom
            rf"\w ?{_AT} ?{_PROVIDER}",  # jo@gmai1, cut off by the window's edge
            rf"\w{{3}}{_PROVIDER} ?\.? ?com\b",  # joanagmail.com, where the @ was read as a letter
            r"\w[._]\w{2,30}@[a-z]{2}",  # jo.smith@exa…
        ]
    ),
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"(?i:copyright|\d{4}) ?©| © ?|® ")

_DIGIT_RUN = re.compile(
    r"(?<![\w$€£¥₹#.,:/-])[+(]{0,2}\d(?:[ ().·-]{0,3}\d){6,18}(?![\w%]|[.,:]\d)"
)
_DIALLING_WORD = re.compile(
    r"(?:\b(?:tel|t[eé]l[eé](?:phone|fono?)|ph|phone|call|dial|fax|mob|mobile|cell|whats ?app"
    r"|hotline|contact|тел)(?: us| me| now| at| on| no| number){0,2}"
    r"|电话|電話|手机|전화)[\s.:#-]{0,4}[+(]{0,2}\d(?:[ ()./-]{0,3}\d){6}",
    re.IGNORECASE,
)
_PHONE_NUMBER = re.compile(
    "|".join(
        [
            r"\(?\+ ?[1-9](?:[ ().·-]{0,3}\d){8,14}",  # +44 20 7946 0958
            r"\(\d{2,5}\)[ -]?\d{3,5}[ .-]?\d{3,4}",  # (020) 7946 0958
            r"(?:1[ .-])?\d{3}[ .·-]{1,3}\d{3}[ .·-]{0,3}\d{4}",  # 202-555-0143
            r"0[1-9](?:[ .-]?\d){7,10}",  # 020 7946 0958
            r"\d{2,4}-\d{3,4}-\d{4}|1[3-9]\d ?\d{4} ?\d{4}",  # 138 0013 8000
            r"[2-9]\d{4}[ -]?\d{5}|[2-9]\d{2}-(?!\d{2}00)\d{4}",  # 98765 43210; 555-0143
            r"[3-6]\d{3}(?:[ -]?\d{4}){3}",  # A payment card.
        ]
    )
)
_DATE_OR_TIME = re.compile(
    r"(?<![\d.-])(?:\d\d?([ ./-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([./-])\d\d?\2\d\d?"
    r"|\d\d?(?::\d\d){1,2})(?![\d-]|\.\d)"
)
_MISREAD_DIGIT = re.compile(r"(?<=\d)[OolI](?=[\d .-]|$)|(?<![^\W\d])[OolI](?=\d\d)")

_KNOWN_KEY = re.compile(
    r"\b(?:[sr]k[-_ ](?:live|test|proj|ant)[-_ ][\w-]{6}|sk-[A-Za-z0-9]{12}"
    r"|gh[pousr][_ ][A-Za-z0-9]{16}|github_pat_\w{8}|glpat-[\w-]{8}"
    r"|hf[_ ](?=[a-z]{0,20}[A-Z])[A-Za-z0-9]{20}|xox[abprs]-[\w-]{8}"
    r"|A[KS][Il1]A[A-Z0-9]{12}|A[Il1]za[\w-]{12}|eyJ[\w-]{16})"
    r"|BEGIN[A-Z ]{0,12}PRIVATE ?KEY|://[^\s/:@]{1,64}:[^\s/@]{3,64}@"
)
_NAMED_SECRET = re.compile(
    r"(?:pass(?:word|wd|code|phrase)|pwd|secret|token"
    r"|(?:api|access|secret|private|licen[cs]e|product)[ _-]?key)"
    r"[\"']?\s{0,2}[:=]\s{0,2}[\"']?(?P<value>[^\s\"']{4,})|bearer (?P<bearer>[\w.-]{16})",
    re.IGNORECASE,
)
_LONG_TOKEN = re.compile(r"[A-Za-z0-9]{20,}")
_MIN_CLASS_CHANGES = 0.3
"""The share of a random token's characters that differ in class from the one before."""


def holds_personal_data(text: str) -> bool:
    """Whether a text holds an e-mail address, a phone or card number, a key or a password."""
    plain = unicodedata.normalize("NFKC", text).translate(str.maketrans("‐‑–—−", "-----"))
    return _has_email_address(plain) or _has_phone_number(plain) or _has_secret(plain)


def _has_email_address(text: str) -> bool:
    return bool(_EMAIL_ADDRESS.search(_COPYRIGHT.sub(" ", text)))


def _has_phone_number(text: str) -> bool:
    digits = _MISREAD_DIGIT.sub(lambda match: "0" if match[0] in "Oo" else "1", text)
    digits = _DATE_OR_TIME.sub("|", digits)
    # A label's colon or stop may touch the number, as in "Office:202-555-0143".
    digits = re.sub(r"(?<=[^\W\d])[:.]|(?<=[^\x00-\u2fff])(?=\d)", " ", digits)
    return bool(_DIALLING_WORD.search(digits)) or any(
        map(_holds_phone_number, _DIGIT_RUN.findall(digits))
    )


def _holds_phone_number(run: str) -> bool:
    """Whether a run of digits is a phone number, alone or beside one other number."""
    parts = (run, run.partition(" ")[2], run.rpartition(" ")[0])
    return any(_PHONE_NUMBER.fullmatch(part) for part in parts) or bool(
        re.search(r"(?<!\d)\d{3}\)?[ -]\d{3}-\d{4}(?!\d)", run)
    )


def _has_secret(text: str) -> bool:
    named = (match["value"] or match["bearer"] for match in _NAMED_SECRET.finditer(text))
    return (
        bool(_KNOWN_KEY.search(text))
        # A value with brackets is code that fetches the secret, such as `token = input()`.
        or any(not re.search(r"[(\[{<]|^[*•.]+$", value) for value in named)
        or any(map(_looks_random, _LONG_TOKEN.findall(text)))
    )


def _looks_random(token: str) -> bool:
    """Whether digits, capitals and small letters alternate more often than in any name."""
    classes = [(character.isdigit(), character.isupper()) for character in token]
    changes = sum(one != other for one, other in pairwise(classes))
    return len(re.findall(r"\d+", token)) >= 3 and changes >= _MIN_CLASS_CHANGES * len(token)
