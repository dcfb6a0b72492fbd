"""Texts that are known by their spelling, such as an address, a date or a score."""

import re

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_YEAR = r"(?:19|20)\d\d"

WEB_ADDRESS = re.compile(
    r"(?<![\w@./-])(?:(?:https?://|www\.)[a-z0-9-]+(?:\.[a-z0-9-]+)+"
    r"|(?:[a-z0-9-]{3,}\.)+(?:com|org|net|edu|gov|tv))(?:/[\w/-]*\w)?(?![\w@])",
    re.IGNORECASE,
)
EMAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
HASHTAG = re.compile(r"^#[^\W\d]\w{3,}$")
HANDLE = re.compile(r"(?<!\S)@\w{3,}")
PRICE = re.compile(r"[$€£¥₹]\d+(?:[.,]\d+)*")
DATE = re.compile(
    rf"(?<![\d./-])(?:\d\d?([-/. ])\d\d?\1{_YEAR}|{_YEAR}([-/.])\d\d?\2\d\d?"
    rf"|\d\d? {_MONTH},? {_YEAR}|{_MONTH} \d\d?, {_YEAR})(?![\d/-])",
    re.IGNORECASE,
)
TIME = re.compile(r"(?<![\d:])\d\d?(?::[0-5]\d){1,2}(?![\d:.])")
CLOCK = re.compile(r"\d{0,2}:\d\d(?:\.\d)?(?: ?[ap]m)?", re.IGNORECASE)
"""A clock's whole reading, such as 9:55, :00.4 or 7:30 pm."""
SCORE = re.compile(r"(?<![\d:/.-])\d{1,3} ?[-–] ?\d{1,3}(?![\d:/.-])")
PERIOD = re.compile(r"\b(?:Q[1-4]|(?:1st|2nd|3rd|4th)(?: (?:QTR|quarter|half))?)\b", re.IGNORECASE)

BY_NAME = {
    "web address": WEB_ADDRESS,
    "e-mail address": EMAIL_ADDRESS,
    "hashtag": HASHTAG,
    "handle": HANDLE,
    "date": DATE,
    "price": PRICE,
}
"""Those that a question can ask for by their name alone."""
