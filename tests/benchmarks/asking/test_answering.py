import json

import pytest

from benchmarks.asking.answering import bench_ask
from benchmarks.asking.cards import render_cards
from reeltext.errors import ReeltextError
from reeltext.models.local.model import LocalModel
from reeltext.models.local.prefilled import Prefilled
from tests.support.tiny_models import tiny_smolvlm


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = str(tiny_smolvlm(tmp_path_factory.mktemp("smolvlm")))
    return lambda precision="float32": LocalModel(folder, device="cpu", precision=precision)


def test_frames_and_questions_are_distinct(tmp_path):
    prefix, questions = render_cards(tmp_path / "cards.mp4", 6, 6)
    assert len({frame.tobytes() for frame in prefix.video.frames_at(range(6), 128)}) == 6
    assert len({question.text for question in questions}) == 6


def test_it_reports_both_sides(model):
    result = json.loads(json.dumps(bench_ask(model(), 5, 4)))
    assert (result["frames"], result["questions"], result["baseline_questions"]) == (5, 4, 3)
    assert (result["agreement"], result["baseline_agreement"]) == (1, 1)
    assert result["speedup"] == result["baseline_seconds"] / result["packed_seconds"]
    assert result["floor_seconds"] > 0


@pytest.mark.slow
def test_agreement_falls_when_packing_changes_answers(model, monkeypatch):
    generate = Prefilled.generate
    monkeypatch.setattr(Prefilled, "generate", lambda *arguments: generate(*arguments)[::-1])
    result = bench_ask(model("bfloat16"), 4, 4)
    assert result["agreement"] < 1
    assert result["agreement_float32"] < 1


def test_more_questions_than_frames_are_refused(model):
    with pytest.raises(ReeltextError, match="2 for each frame"):
        bench_ask(model(), 2, 5)
