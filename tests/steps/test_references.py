from dataclasses import replace

import pytest

from reeltext.models.protocol import Answer
from reeltext.questions.dynamics.candidates import changing_values
from reeltext.questions.inputs import reader_of
from reeltext.questions.video_texts import video_texts
from reeltext.steps.questions import select_key_frames
from reeltext.steps.references import collect_frame_references, find_dynamics
from reeltext.study.tables import DYNAMICS_REFERENCES, FRAME_REFERENCES
from reeltext.video.render import KINDS, Recipe, truth_file
from tests.support import needs
from tests.support.screens import DOWN, Replying, rendered_study, study_of

RECIPE = Recipe(seconds=48, size=(480, 270), fps=1, text_sizes=(20,))


def dynamics(study):
    return DYNAMICS_REFERENCES.rows(find_dynamics(study, "d", None))


def transcriptions(study, ask=None):
    select_key_frames(study, "d", ask)
    return FRAME_REFERENCES.rows(collect_frame_references(study, "d", ask))


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["timeline.exact = true", ""], ids=["exact", "real OCR"])
def test_a_scoreboard_gives_its_scores_and_not_its_clock(tmp_path, settings):
    recipe = replace(RECIPE, seconds=12, kinds=("scoreboard",))
    study, truth = rendered_study(tmp_path, recipe, settings)
    found = {
        (reference.question.split('"')[1] + f": {value}", time)
        for reference in dynamics(study)
        for value, time in zip(reference.values, reference.times, strict=True)
    }
    assert found == {(line.text, line.start) for line in truth.lines if line.role == "score"}


@pytest.mark.slow
def test_the_game_clips_counter_is_read_through_their_pixel_font(tmp_path):
    study = study_of(tmp_path, [needs.sample("media/game/bagel_space.webm")])
    (text,) = video_texts(study, "d")
    found = changing_values(text, study.settings, reader_of(study, text))
    right = max(found, key=lambda value: (value.box[0] > text.video.width / 2, len(value.shown)))
    # Model-labelled, from the frames at whole seconds.
    assert {"88", "72", "68", "52", "48"} <= {each.value for each in right.shown}


def test_a_rendered_video_has_exact_references_for_distinct_frames(tmp_path):
    study, truth = rendered_study(tmp_path, RECIPE)
    found = transcriptions(study)
    assert len({reference.reference for reference in found}) == 4
    for reference in found:
        assert (reference.generator, reference.reference) == (
            "exact",
            truth.text_at(reference.time),
        )
        assert truth.is_exact_at(reference.time)
        assert reference.category in KINDS


def test_an_import_takes_the_place_of_its_frame(tmp_path):
    study, _ = rendered_study(tmp_path, RECIPE)
    first, *rest = transcriptions(study)
    mine = replace(first, id="mine", generator="import", reference="NA")
    study.write_import("mine", FRAME_REFERENCES, [mine])
    assert transcriptions(study) == [*rest, mine]


def test_other_videos_get_drafts_and_a_failed_frame_gets_none(tmp_path):
    settings = 'timeline.exact = true\nframe_ocr.drafter = "m"'
    study, _ = rendered_study(tmp_path, replace(RECIPE, kinds=("slide",)), settings)
    truth_file(tmp_path / "clip.mp4").unlink()
    replies = iter([" Text ", DOWN, Answer("refused"), Answer("truncated", "Tex")])
    found = transcriptions(study, Replying(lambda request: next(replies)))
    assert [(each.reference, bool(each.doubt)) for each in found] == [
        ("Text", False),
        ("Tex", True),
    ]
    assert {(each.generator, each.made_by) for each in found} == {("draft", ("m",))}
