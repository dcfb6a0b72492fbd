import gc
import shutil

import pytest

from reeltext.study.folder import StudyFolder
from reeltext.video.render import Recipe, render_video
from tests.support.studies import reeltext

SETTINGS = """\
[timeline]
exact = true
[questions]
per_video = 2
picture_encoder = false
[needle]
max_frames = 4
max_tokens = 4
[grounding]
frames = 3
max_tokens = 4
[instructions]
weights = { video_text_cap = 0.3, video_text_qa = 0, video_time = 0 }
[training]
model = "tiny"
epochs = 2
batch = 2
rank = 2
checkpoint_seconds = 0
nupi = { frames = 110, videos = 1 }
"""
MODEL = 'provider = "transformers"\nmodel = "weights"\ndevice = "cpu"\nprecision = "float32"\n'


@pytest.fixture(scope="session")
def trained_once(tmp_path_factory):
    from tests.support.tiny_models import tiny_smolvlm

    root = tmp_path_factory.mktemp("trained")
    (root / "study.toml").write_text(SETTINGS)
    (root / "models").mkdir()
    (root / "models" / "tiny.toml").write_text(MODEL)
    tiny_smolvlm(root / "weights", context=760)
    gc.freeze()  # Each load collects garbage, which would walk all of transformers every time.
    for seed, split in enumerate(["train"] * 2 + ["test"] * 3):
        slides = {"kinds": ("slide",), "size": (320, 180), "text_sizes": (20,), "lines": 2}
        recipe = Recipe(seed=seed, seconds=220, scene_seconds=110, fps=1 / 110, **slides)
        render_video(root / split / f"talk{seed}.mp4", recipe)
    for split in ("train", "test"):
        reeltext(root, "add", root / split, "--split", split, "--domain", "talks")
    reeltext(root, "ablate", "--nupi", 5)
    return root


@pytest.fixture
def trained(trained_once, tmp_path):
    """A study whose tiny model has the fine-tune `tuned`, ablated. A copy, for one test."""
    return StudyFolder(shutil.copytree(trained_once, tmp_path / "study"))
