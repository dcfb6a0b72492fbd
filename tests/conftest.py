import os

import pytest
from hypothesis import settings

from tests.support.reports import scored, scored_once  # noqa: F401
from tests.support.scripted import Cast
from tests.support.studies import built, built_once  # noqa: F401
from tests.support.tiny_fixtures import open_tiny, tiny  # noqa: F401

os.environ["REELTEXT_KEEP_WARM"] = "0"  # No process may outlive its test.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cast(monkeypatch):
    return Cast(monkeypatch)
