import numpy as np
import pytest
from PIL import ExifTags, Image
from pillow_heif import register_heif_opener

from reeltext import limits
from reeltext.video.cut import cut
from reeltext.video.decode import frames_at, stream_frames
from reeltext.video.facts import UnreadableVideo
from reeltext.video.lazy_frames import lazy_frames
from reeltext.video.probe import probe
from tests.support.clips import number_on, picture, truncate

UPRIGHT = picture(0b1011_0111, (96, 64))
# How a camera stores an upright scene under each EXIF orientation.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.transpose(1, 0, 2),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].transpose(1, 0, 2),
    8: np.rot90(UPRIGHT, -1),
}


def shown(path):
    (image,) = frames_at(path, [0])
    assert (image.mode, image.size) == ("RGB", (probe(path).width, probe(path).height))
    return image


@pytest.mark.parametrize(
    ("suffix", "orientation"),
    [*(("jpg", n) for n in STORED), *((s, 6) for s in ("png", "webp", "tiff", "avif", "heic"))],
)
def test_a_photo_is_upright_by_its_tag(tmp_path, suffix, orientation):
    register_heif_opener()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(STORED[orientation]).save(path := tmp_path / f"a.{suffix}", exif=exif.tobytes())
    assert (shown(path).size, number_on(shown(path))) == ((96, 64), number_on(UPRIGHT))


def test_it_is_a_video_of_one_frame_whatever_its_name(tmp_path):
    Image.fromarray(UPRIGHT).save(path := tmp_path / "video.unknown_video", "BMP")
    assert [time for time, _ in stream_frames(path)] == [f.time for f in lazy_frames(path)] == [0]
    assert [frame.size for frame in frames_at(path, [0, 5], 48)] == [(48, 32)] * 2
    assert (probe(path).duration, probe(path).codec, probe(path).damage) == (0.04, "bmp", "")


@pytest.mark.parametrize("mode", ["1", "L", "P", "CMYK", "I;16"])
def test_any_depth_and_palette(tmp_path, mode):
    deep = Image.fromarray(UPRIGHT[..., 0].astype(np.uint16) * 200 + 3000)
    image = deep if mode == "I;16" else Image.fromarray(UPRIGHT).convert(mode)
    image.save(path := tmp_path / "a.tiff")
    assert number_on(shown(path)) == number_on(UPRIGHT)


@pytest.mark.parametrize("ink", [0, 255])
def test_lettering_on_a_clear_ground_stays_visible(tmp_path, ink):
    Image.fromarray(np.dstack([np.full_like(UPRIGHT, ink), UPRIGHT[..., 0]])).save(
        path := tmp_path / "a.png"
    )
    assert np.array_equal(shown(path), UPRIGHT if ink else 255 - UPRIGHT)


def test_further_pages_are_not_dropped_in_silence(tmp_path):
    page = Image.fromarray(UPRIGHT)
    page.save(path := tmp_path / "a.tiff", save_all=True, append_images=[page, page])
    assert probe(path).damage == "only the first of its 3 pictures is read"


def test_a_damaged_or_huge_picture_is_refused_with_its_cause(tmp_path, monkeypatch):
    Image.fromarray(UPRIGHT).save(path := tmp_path / "a.jpg")
    with pytest.raises(UnreadableVideo, match="cut short"):
        probe(truncate(path, 0.9))
    monkeypatch.setattr(limits, "STILL_PIXELS", 1000)
    with pytest.raises(UnreadableVideo, match="megapixels"):
        probe(path)


@pytest.fixture(params=["webp", "png", "gif", "avif"])
def animation(request, tmp_path):
    first, *others = (Image.fromarray(picture(number, (96, 64))) for number in (1, 2, 3))
    path = tmp_path / f"a.{request.param}"
    first.save(path, save_all=True, append_images=others, duration=[2000, 500, 1500])
    return path


def test_every_picture_of_an_animation_is_read_at_its_time(animation):
    assert (probe(animation).duration, probe(animation).damage) == (4, "")
    assert [number_on(frame) for frame in frames_at(animation, [0, 1.9, 2, 2.5, 9])] == [
        1,
        1,
        2,
        3,
        3,
    ]
    assert [number_on(pixels) for _, pixels in stream_frames(animation)] == [1, 1, 2, 3]
    assert [frame.time for frame in lazy_frames(animation)] == [0, 2, 2.5]


@pytest.mark.parametrize("animation", ["webp", "png"], indirect=True)
def test_an_animation_can_be_cut(animation, tmp_path):
    cut(animation, 1.0, 3.0, target := tmp_path / "cut.mp4")
    assert probe(target).duration == pytest.approx(2)
    assert [number_on(frame) for frame in frames_at(target, [0, 1, 1.6])] == [1, 2, 3]
