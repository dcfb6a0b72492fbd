import subprocess

import numpy as np
import pytest
from PIL import Image

from reeltext.video.decode import frames_at
from reeltext.video.lazy_frames import lazy_frames
from tests.support import needs

COLOURS = [(0, 0, 0), (60, 60, 60), (128, 128, 128), (190, 70, 60), (70, 90, 180), (255, 255, 255)]


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_ordinary_colours_that_were_put_into_hdr_come_back(tmp_path, transfer):
    """FFmpeg makes the HDR, with white at 203 nits."""
    bars = np.array([COLOURS], np.uint8).repeat(32, 0).repeat(32, 1)
    Image.fromarray(bars).save(source := tmp_path / "bars.png")
    to_hdr = f"zscale=tin=bt709:pin=bt709:t={transfer}:p=bt2020:m=bt2020nc:npl=203:agamma=0"
    output = ["-vf", f"{to_hdr},format=yuv420p10le", "-c:v", "ffv1", path := tmp_path / "hdr.mkv"]
    subprocess.run([needs.program("ffmpeg"), "-v", "error", "-i", source, *output], check=True)
    (frame,) = frames_at(path, [0.0])
    shown = np.asarray(frame)[16, 16::32].astype(int)
    assert np.abs(shown[:-1] - COLOURS[:-1]).max() <= 12
    assert shown[-1].min() >= 220
    (lazy,) = lazy_frames(path)
    assert np.array_equal(lazy.pixels(), frame)
    assert np.array_equal(np.argsort(lazy.grey[16, 16::32][[0, 1, 2, 5]]), range(4))
