"""The manual, the help and the example files name only the models of `CURRENT_MODELS`."""

import re
from pathlib import Path

import pytest

from reeltext.files import read_toml
from reeltext.models import CURRENT_MODELS
from reeltext.models.hosted.listing import listing_of
from reeltext.models.registry import EXAMPLES
from reeltext.models.spec import HostedSpec

ROOT = Path(__file__).parents[2]
MODEL_NAME = re.compile(r"\b(openai|anthropic|gemini)/((?:gpt|claude|gemini)-[\w.-]*\w)")


def test_nothing_that_users_read_names_another_model():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("src/reeltext/**/*.py")]
    named = {pair for page in pages for pair in MODEL_NAME.findall(page.read_text())}
    files = map(read_toml, EXAMPLES.glob("*.toml"))
    named |= {(f["provider"], f["model"]) for f in files if f["provider"] in CURRENT_MODELS}
    assert named == CURRENT_MODELS.items()


@pytest.mark.parametrize(("provider", "model"), CURRENT_MODELS.items())
def test_each_has_listed_prices(provider, model):
    assert listing_of(HostedSpec(provider=provider, model=model)).prices


def test_no_vendors_sdk_announces_the_end_of_one():
    from anthropic.resources.messages.messages import DEPRECATED_MODELS
    from openai.types.shared import chat_model

    _names, mark, ending = Path(chat_model.__file__).read_text().partition("Deprecated values")
    assert mark
    assert f'"{CURRENT_MODELS["openai"]}"' not in ending
    assert CURRENT_MODELS["anthropic"] not in DEPRECATED_MODELS
