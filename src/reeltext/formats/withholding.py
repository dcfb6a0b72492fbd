"""Keeps personal data out of exports, and tells the user what was kept out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from reeltext.errors import ReeltextError
from reeltext.models.variants import dotted
from reeltext.progress import say
from reeltext.study.privacy import PUBLIC_TAG, is_personal
from reeltext.study.records import Item
from reeltext.text.personal import holds_personal_data

PERSONAL_DATA = "an e-mail address, a phone or card number, a key or a password"
_IDS_SHOWN = 3
Row = TypeVar("Row")


def without_personal(rows: Sequence[Row], item_of: Callable[[Row], Item]) -> list[Row]:
    """The rows whose items hold no personal data."""
    items = {id(item): item for item in map(item_of, rows)}
    withheld = {key: item.id for key, item in items.items() if is_personal(item)}
    if names := sorted(set(withheld.values())):
        say(
            f"Withheld {len(names)} items that hold {PERSONAL_DATA}, such as "
            f"{', '.join(names[:_IDS_SHOWN])}. To export one, give it the tag {PUBLIC_TAG}."
        )
    return [row for row in rows if id(item_of(row)) not in withheld]


def refuse_personal_settings(settings: Mapping[str, Any]) -> None:
    """Stop an export whose settings hold personal data, since its prompts cannot be left out."""
    for key, value in dotted(settings).items():
        if isinstance(value, str) and holds_personal_data(value):
            raise ReeltextError(
                f"The setting {key} holds {PERSONAL_DATA}, and would be exported. Take that out."
            )
