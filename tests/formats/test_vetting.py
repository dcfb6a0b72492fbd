"""Benchmarks whose hash is right, from an author who means harm."""

import json
from dataclasses import replace

import pytest

from reeltext.errors import ReeltextError
from reeltext.formats.benchmark.bundle import DESCRIPTION, VIDEOS, Bundle
from reeltext.formats.benchmark.export import export_benchmark
from reeltext.formats.benchmark.reading import read_benchmark
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from tests.support.studies import reeltext


@pytest.fixture
def forge(built, tmp_path):
    """A benchmark of one video and one question, with these of their fields changed."""

    def forged(video=(), question=(), description=()):
        export_benchmark(built, folder := tmp_path / "forged", "1.0", with_videos=True)
        whole = read_benchmark(folder)[1]
        asked = replace(whole.items[QUESTIONS.name][0], **dict(question))
        shown = replace(next(v for v in whole.videos if v.id == asked.video_id), **dict(video))
        asked = replace(asked, video_id=shown.id)
        for file in folder.glob("data/*"):
            file.unlink()
        VIDEOS.frame([shown]).write_parquet(folder / "data" / "videos-test.parquet")
        QUESTIONS.frame([asked]).write_parquet(folder / "data" / "questions-test.parquet")
        stated = json.loads((folder / DESCRIPTION).read_text()) | dict(description)
        stated["hash"] = Bundle(
            [shown], {QUESTIONS.name: [asked]}, stated["protocol"]
        ).content_hash()
        (folder / DESCRIPTION).write_text(json.dumps(stated))
        return folder

    return forged


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"video": {"id": "../../outside"}}, "not a plain name"),
        ({"video": {"source": "https://a.example/v\n--exec"}}, "not an address"),
        ({"question": {"time": float("inf")}}, "out of range"),
        ({"description": {"protocol": {"needle": {"max_frames": -1}}}}, "in its protocol"),
        ({"description": {"protocol": {"grounding": {"frames": 10**9}}}}, "over the limit"),
        ({"question": {"answers": ()}}, "there are none"),
        ({"question": {"question": "?" * 60_000}}, "over the limit"),
    ],
)
def test_what_no_export_holds_is_refused(forge, changes, cause):
    with pytest.raises(ReeltextError, match=cause):
        reeltext(None, "import", "benchmark", forge(**changes), "--dry-run")


def test_it_cannot_name_a_file_of_this_machine(built, forge, tmp_path):
    private = built.root / "videos" / "talks" / "talk1.mp4"
    folder = forge(video={"source": str(private), "sha256": "0" * 64})
    with pytest.raises(ReeltextError, match="problems"):
        reeltext(tmp_path / "new", "import", "benchmark", folder)
    assert not StudyFolder(tmp_path / "new").usable_videos()


@pytest.mark.slow
def test_its_names_lead_nowhere_and_only_its_protocol_is_taken(forge, tmp_path):
    protocol = {"judge": "theirs", "download": {"cookies_from_browser": "firefox"}}
    folder = forge({"domain": "../../x"}, description={"name": "../../y", "protocol": protocol})
    reeltext(root := tmp_path / "a" / "b" / "c" / "new", "import", "benchmark", folder)
    assert len(StudyFolder(root).read(QUESTIONS)) == 1
    assert all(f.is_relative_to(root) for f in (tmp_path / "a").rglob("*") if f.is_file())
    assert StudyFolder(root).settings == StudyFolder.create(tmp_path / "plain").settings
