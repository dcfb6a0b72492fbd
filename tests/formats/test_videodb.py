import json

import pytest

from reeltext.errors import ReeltextError
from reeltext.formats.importers.videodb import COLLECTION
from reeltext.formats.importing import import_file
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import FRAME_REFERENCES
from tests.support.clips import number_on, write_clip
from tests.support.file_server import serving

KEY = "sk-not-a-real-key"


@pytest.fixture
def study(tmp_path):
    return StudyFolder.create(tmp_path / "study")


@pytest.fixture
def truth(tmp_path, monkeypatch):
    monkeypatch.delenv("VIDEO_DB_API_KEY", raising=False)
    (folder := tmp_path / "truth").mkdir()
    for video in ("m-1", "m-2"):
        frames = [{"video_id": video, "frame_time": 1.001, "ocr_text": f"Text of {video}"}]
        (folder / f"{video}_ground_truth.json").write_text(json.dumps(frames))
    (folder / "categories.csv").write_text("name,category,video_id\nNews 01,Finance,m-2\n")
    return folder


@pytest.fixture
def service(truth, monkeypatch):
    pytest.importorskip("videodb")
    with serving() as site:
        monkeypatch.setenv("VIDEO_DB_API_KEY", KEY)
        monkeypatch.setenv("VIDEO_DB_BASE_URL", site.url)
        yield site


def answer(site, path, **data):
    site.put(path, json.dumps({"success": True, "data": data}).encode(), "application/json")


def test_videos_in_a_folder_are_found_by_id_or_by_name(study, truth, tmp_path):
    write_clip(tmp_path / "videos/m-1.mp4")
    write_clip(tmp_path / "videos/News 01.webm", codec="libvpx")
    import_file("videodb", truth, study, videos=tmp_path / "videos")
    kept = [(r.time, r.reference, r.category) for r in study.imported(FRAME_REFERENCES)]
    assert kept == [(1.001, "Text of m-1", None), (1.001, "Text of m-2", "Finance")]


def test_videos_come_from_the_service_once(study, truth, service, tmp_path):
    service.put("/0.ts", write_clip(tmp_path / "0.ts").read_bytes())
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n0.ts\n#EXT-X-ENDLIST\n"
    stream = service.put("/stream.m3u8", playlist, "application/x-mpegurl")
    answer(service, f"/collection/{COLLECTION}", id=COLLECTION)
    answer(service, "/video/m-1", id="m-1", collection_id=COLLECTION, stream_url=stream)
    summary = import_file("videodb", truth, study)
    assert (summary.frames, "no stream for m-2" in summary.problems[0].message) == (1, True)
    assert service.requests[0][1]["x-access-token"] == KEY
    assert number_on(next(study.file_of(study.usable_videos()["m-1"]).frames_at([1]))) == 10
    service.requests.clear()
    assert import_file("videodb", truth, study) == summary
    assert not [path for path, _ in service.requests if "m-1" in path or "stream" in path]


def test_a_bad_key_stops_at_once_and_is_not_shown(study, truth, service):
    refusal = json.dumps({"message": f"Invalid key {KEY}"}).encode()
    service.put(f"/collection/{COLLECTION}", refusal, "application/json", 401)
    with pytest.raises(ReeltextError, match="Check VIDEO_DB_API_KEY") as raised:
        import_file("videodb", truth, study)
    assert (KEY in str(raised.value), len(service.requests)) == (False, 1)
