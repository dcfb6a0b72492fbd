import json
import subprocess
import sys

import pytest

from benchmarks.asking.shaped import ask_at_shape, train_at_shape
from reeltext.models.local.prefilled import Prefilled


@pytest.mark.slow
def test_it_runs_with_only_the_engines_packages_and_the_logits_match():
    absent = ["accelerate", "av", "dagster", "Levenshtein", "polars", "psutil", "pydantic", "scipy"]
    script = f"""
import sys
sys.modules.update(dict.fromkeys({absent!r}))
from benchmarks.asking.shaped import main
main()
"""
    options = "ask --shape tiny --frames 40 --questions 5 --device cpu --precision float32"
    result = json.loads(subprocess.check_output([sys.executable, "-c", script, *options.split()]))
    assert result["extrapolating"]
    assert result["logit_error"] <= result["logit_tolerance"]
    assert result["logit_tolerance"] < result["logit_gap_between_questions"]


def test_logits_for_the_wrong_questions_do_not_match(monkeypatch):
    generate = Prefilled.generate
    monkeypatch.setattr(
        Prefilled, "generate", lambda self, pack, *more: generate(self, pack[::-1], *more)
    )
    assert not ask_at_shape("tiny", 2, 5, "cpu", "float32")["logits_match"]


def test_training_is_timed_on_both_sides():
    result = train_at_shape("tiny", frames=2, questions=2, epochs=1, device="cpu")
    assert result["speedup"] > 0
