import weakref

import numpy as np
import pytest

from reeltext.errors import ReeltextError
from reeltext.text.timeline import read_video
from tests.support.needs import sample
from tests.support.pictures import picture
from tests.support.watching import read_frames


def test_spans_and_samples_carry_the_frames_times():
    texts = ["Lap 17", "Lap 17", "Lap 18"]
    frames = [(2.0 * n, picture((text, 30, 30))) for n, text in enumerate(texts)]
    timeline = read_frames(frames, 4.5, frames[0][1].shape[1::-1], step=2)
    spans = [(span.text, span.start, span.end) for span in timeline.spans]
    assert spans == [("Lap 17", 0, 4), ("Lap 18", 4, 4.5)]
    assert [sample.read for sample in timeline.samples] == [True, False, True]
    first, repeat, digit = (sample.change for sample in timeline.samples)
    assert first == 1 > digit > repeat == 0


@pytest.mark.parametrize("shape", [(2, 2), (17, 9), (6, 3000), (3000, 6)])
@pytest.mark.parametrize("coarse", [False, True])
def test_frames_of_odd_shapes_without_text_give_no_spans(shape, coarse):
    noise = np.random.default_rng(0).integers(0, 256, (2, *shape, 3), np.uint8)
    assert read_frames(enumerate(noise), 2, shape[::-1], coarse=coarse).spans == []


def test_only_a_few_frames_are_held_at_once():
    alive, most = [], []

    def frames():
        for time in range(60):
            frame = np.full((64, 64, 3), time, np.uint8)
            alive.append(weakref.ref(frame))
            most.append(sum(ref() is not None for ref in alive))
            yield time, frame

    assert len(read_frames(frames(), 60, (64, 64)).samples) == 60
    assert max(most) <= 8


def test_the_decoders_error_reaches_the_caller():
    def frames():
        yield 0.0, picture()
        raise ReeltextError("torn")

    with pytest.raises(ReeltextError, match="torn"):
        read_frames(frames(), 2, picture().shape[1::-1])


@pytest.mark.slow
def test_a_translucent_watermark_across_cuts_is_one_span():
    spans = read_video(sample("media/life_record/deer_watermark.mp4")).spans
    (address,) = [span for span in spans if "bcastell" in span.text]
    assert address.text == "www.bcastell.com"
    assert address.end - address.start > 20
