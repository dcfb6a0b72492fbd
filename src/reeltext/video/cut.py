"""Exact cuts, made by the system's ffmpeg."""

import math
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import ffmpeg

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.files import replacing
from reeltext.video.child_process import ChildProcess
from reeltext.video.facts import Size, check_room
from reeltext.video.playhead import REORDERING, ROUNDING, Playhead
from reeltext.video.still import is_image, pictures, pictures_at
from reeltext.video.supervised import fault_of, stalled
from reeltext.video.track import FORMATS, INDEXED, open_track
from reeltext.video.upright import CONVERTIBLE_MATRICES
from reeltext.video.write import write_video

_MIN_RATE, _MAX_RATE = 10, 60
_ANIMATION_RATE = 25
_LONGEST_LEAD_IN = 600.0  # Seconds from the keyframe that a seek lands on.


def cut(source: Path, start: float, end: float, target: Path, canvas: Size | None = None) -> None:
    """Write the pictures from `start` to `end` as upright H.264, atomically, without sound.

    The cut has a whole number of frames a second, and each is the very frame that the source
    shows `start` seconds later. Copying the stream would instead begin at a keyframe.
    `canvas` is for a source whose frames change their shape.
    """
    if is_image(source):
        _cut_animation(source, start, end, target)
        return
    if shutil.which("ffmpeg") is None:
        raise ReeltextError("Cutting needs the program ffmpeg. Install it and run again.")
    with open_track(source) as track:
        playhead = Playhead(track)
        indexed, index, source_rate = track.format in INDEXED, track.stream.index, track.rate
        first = playhead.frame_at(0).frame
    width, height = canvas or playhead.upright.size
    whole_rate = math.ceil(source_rate)
    rate = min(whole_rate * math.ceil(_MIN_RATE / whole_rate), _MAX_RATE)

    reading: dict[str, object] = {
        # A filter graph that is rebuilt at a change of size would forget the time.
        "reinit_filter": 0,
        # This build of FFmpeg might take for a playlist what PyAV's took for a video.
        "format_whitelist": FORMATS,
        "protocol_whitelist": "file",
    }
    flags = ["-nostdin", "-loglevel", "error"]
    origin, lead_in = "STARTPTS", start
    if indexed and start > REORDERING:
        reading |= {
            "ss": playhead.origin + start - REORDERING,
            "seek_timestamp": 1,
            "noaccurate_seek": None,
        }
        flags.append("-copyts")
        origin, lead_in = f"({playhead.origin:.6f})/TB", min(start, _LONGEST_LEAD_IN)
    stream = ffmpeg.input(f"file:{source.absolute()}", **reading)[str(index)]
    if first.colorspace not in CONVERTIBLE_MATRICES:
        stream = stream.filter("setparams", colorspace="bt2020nc")
    if canvas:
        inner = f"min({width},{height}*dar)", f"min({height},{width}/dar)"
        stream = stream.filter("scale", *inner, eval="frame", interl=-1).filter(
            "pad", width, height, "(ow-iw)/2", "(oh-ih)/2", eval="frame"
        )
    # After the fitting, since this filter cannot follow a change of size.
    if first.interlaced_frame:
        stream = stream.filter("bwdif", mode="send_frame", deint="interlaced")
    stream = (
        stream.filter("scale", width, height)
        .filter("setsar", 1)
        .filter("settb", "AVTB")
        .filter("setpts", f"PTS-{origin}-{start + ROUNDING:.6f}/TB")
        # Rounding up gives each tick the last frame at or before it: the one on show.
        .filter("fps", fps=rate, start_time=0, round="up")
        .filter("tpad", stop=-1, stop_mode="clone")
    )
    with replacing(target) as scratch:
        command = stream.output(
            f"file:{scratch.absolute()}",
            format="mp4",
            vcodec="libx264",
            crf=14,
            preset="veryfast",
            pix_fmt="yuv444p" if width % 2 or height % 2 else "yuv420p",
            r=rate,
            flush_packets=1,
            vframes=max(1, math.ceil(round((end - start) * rate, 3))),
        ).global_args(*flags)
        _run(command.compile(), source, scratch, lead_in)


def _cut_animation(source: Path, start: float, end: float, target: Path) -> None:
    """Cuts an animated image without ffmpeg, which cannot read animated WebP."""
    count = max(1, math.ceil(round((end - start) * _ANIMATION_RATE, 3)))
    times = (round(start + number / _ANIMATION_RATE, 6) for number in range(count))
    width, height = (side + side % 2 for side in next(pictures(source)).image.size)
    frames = (
        (at - start, shown.image.crop((0, 0, width, height)))
        for at, shown in pictures_at(source, times)
    )
    write_video(target, frames, (width, height), _ANIMATION_RATE)


def _run(command: list[str], source: Path, output: Path, lead_in: float) -> None:
    """Run ffmpeg, and stop it if it stalls.

    ffmpeg makes progress while `output` grows. First it decodes up to `lead_in` seconds.
    """
    with tempfile.TemporaryFile() as log:
        process = ChildProcess(command, stdout=subprocess.DEVNULL, stderr=log)
        try:
            written, deadline = 0, time.monotonic() + limits.STALL_SECONDS + lead_in
            while process.poll() is None:
                if output.exists() and (size := output.stat().st_size) > written:
                    written, deadline = size, time.monotonic() + limits.STALL_SECONDS
                if time.monotonic() > deadline:
                    raise stalled(source)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
        finally:
            status = process.end()
        log.seek(0)
        said = log.read().decode(errors="replace").strip()
    check_room(said, output.parent)  # Older releases of ffmpeg exit with 0 all the same.
    if status:
        cause = said.rpartition("\n")[2] or f"exit status {status}"
        raise fault_of(source, status) or ReeltextError(f"ffmpeg could not cut it: {cause}")
