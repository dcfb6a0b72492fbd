import os
import shutil
import signal
import threading
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.errors import ReeltextError
from reeltext.steps.devices import visible_as
from reeltext.steps.shards import deal
from reeltext.study.folder import StudyFolder
from tests.support.parrot import add_parrot
from tests.support.services import wait_until
from tests.support.studies import contents, reeltext


@dataclass
class Clip:
    video_id: str
    duration: float


@given(st.lists(st.floats(1, 9000), max_size=40), st.integers(1, 9))
def test_dealing_gives_each_video_once_in_shards_of_like_length(durations, most):
    lengths = {str(place): duration for place, duration in enumerate(durations)}
    shards = deal([Clip(*pair) for pair in lengths.items()], most)
    assert sorted(name for shard in shards for name in shard) == sorted(lengths)
    assert len(shards) == min(most, len(lengths))
    totals = [sum(lengths[name] for name in shard) for shard in shards] or [0]
    assert max(totals) - min(totals) <= max(durations, default=0) + 1e-6


def test_gpus_are_counted_among_those_that_a_scheduler_handed_out(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert visible_as(["1", "cpu", "0"]) == ["1", "", "0"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    assert visible_as(["1", "0"]) == ["7", "4"]
    with pytest.raises(ReeltextError, match="no GPU 2"):
        visible_as(["0", "2"])


@pytest.mark.parametrize("names", [["0", "0"], ["cuda:0"], [""], ["-1"]])
def test_a_device_named_wrongly_or_twice_is_refused(names):
    with pytest.raises(ReeltextError, match="once by its number"):
        visible_as(names)


@pytest.mark.slow
def test_two_workers_give_the_tables_of_one_though_one_is_killed(built, tmp_path):
    def kill_one():
        try:
            wait_until(lambda: len({note["pid"] for note in asked()}) == 2)
            os.kill(asked()[0]["pid"], signal.SIGKILL)
        finally:
            hold.unlink()

    alone = StudyFolder(shutil.copytree(built.root, tmp_path / "alone"))
    asked_alone, asked = add_parrot(alone), add_parrot(built)
    reeltext(alone, "evaluate")
    for folder in (built.tables, built.cache):
        shutil.rmtree(folder)
    reeltext(built, "build", "--devices", "cpu,cpu")
    (hold := built.root / "hold").touch()
    threading.Thread(target=kill_one).start()
    reeltext(built, "evaluate", "--devices", "cpu, CPU")
    assert contents(built) == contents(alone)
    assert len(asked()) == len(asked_alone()) + 1
    assert {note["gpus"] for note in asked()} == {""}
    assert "CUDA_VISIBLE_DEVICES" not in os.environ or os.environ["CUDA_VISIBLE_DEVICES"]
