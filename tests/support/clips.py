"""Tiny videos whose every frame shows its own number, as sixteen black or white blocks."""

from fractions import Fraction

import av
import numpy as np

_TICK = Fraction(1, 90_000)
_QUICK = {
    "libx264": {"preset": "veryfast", "sc_threshold": "0"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=1"},
    "libsvtav1": {"preset": "12"},
    "libvpx": {"deadline": "realtime"},
    "libvpx-vp9": {"deadline": "realtime"},
}


def picture(number, size=(64, 64)):
    blocks = np.array([255 * (number >> bit & 1) for bit in range(16)], np.uint8).reshape(4, 4)
    rows, columns = (np.arange(side) * 4 // side for side in size[::-1])
    return np.repeat(blocks[rows][:, columns, None], 3, axis=2)


def number_on(image):
    pixels = np.asarray(image)
    rows, columns = ((np.arange(4) * 2 + 1) * side // 8 for side in pixels.shape[:2])
    return sum(1 << bit for bit, v in enumerate(pixels[rows][:, columns, 0].flat) if v > 127)


def write_clip(
    path,
    seconds=2,
    *,
    fps=10,
    times=None,
    first=0,
    size=(64, 64),
    codec="libx264",
    pix_fmt="yuv420p",
    gop=20,
    options=None,
    muxing=None,
    prepare=None,
    sound=0,
):
    """Frame i shows `first` + i, at `times[i]` if given. `sound` is seconds of silence."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tick = 1 / Fraction(fps) if times is None else _TICK
    times = [index * tick for index in range(round(seconds * fps))] if times is None else times
    with av.open(str(path), "w", container_options=muxing or {}) as container:
        stream = container.add_stream(
            codec, rate=fps, options=_QUICK.get(codec, {}) | (options or {})
        )
        stream.width, stream.height, stream.pix_fmt = *size, pix_fmt
        stream.codec_context.time_base, stream.codec_context.gop_size = tick, gop
        stream.codec_context.thread_count = 1
        if prepare:
            prepare(stream)
        if sound:
            _add_silence(container, sound)
        frame_of = av.video.reformatter.VideoReformatter()
        for index, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(picture(first + index, size), "rgb24")
            frame = frame_of.reformat(frame, format=pix_fmt, threads=1)
            frame.pts, frame.time_base = round(time / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def tagged(matrix):
    """For `prepare`: state a colour matrix, by its number in H.273."""
    return lambda stream: setattr(stream.codec_context, "colorspace", matrix)


def field(number):
    """A bar that moves 4 pixels a field, above still lines that are two pixels thick."""
    grey = np.zeros((64, 128), np.uint8)
    grey[:33, 4 * number : 4 * number + 16] = 255
    grey[48:50] = grey[54:56] = 255
    return grey


def write_interlaced(path):
    options = {"flags": "+ildct+ilme", "crf": "4", "g": "10"}
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=25, options=options)
        stream.width, stream.height = 128, 64
        for number in range(0, 28, 2):
            woven = field(number)
            woven[::2] = field(number + 1)[::2]  # The bottom field is the earlier.
            container.mux(stream.encode(av.VideoFrame.from_ndarray(woven, "gray")))
        container.mux(stream.encode())
    return path


def write_sound(path):
    with av.open(str(path), "w") as container:
        _add_silence(container, 1)
    return path


def truncate(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path


def _add_silence(container, seconds):
    stream = container.add_stream("aac", rate=8000, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    container.mux(stream.encode(frame))
    container.mux(stream.encode())
