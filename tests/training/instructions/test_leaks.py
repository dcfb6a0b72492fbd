import shutil

import pytest

from reeltext.checks.tables import no_train_test_overlap
from reeltext.errors import ReeltextError
from reeltext.ingest.videos import ingest
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.tables import VIDEOS
from reeltext.training.instructions.example import INSTRUCTION_SET
from reeltext.training.instructions.leaks import source_id
from reeltext.training.instructions.sets import training_examples
from tests.support.items import a_video
from tests.support.studies import reeltext, render
from tests.support.training_studies import build_sets, for_training


@pytest.mark.parametrize(
    "source",
    [
        "https://www.youtube.com/watch?v=abcDEF_12-3&t=9",
        "https://m.youtube.com/watch?feature=share&v=abcDEF_12-3",
        "https://youtu.be/abcDEF_12-3?si=x",
        "https://youtube.com/shorts/abcDEF_12-3",
        "/videos/A talk [abcDEF_12-3].webm",
    ],
)
def test_every_way_to_name_a_youtube_video_has_one_id(source):
    assert source_id(source) == "youtube:abcDEF_12-3"


def test_other_sources_differ_unless_only_their_spelling_does():
    assert source_id("http://WWW.example.org/v/1/#t=3") == source_id("https://example.org/v/1")
    others = ["https://example.org/v?id=1", "https://example.org/v?id=2", "/a/1.mp4", "/b/1.mp4"]
    assert len(set(map(source_id, others))) == 4


@pytest.fixture
def study(built):
    study = for_training(built, but="talk2")
    build_sets(study)
    return study


@pytest.mark.parametrize(
    ("field", "column", "cause"),
    [("source_hash", "source_hashes", "same content"), ("source", "source_ids", "same source")],
)
def test_training_is_refused_when_a_source_is_in_test_too(study, field, column, cause):
    assert no_train_test_overlap(study) == []
    shared = getattr(study.read(INSTRUCTION_SET)[0], column)[0]
    study.write(VIDEOS, [a_video(9, split="test", **{field: shared})], domain="later")
    assert len(no_train_test_overlap(study)) == 1
    with pytest.raises(ReeltextError, match=cause):
        training_examples(study)


@pytest.mark.slow
def test_a_copy_listed_for_test_is_refused_though_ingest_sets_it_aside(tmp_path):
    (tmp_path / "study.toml").write_text("[timeline]\nexact = true\n")
    render(tmp_path / "talk.mp4", 1)
    reeltext(tmp_path, "add", tmp_path / "talk.mp4", "--split", "train")
    counts = reeltext(tmp_path, "instructions", "--json")
    assert all(row["in_mix"] for row in counts)
    study = StudyFolder(tmp_path)
    add_sources(study, [str(shutil.copy(tmp_path / "talk.mp4", tmp_path / "b.mp4"))], split="test")
    ingest(study, "general")
    with pytest.raises(ReeltextError, match=r"same content as the test video .*b\.mp4"):
        training_examples(study)
