import pytest

from reeltext.bench import guidance
from reeltext.bench.guidance_videos import join_clips
from reeltext.errors import ReeltextError
from reeltext.study.folder import StudyFolder
from reeltext.video.probe import probe
from reeltext.video.render.lecture import SECONDS, plan_lecture
from tests.support.scripted import Scripted
from tests.support.studies import render


def test_guidance_finds_the_evidence_among_look_alikes_read_by_real_ocr(
    tmp_path, cast, monkeypatch
):
    monkeypatch.setattr(guidance, "plan_lecture", lambda seed: plan_lecture(seed, seconds=600))
    study = guidance.open_bench(tmp_path)
    cast.add(study, "m", Scripted(lambda _text, times: f"{times[0]} s"), "guided = true")
    guidance.add_lectures(study, "test", 1)
    guidance.evaluate(study, ["m"])
    rows = {(r["questions"], r["task"], r["model"]): r for r in guidance.figures(study)}
    for task in ("needle", "grounding"):
        assert rows["quoted", task, "m"]["n"] == 10
        assert rows["quoted", task, "m"]["evidence_shown"] >= 0.9
        assert rows["quoted", task, "ocr-lookup"]["value"] >= 0.9
    assert rows["quoted", "needle", "m"]["value"] == 0
    assert rows["paraphrased", "needle", "m"]["frames"] == 32


def test_clips_are_joined_and_slowed_to_the_length_of_a_talk(tmp_path):
    for seed in (1, 2):
        render(tmp_path / "clips" / f"{seed}.mp4", seed)
    join_clips(tmp_path / "clips", tmp_path / "joined.mp4")
    assert probe(tmp_path / "joined.mp4").duration == pytest.approx(SECONDS, rel=0.05)


def test_a_study_of_the_users_own_is_left_alone(tmp_path):
    before = StudyFolder.create(tmp_path).settings_file.read_text()
    with pytest.raises(ReeltextError, match="another study"):
        guidance.open_bench(tmp_path)
    assert (tmp_path / "study.toml").read_text() == before
