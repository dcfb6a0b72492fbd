import subprocess
import sys

import psutil
import pytest

from reeltext import limits
from reeltext.study.tables import QUESTIONS, VIDEOS
from reeltext.video import decode, supervised, worker
from tests.support.clips import write_clip
from tests.support.studies import reeltext, render


def test_frames_are_those_of_the_decoder_in_this_process(tmp_path):
    clip, times = write_clip(tmp_path / "clip.mp4"), [0, 0.5, 1.2]
    theirs = [frame.tobytes() for frame in decode.frames_at(clip, times)]
    next(supervised.frames_at(clip, times, None))  # A job that is dropped must not leak into one.
    assert [frame.tobytes() for frame in supervised.frames_at(clip, times, None)] == theirs


@pytest.fixture
def troubled(built, monkeypatch):
    """Adds a good video and one whose decoding does as `fault` says. Returns who was decoded."""

    def build(fault):
        def stream_frames(path, *more, **named):
            decoded.append(path.stem)
            if path.stem != "bad":
                return real(path, *more, **named)
            return supervised.Job(worker.decoding, f"tests.support.bad_decoders:{fault}", path)

        supervised.end_idle_workers()
        decoded, real = [], supervised.stream_frames
        monkeypatch.setattr(supervised, "stream_frames", stream_frames)
        monkeypatch.setattr(limits, "STALL_SECONDS", 2)
        for seed, name in enumerate(["bad", "good"], 8):
            render(built.root / "new" / f"{name}.mp4", seed)
        reeltext(built, "add", built.root / "new", "--domain", "new")
        reeltext(built, "build", "--domain", "new")
        return decoded

    return build


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "cause"), [("crash", "SIGSEGV"), ("hang", "no progress")])
def test_a_file_that_crashes_or_hangs_the_decoder_costs_only_itself(built, troubled, fault, cause):
    decoded = troubled(fault)
    bad, good = built.read(VIDEOS, domain="new")
    assert (bad.status, good.status) == ("unreadable", "ok")
    assert cause in bad.cause
    assert {row.video_id for row in built.read(QUESTIONS, domain="new")} == {good.video_id}
    reeltext(built, "build", "--domain", "new")
    assert decoded == ["bad", "good"]


@pytest.mark.slow
def test_a_decoder_that_is_killed_from_outside_is_no_fault_of_the_file(built, troubled):
    decoded = troubled("get_killed")
    assert all(video.usable for video in built.read(VIDEOS, domain="new"))
    decoded.clear()
    reeltext(built, "build", "--domain", "new")
    assert set(decoded) == {"bad"}


def test_a_stuck_child_ends_with_its_parent():
    script = """
from reeltext.video.child_process import ChildProcess
child = ChildProcess(["sleep", "600"])
print(child.pid, flush=True)
child.wait()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        assert child.name() == "sleep"
        parent.kill()
        # The pipe closes only once the child, which shares it, has ended too.
        assert parent.communicate(timeout=30)[0] == b""
