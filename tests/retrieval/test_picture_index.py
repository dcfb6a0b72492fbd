import pytest
from PIL import Image, ImageDraw

from reeltext.retrieval.picture_encoder import SigLip
from reeltext.retrieval.picture_index import index_pictures
from reeltext.study.sections.building import QuestionSettings
from reeltext.text.span import Sample
from reeltext.video.file import VideoFile
from tests.support.scenes import SIZE, ByColour, film, scene


def indexed(tmp_path, encoder, *pictures):
    path = film(tmp_path / "a.mp4", *((5, picture) for picture in pictures))
    seconds = 5 * len(pictures)
    samples = [Sample(time=float(t), change=float(t % 5 == 0), read=True) for t in range(seconds)]
    return index_pictures(VideoFile(path, "key", SIZE), samples, seconds, encoder, tmp_path)


def test_a_picture_is_embedded_once_however_long_it_holds_and_however_often_it_is_indexed(tmp_path):
    encoder, pictures = ByColour(), [scene(place) for place in ("meadow", "cave", "meadow")]
    for _ in range(2):
        index = indexed(tmp_path, encoder, *pictures)
    assert encoder.pictures_seen == 3
    assert index.times == [0, 5, 10]
    assert index.windows(index.match("a meadow") > 0.1) == [(0, 5), (10, 15)]


@pytest.mark.slow
def test_the_real_encoder_finds_a_described_picture_in_any_language(tmp_path):
    pictures = [Image.new("RGB", SIZE, "white") for _ in range(2)]
    ImageDraw.Draw(pictures[0]).ellipse((150, 40, 330, 220), "red")
    ImageDraw.Draw(pictures[1]).polygon([(240, 30), (120, 240), (360, 240)], "blue")
    index = indexed(tmp_path, SigLip(QuestionSettings().picture_encoder, tmp_path), *pictures)
    wanted = ["A red circle", "A blue triangle", "ein blaues Dreieck"]
    assert [index.match(text).argmax() for text in wanted] == [0, 1, 1]
