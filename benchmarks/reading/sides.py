"""The readers that `read` compares. Each is a process, which prints a line of spans a video.

python -m benchmarks.reading.sides SIDE THREADS VIDEO...
"""

import json
import os
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from reeltext.text.engine import Picture, Reading, box_of
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.span import Span
from reeltext.text.timeline import STEP, read_video
from reeltext.video.decode import stream_frames
from reeltext.video.lazy_frames import lazy_frames

VideoReader = Callable[[Path], list[Span]]


def _reeltext() -> VideoReader:
    return lambda video: read_video(video).spans


def _reeltext_float32() -> VideoReader:
    return lambda video: read_video(video, EngineChoice(precision="f32")).spans


def _stock() -> VideoReader:
    """Each reading is a span, so stock is credited with a word that it reads in any one frame."""
    import onnxruntime
    from rapidocr_onnxruntime import RapidOCR

    onnxruntime.disable_telemetry_events()
    stock = RapidOCR(intra_op_num_threads=int(os.environ["OMP_NUM_THREADS"]))

    def readings(frame: Picture) -> list[Reading]:
        lines, _seconds = stock(np.ascontiguousarray(frame[..., ::-1]))
        return [
            Reading(text, box_of(np.array(quad)), float(score)) for quad, text, score in lines or []
        ]

    return lambda video: [
        Span(**vars(reading), start=time, end=time + STEP, time=time)
        for time, frame in stream_frames(video)
        for reading in readings(frame)
    ]


def _decoding() -> VideoReader:
    def decode(video: Path) -> list[Span]:
        deque(lazy_frames(video), maxlen=0)
        return []

    return decode


SIDES = {
    side.__name__.lstrip("_"): side for side in (_stock, _reeltext_float32, _reeltext, _decoding)
}


def main(side: str, threads: str, *videos: str) -> None:
    os.environ["OMP_NUM_THREADS"] = threads
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # As the command line has it.
    read = SIDES[side]()
    for video in videos:
        print(json.dumps([asdict(span) for span in read(Path(video))]))


if __name__ == "__main__":
    main(*sys.argv[1:])
