"""Scene questions on rendered signs: real OCR and colours, with a stand-in for the encoder."""

import pytest
from PIL import Image, ImageDraw

from reeltext.questions import inputs
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.video.render.scenes import font
from tests.support.scenes import GROUNDS, SIZE, ByColour, film, scene
from tests.support.scripted import Cast, Scripted
from tests.support.studies import configure, reeltext

BLUE = (20, 60, 200)


def poster():
    picture = Image.new("RGB", SIZE, GROUNDS["desert"])
    draw = ImageDraw.Draw(picture)
    draw.rectangle((40, 20, 440, 250), BLUE)
    draw.text((240, 100), "Summer Fair", "white", font(54), "mm")
    draw.text((240, 150), "Music and dancing for the family", "white", font(20), "mm")
    draw.text((240, 215), "Tickets are sold at the gate", "white", font(20), "mm")
    return picture


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    study = StudyFolder.create(tmp_path_factory.mktemp("signs"))
    configure(study, questions={"describer": "describer"})
    alike = ("Harbour", BLUE, (190, 100)), ("Old Mill Lane", BLUE, (160, 150))
    film(
        study.root / "videos" / "walk.mp4",
        (3, scene("meadow", alike[0])),
        (3, scene("meadow", (*alike[1][:2], (160, 100)))),
        (3, poster()),
        (3, scene("cave", ("Open from 12 May 2019", BLUE, (90, 120)))),
    )

    def describe(_prompt, times):
        return (
            f"A path leads through a {('meadow', 'meadow', 'desert', 'cave')[int(times[0] // 3)]}."
        )

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(inputs, "SigLip", lambda *_: ByColour())
        Cast(monkeypatch).add(study, "describer", Scripted(describe), more="tasks = []")
        reeltext(study, "add", study.root / "videos")
        reeltext(study, "build")
    scenes = (each for each in study.read(tables.QUESTIONS) if each.kind == "scene")
    return {each.answers[0]: each.question.rpartition(". ")[2] for each in scenes}


def test_two_signs_that_look_alike_in_one_scene_are_told_apart_by_their_words(asked):
    looks = "written in white on a blue background in the middle?"
    assert asked["Harbour"] == f"What single word is {looks}"
    assert asked["Old Mill Lane"] == f"What three words are {looks}"


def test_a_small_line_is_named_by_the_large_one_above_it(asked):
    assert "the largest white text" in asked["Summer Fair"]
    below = asked["Music and dancing for the family"]
    assert below.startswith("What is written directly under the largest white text")


def test_a_date_that_one_scene_shows_is_asked_for_by_its_form(asked):
    assert asked["12 May 2019"] == "What date is shown?"
