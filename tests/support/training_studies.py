"""Studies whose videos are for training."""

from dataclasses import replace

from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import VIDEOS
from reeltext.training.instructions import first_stage
from reeltext.training.instructions import sets as instructions


def for_training(study, settings="", *, but=()):
    """Move a built study's videos to `train`, except those whose ids start as in `but`."""
    for domain in domains(study):
        videos = study.read(VIDEOS, domain=domain)
        moved = [v if v.video_id.startswith(but) else replace(v, split="train") for v in videos]
        study.write(VIDEOS, moved, domain=domain)
    return with_settings(study, settings)


def with_settings(study, settings):
    study.settings_file.write_text(study.settings_file.read_text() + settings)
    return StudyFolder(study.root)


def build_sets(study, ask=None):
    first_stage.build_video_text_cap(study, ask)
    first_stage.build_video_text_qa(study)
    first_stage.build_video_time(study)
    instructions.build_elite_set(study)
    instructions.mix_instruction_set(study)
    return instructions.training_examples(study)
