import sys

import pytest
from pydantic import TypeAdapter, ValidationError

from reeltext.errors import describe_invalid
from reeltext.files import is_slug, read_toml
from reeltext.models.hosted.model import fingerprint, lacks
from reeltext.models.registry import EXAMPLES
from reeltext.models.spec import HostedSpec, ModelSpec


def spec(**settings):
    return HostedSpec(**{"provider": "openai", "model": "m", **settings})


def test_how_a_model_is_paid_for_and_paced_is_not_in_its_fingerprint():
    paced = spec(prices={"input": 1, "output": 2}, api_key_env="K", concurrency=9, retries=0)
    assert fingerprint(paced) == fingerprint(spec()) == fingerprint(spec(temperature=0))


@pytest.mark.parametrize(
    "change",
    [
        {"model": "n"},
        {"base_url": "http://localhost:1"},
        {"temperature": "omit"},
        {"reasoning_tokens": 100},
        {"options": {"seed": 1}},
    ],
)
def test_what_changes_an_answer_changes_the_fingerprint(change):
    assert fingerprint(spec(**change)) != fingerprint(spec())


def test_an_address_from_the_environment_changes_the_fingerprint(monkeypatch):
    before = fingerprint(spec())
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:1")
    assert fingerprint(spec()) != before


def test_lacks_names_the_key_or_the_extra(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    assert "set OPENAI_API_KEY" in lacks(spec())
    monkeypatch.setenv("OPENAI_API_KEY", "“sk-quoted”")
    assert "copy it again" in lacks(spec())
    monkeypatch.setenv("OPENAI_API_KEY", "sk-pasted\n")
    assert lacks(spec()) is None
    monkeypatch.setitem(sys.modules, "openai", None)
    assert ".[openai]" in lacks(spec())


@pytest.mark.parametrize(
    "mistake",
    [
        {"api_key_env": "sk-secret"},
        {"base_url": "http://me:secret@localhost/v1"},
        {"base_url": "localhost:8000"},
        {"provider": "openai-compatible"},
    ],
)
def test_a_mistake_is_named_without_quoting_a_key(mistake):
    with pytest.raises(ValidationError, match=r"api_key_env|base_url") as raised:
        spec(**mistake)
    assert "secret" not in describe_invalid(raised.value)


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.toml")), ids=lambda file: file.stem)
def test_each_example_is_a_valid_model_file(file):
    assert TypeAdapter(ModelSpec).validate_python(read_toml(file)).model
    assert is_slug(file.stem)
