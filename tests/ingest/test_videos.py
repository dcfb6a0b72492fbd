import shutil
from collections import Counter

import pytest

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.ingest.arrivals import unbuilt_changes
from reeltext.ingest.videos import ingest
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources, domains
from reeltext.study.tables import VIDEOS
from reeltext.video import supervised
from tests.support import needs
from tests.support.clips import number_on, truncate, write_clip, write_sound
from tests.support.file_server import serving


@pytest.fixture
def study(tmp_path):
    return StudyFolder.create(tmp_path / "study")


@pytest.fixture
def probed(monkeypatch):
    names, real = [], supervised.probe
    monkeypatch.setattr(supervised, "probe", lambda path: names.append(path.name) or real(path))
    return names


def ingested(study, manifest=None):
    if manifest:
        study.manifest_file.write_text(manifest)
    for domain in domains(study):
        ingest(study, domain)
    return study.read(VIDEOS)


def test_bad_videos_are_set_aside_and_the_rest_go_on(study, capsys):
    write_clip(study.root / "good.mp4")
    truncate(write_clip(study.root / "cut.mkv", 30), 0.7)
    write_sound(study.root / "sound.mp4")
    (study.root / "empty.mp4").touch()
    (study.root / "text.mp4").write_text("Hello")
    videos = ingested(study, "source\nempty.mp4\nsound.mp4\ntext.mp4\nlost.mp4\ncut.mkv\ngood.mp4")
    assert [video.status for video in videos] == ["unreadable"] * 3 + ["missing", "partial", "ok"]
    causes = ["empty", "only audio", "not a video", "no such file", "breaks off"]
    assert all(cause in video.cause for cause, video in zip(causes, videos, strict=False))
    assert "2 of 6 videos usable" in capsys.readouterr().err


def test_two_files_of_one_name_are_two_videos(study):
    write_clip(study.root / "a/talk.mp4")
    write_clip(study.root / "b/talk.mp4", first=50)
    ingested(study, "source\na/talk.mp4\nb/talk.mp4")
    assert [video_id[:5] for video_id in study.usable_videos()] == ["talk-"] * 2


def test_one_file_under_two_names_is_one_video_even_across_domains(study):
    (study.root / "b").mkdir()
    shutil.copy(write_clip(study.root / "talk.mp4"), study.root / "b/talk.mp4")
    copy, original = ingested(study, "source,domain\ntalk.mp4,news\nb/talk.mp4,game")
    assert (original.status, copy.status) == ("ok", "duplicate")
    assert copy.cause == f"a copy of {original.video_id}"
    assert copy.video_id != original.video_id


def test_a_copy_listed_later_but_higher_does_not_displace_the_video_in_use(study):
    shutil.copy(write_clip(study.root / "talk.mp4"), study.root / "copy.mp4")
    (before,) = ingested(study, "source\ntalk.mp4")
    ingested(study, "source\ncopy.mp4\ntalk.mp4")
    assert list(study.usable_videos().values()) == [before]


def test_only_a_replaced_file_is_probed_again(study, probed):
    write_clip(study.root / "a.mp4")
    write_clip(study.root / "b.mp4", first=50)
    a, b = ingested(study, "source,id\na.mp4,a\nb.mp4,b")
    assert ingested(study) == [a, b]
    write_clip(study.root / "b.mp4", 3, first=90)
    same, new = ingested(study)
    assert (same, new.duration, probed) == (a, 3, ["a.mp4", "b.mp4", "b.mp4"])
    assert new.key != b.key


def test_a_damaged_probe_note_is_recomputed(study):
    write_clip(study.root / "a.mp4")
    before = ingested(study, "source\na.mp4")
    (note,) = (study.cache / "probes").iterdir()
    note.write_text('{"dur')
    assert ingested(study) == before


def test_a_video_moved_to_another_domain_is_not_there_twice(study):
    write_clip(study.root / "a.mp4")
    ingested(study, "source,domain\na.mp4,news")
    ingested(study, "source,domain\na.mp4,sport")
    assert study.frame(VIDEOS)["domain"].to_list() == ["sport"]


def test_cuts_are_exact_made_once_and_share_their_source_s_split(study, probed):
    needs.program("ffmpeg")
    write_clip(study.root / "a.mp4", 12, gop=100)
    rows = "source,start,end,split\na.mp4,1,5,\na.mp4,0:05,99,train\na.mp4,2,3,test\na.mp4,20,,"
    first, second, other_split, late = ingested(study, rows)
    assert [number_on(image) for image in study.file_of(second).frames_at([0, 4])] == [50, 90]
    assert (first.duration, second.duration, first.split) == (4, 7, "train")
    assert "another cut of its source is in train" in other_split.cause
    assert "ends at 12 s" in late.cause
    ingested(study)
    assert len(probed) == 3


def test_without_ffmpeg_only_cuts_wait(study, monkeypatch):
    monkeypatch.setenv("PATH", "")
    write_clip(study.root / "a.mp4")
    whole, part = ingested(study, "source,start,end\na.mp4,0,60\na.mp4,1,2")
    assert (whole.status, part.status, "ffmpeg" in part.cause) == ("ok", "retry", True)


def test_seeded_splits_keep_their_shares_and_stay_put_as_videos_are_added(study):
    study.settings_file.write_text("[splits]\ntrain = 0.6\nval = 0.2\n")
    for number in range(100):
        (study.root / f"{number}.mp4").write_text(str(number))
    rows = [f"{number}.mp4" for number in range(100)]
    half = ingested(study, "\n".join(["source", *rows[50:]]))
    splits = [video.split for video in ingested(study, "\n".join(["source", *rows]))]
    assert splits[50:] == [video.split for video in half]
    assert Counter(splits) == pytest.approx({"train": 60, "val": 20, "test": 20}, abs=12)


def test_a_playlist_is_ingested_and_a_rerun_needs_no_network(study, tmp_path):
    with serving() as site:
        for first, name in enumerate(["a.mp4", "b.mp4"]):
            site.put(f"/{name}", write_clip(tmp_path / name, first=first).read_bytes())
        page = b'<html><video src="a.mp4"></video><video src="b.mp4"></video></html>'
        add_sources(study, [site.put("/list", page, "text/html")])
        videos = ingested(study)
    assert [video.source for video in videos] == [f"{site.url}/a.mp4", f"{site.url}/b.mp4"]
    assert number_on(next(study.file_of(videos[1]).frames_at([1]))) == 11
    assert ingested(study) == videos


def test_one_domain_downloads_nothing_for_another_and_reports_its_coverage(study, capsys):
    with serving() as site:
        add_sources(study, [f"{site.url}/gone.mp4", site.put("/bot.mp4", status=403)], "news")
        add_sources(study, [f"{site.url}/other.mp4"], "game")
        ingest(study, "news")
    assert "/other.mp4" not in {path for path, _ in site.requests}
    assert "0 of 2 videos usable (1 blocked, 1 gone)" in capsys.readouterr().err


def test_a_replaced_file_gives_no_frame_under_its_former_key(study):
    write_clip(study.root / "a.mp4")
    (video,) = ingested(study, "source\na.mp4")
    pixels = study.file_of(video)
    write_clip(study.root / "a.mp4", first=100)
    with pytest.raises(ReeltextError, match="has changed since it was built"):
        next(pixels.frames_at([0]))
    assert number_on(next(study.file_of(*ingested(study)).frames_at([0]))) == 100


def test_a_video_that_moves_leaves_its_former_domain_at_once(study):
    for first, name in enumerate("ab"):
        write_clip(study.root / f"{name}.mp4", first=first)
    ingested(study, "source,id,domain\na.mp4,a,old\nb.mp4,b,old")
    study.manifest_file.write_text("source,id,domain\na.mp4,a,old\nb.mp4,b,new")
    ingest(study, "new")
    assert [list(study.usable_videos(domain=name)) for name in ("old", "new")] == [["a"], ["b"]]
    assert unbuilt_changes(study) == ["old"]


def test_changes_since_the_build_are_told_by_domain_and_a_failed_download_is_none(study):
    for first, name in enumerate("abc"):
        write_clip(study.root / f"{name}.mp4", first=first)
    with serving() as site:
        listed = f"source,domain\na.mp4,one\nb.mp4,two\n{site.url}/gone.mp4,two\n"
        ingested(study, listed)
    assert unbuilt_changes(study) == []
    write_clip(study.root / "b.mp4", first=9)
    assert unbuilt_changes(study) == ["two"]
    study.manifest_file.write_text(f"{listed}c.mp4,one\n")
    assert "one" in unbuilt_changes(study)


def test_a_recording_whose_size_changes_has_its_largest_canvas(study):
    size = (256, 144)
    parts = [write_clip(study.root / f"{s[0]}.ts", size=s) for s in ((36, 64), (256, 144))]
    (study.root / "v.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    (video,) = ingested(StudyFolder(study.root), "source\nv.ts")
    assert next(study.file_of(video).frames_at([3])).size == (video.width, video.height) == size
    assert video.key == content_key(video.source_hash, 0.0, None)
