from reeltext.files import write_text
from reeltext.study.folder import StudyFolder
from reeltext.training.finetune import Finetune


def test_a_model_that_is_asked_with_video_is_tuned_on_pictures(tmp_path):
    study = StudyFolder.create(tmp_path)
    write_text(study.models / "m.toml", 'provider = "transformers"\nmodel = "a/b"\ninput = "video"')
    assert Finetune.declare(study, "tuned", {"model": "m"}).base.spec.input == "frames"
