import gc
import os
from functools import cache

import pytest

from reeltext.models.local.model import LocalModel

DEVICE = os.environ.get("REELTEXT_TEST_DEVICE", "cpu")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a tiny model, by its family's name. Each is built once: do not change it."""
    from tests.support import tiny_models

    gc.freeze()  # Each load collects garbage, which would walk all of transformers every time.
    return cache(lambda name: getattr(tiny_models, f"tiny_{name}")(tmp_path_factory.mktemp(name)))


@pytest.fixture
def open_tiny(tiny, tmp_path):
    def open_model(name="smolvlm", precision="float32"):
        return LocalModel(str(tiny(name)), device=DEVICE, precision=precision, cache=tmp_path)

    return open_model
