import json
from dataclasses import replace

import polars as pl
import pytest

from reeltext.errors import ReeltextError
from reeltext.formats.benchmark.export import bundle_of
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import ITEM_TABLES, QUESTIONS, VIDEOS
from tests.support.items import a_question
from tests.support.studies import reeltext

AWKWARD = ("007", "NA", "1e5", "=1+1", "", "https://example.org/" + "a" * 2080)


def items(study):
    return [sorted(study.read(table), key=lambda item: item.id) for table in ITEM_TABLES]


def test_an_export_imports_into_an_empty_study_with_the_same_items_and_hash(built, tmp_path):
    video_id = next(iter(built.usable_videos()))
    built.write_import("own", QUESTIONS, [a_question(video_id=video_id, answers=AWKWARD)])
    reeltext(built, "build")
    first = reeltext(built, "export", "benchmark", tmp_path / "a", "--with-videos", "--json")
    counts = reeltext(tmp_path / "empty", "import", "benchmark", tmp_path / "a", "--json")
    second = reeltext(tmp_path / "empty", "export", "benchmark", tmp_path / "b", "--json")
    assert items(StudyFolder(tmp_path / "empty")) == items(built)
    assert first == second
    assert min(counts["questions"], counts["dynamics"], counts["frames"]) > 0


def test_an_export_names_no_local_path_and_its_videos_are_found_by_content(built, tmp_path):
    reeltext(built, "export", "benchmark", tmp_path / "a")
    for file in (tmp_path / "a").glob("*.*"):
        assert str(built.root) not in file.read_text()
    with pytest.raises(ReeltextError, match="4 rows have problems"):
        reeltext(tmp_path / "new", "import", "benchmark", tmp_path / "a")
    reeltext(tmp_path / "new", "import", "benchmark", tmp_path / "a", "--videos", built.root)
    assert items(StudyFolder(tmp_path / "new")) == items(built)


def test_a_changed_answer_no_longer_matches_the_hash(built, tmp_path):
    reeltext(built, "export", "benchmark", tmp_path / "a", "--version", "2.1")
    assert json.loads((tmp_path / "a" / "benchmark.json").read_text())["version"] == "2.1"
    file = tmp_path / "a" / "data" / "questions-test.parquet"
    pl.read_parquet(file).with_columns(answers=pl.lit(["x"])).write_parquet(file)
    with pytest.raises(ReeltextError, match="content hash"):
        reeltext(None, "import", "benchmark", tmp_path / "a", "--dry-run")


def test_an_export_never_writes_over_other_files(built):
    with pytest.raises(ReeltextError, match="holds other files"):
        reeltext(built, "export", "benchmark", built.root / "videos")


def test_a_second_benchmark_of_the_same_name_leaves_the_first_in_place(built, tmp_path):
    whole, lines = items(built), built.manifest_file.read_text().splitlines()
    for domain in ("talks", "sports"):
        built.manifest_file.write_text("\n".join([lines[0], *(x for x in lines if domain in x)]))
        reeltext(built, "export", "benchmark", tmp_path / domain / "b", "--with-videos")
        reeltext(tmp_path / "new", "import", "benchmark", tmp_path / domain / "b")
    assert items(StudyFolder(tmp_path / "new")) == whole


def test_a_urls_password_is_not_published(built):
    videos = built.read(VIDEOS, domain="talks")
    moved = [replace(video, source="https://me:secret@example.org/v") for video in videos]
    built.write(VIDEOS, moved, domain="talks")
    assert "https://example.org/v" in {video.source for video in bundle_of(built).videos}
