import json
import shutil
from dataclasses import replace

import polars as pl
import pytest

from reeltext.errors import ReeltextError
from reeltext.evaluation.results.citations import Citations
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.formats.benchmark.export import export_benchmark
from reeltext.formats.benchmark.load import import_benchmark
from reeltext.steps.joining import join_videos
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import ITEM_TABLES, QUESTIONS
from reeltext.tasks.catalog import TASKS
from tests.support.clips import write_clip
from tests.support.exchanging import copy_of, imported, request_keys, settled, study_of
from tests.support.items import a_question
from tests.support.studies import configure, oracle, overall, reeltext

AWKWARD = ("007", "NA", "1e5", "=1+1", "", "https://example.org/" + "a" * 2080)
GATE = a_question(id="gate", time=70.0, start=69.0, grounding_question="When?")
CITY = a_question(id="city", question="Which city?", answers=("Oslo",), time=100.0)


def items(study):
    def bare(item):
        return replace(item, tags=tuple(t for t in item.tags if not t.startswith("benchmark:")))

    return [sorted(map(bare, study.read(table)), key=lambda i: i.id) for table in ITEM_TABLES]


def export(study, folder, version="1.0"):
    return export_benchmark(StudyFolder(study.root), folder, version, with_videos=True)


def cited(study, *tags):
    return Citations(StudyFolder(study.root)).of(TASKS["needle"], None, tags)


def with_questions(study, *questions):
    study.write_import("own", QUESTIONS, questions)
    return settled(study)


@pytest.fixture(scope="module")
def author_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("author")
    clip = write_clip(root / "long.mp4", 200, fps=1)
    return study_of(root / "study", {"v": clip}, [GATE, CITY], "paper")


@pytest.fixture
def author(author_once, tmp_path):
    """Two questions on one long video, under the preset `paper`."""
    return copy_of(author_once, tmp_path / "author")


@pytest.mark.slow
def test_a_second_study_has_the_same_items_requests_and_hash_and_cites_it(built, cast, tmp_path):
    video_id = next(iter(built.usable_videos()))
    built.write_import("own", QUESTIONS, [a_question(video_id=video_id, answers=AWKWARD)])
    first = reeltext(built, "export", "benchmark", tmp_path / "signs", "--with-videos", "--json")
    counts = reeltext(tmp_path / "new", "import", "benchmark", tmp_path / "signs", "--json")
    new = StudyFolder(tmp_path / "new")
    assert min(counts["questions"], counts["dynamics"], counts["frames"]) > 0
    assert items(new) == items(built)
    assert request_keys(new) == request_keys(built)
    assert export(new, tmp_path / "again").hash == first["hash"]

    title = f"signs 1.0 ({first['hash'][:12]})"
    cast.add(new, "m", oracle(new))
    cast.add(new, "few", oracle(new), more="[settings.needle]\nmax_frames = 2")
    shown = reeltext(new, "evaluate", "--model", "m", "--model", "few", "--task", "needle")
    assert f"Benchmark: {title}.\n" in shown
    assert "needle.max_frames is 2, not 32" in " ".join(overall(new)["few"].notes)
    assert set(new.frame(LEADERBOARD).select("benchmark").to_series()) == {title}
    compared = reeltext(new, "compare", "m", "few")
    assert f"{title}. Departures from it: for few, needle.max_frames is 2, not 32." in compared
    assert title in (new.report / "index.html").read_text()
    for file in new.report.glob("tables/*.csv"):
        if "published" not in file.name:
            assert all(title in file.with_suffix(s).read_text() for s in (".csv", ".md")), file


def test_joined_videos_are_asked_as_their_author_asked_them(built, tmp_path):
    apart = request_keys(built)
    configure(built, join={"minutes": 1})
    built = StudyFolder(built.root)
    for domain in ("talks", "sports"):
        join_videos(built, domain)
    export(built, tmp_path / "long")
    new, _ = imported(tmp_path / "new", tmp_path / "long")
    assert request_keys(new) == request_keys(built) != apart
    assert not cited(new).departures

    next((tmp_path / "long" / "videos").glob("talk1*")).unlink()
    short, _ = imported(tmp_path / "short", tmp_path / "long")
    assert "1 joined video with other clips" in cited(short).departures


def test_an_import_adopts_the_protocol(author, tmp_path):
    configure(author, seed=7, needle={"prompt": "{question} Be brief."})
    about = export(author, tmp_path / "signs")
    new, _ = imported(tmp_path / "new", tmp_path / "signs")
    assert (new.settings.needle.windows, new.settings.needle.max_frames) == ("independent", 600)
    assert request_keys(new) == request_keys(StudyFolder(author.root))
    assert new.settings_file.read_text().startswith("# The preset")
    for study in (new, author):
        assert (cited(study).benchmark, cited(study).departures) == (
            f"signs 1.0 ({about.hash[:12]})",
            (),
        )


def test_the_users_own_settings_stay_and_are_named_as_departures(author, tmp_path):
    export(author, tmp_path / "signs")
    configure(StudyFolder.create(tmp_path / "new"), needle={"max_frames": 8})
    new, _ = imported(tmp_path / "new", tmp_path / "signs")
    assert cited(new).departures == ("needle.max_frames is 8, not 600",)


def test_a_study_with_other_items_asks_those_as_before(author, tmp_path):
    export(author, tmp_path / "signs")
    mine = a_question(id="mine", time=1.0)
    study = study_of(tmp_path / "mine", {"v": write_clip(tmp_path / "mine.mp4")}, [mine])
    before = request_keys(study)
    study, _ = imported(study.root, tmp_path / "signs")
    assert before < request_keys(study)
    assert {"needle.max_frames is 32, not 600", "1 item added"} <= set(cited(study).departures)
    assert "1 item added" not in cited(study, "benchmark:signs").departures


def test_changed_items_are_departures_and_accepted_ones_are_not(author, tmp_path):
    assert cited(author).benchmark.startswith("unpublished (")
    export(author, tmp_path / "signs")
    assert not cited(with_questions(author, replace(GATE, review="accepted"), CITY)).departures
    changed = with_questions(author, replace(GATE, answers=("B13",)), replace(CITY, id="other"))
    assert cited(changed).departures == ("1 of 2 items missing", "1 item changed", "1 item added")


def test_the_hash_covers_the_answers_and_the_protocol(author, tmp_path):
    export(author, folder := tmp_path / "a")
    shutil.copytree(folder, tmp_path / "b")
    file = folder / "data" / "questions-test.parquet"
    pl.read_parquet(file).with_columns(answers=pl.lit(["x"])).write_parquet(file)
    stated = json.loads((tmp_path / "b" / "benchmark.json").read_text())
    stated["protocol"]["needle"]["max_frames"] = 8
    (tmp_path / "b" / "benchmark.json").write_text(json.dumps(stated))
    for name in "ab":
        with pytest.raises(ReeltextError, match="content hash"):
            import_benchmark(tmp_path / name, None, None)


def test_a_version_is_never_written_over_with_other_content(author, tmp_path):
    first = export(author, tmp_path / "a")
    assert export(author, tmp_path / "a") == first
    before = (tmp_path / "a" / "benchmark.json").read_text()
    with pytest.raises(ReeltextError, match=r"another version 1\.0"):
        export(with_questions(author, GATE), tmp_path / "a")
    assert (tmp_path / "a" / "benchmark.json").read_text() == before
    assert export(author, tmp_path / "a", "1.1").counts["questions"] == 1


def test_an_export_leaves_other_files_alone_and_publishes_no_stray_video(author, tmp_path):
    with pytest.raises(ReeltextError, match="holds other files"):
        export(author, author.root)
    export(author, tmp_path / "a")
    (tmp_path / "a" / "videos" / "withdrawn.mp4").write_bytes(b"x")
    with pytest.raises(ReeltextError, match=r"withdrawn\.mp4"):
        export(author, tmp_path / "a", "2.0")


def test_local_videos_are_found_by_content(author, author_once, tmp_path):
    export_benchmark(author, tmp_path / "a", "1.0", with_videos=False)
    assert "--videos" in str(*imported(tmp_path / "new", tmp_path / "a")[1].problems)
    new, _ = imported(tmp_path / "new", tmp_path / "a", author_once.root.parent)
    assert items(new) == items(author)


@pytest.mark.parametrize("names", [("signs", "boards"), ("one/b", "two/b")])
def test_two_benchmarks_on_one_video_both_stay_by_name(author, tmp_path, names):
    first, second = (tmp_path / name for name in names)
    export(author, first)
    keys = request_keys(author)
    author = with_questions(author, replace(GATE, answers=("B13",)), CITY, a_question(id="more"))
    export(author, second)
    tags = [
        imported(tmp_path / "new", folder)[1].notes[1].split()[-1][:-1]
        for folder in (first, second)
    ]
    new = StudyFolder(tmp_path / "new")
    answers = [sorted(q.answers[0] for q in new.read(QUESTIONS) if t in q.tags) for t in tags]
    assert answers == [["B12", "Oslo"], ["B12", "B13", "Oslo"]]
    assert request_keys(new) == keys | request_keys(author)
    assert [cited(new, tag).departures for tag in tags] == [(), ()]
    assert set(cited(new).benchmark.split(" + ")) == {cited(new, tag).benchmark for tag in tags}


def test_a_new_version_replaces_the_items_and_the_protocol_of_the_last(author, tmp_path):
    export(author, tmp_path / "signs")
    imported(tmp_path / "new", tmp_path / "signs")
    configure(author, needle={"max_frames": 100})
    export(with_questions(author, CITY), tmp_path / "signs", "1.1")
    new, _ = imported(tmp_path / "new", tmp_path / "signs")
    assert ([q.id for q in new.read(QUESTIONS)], new.settings.needle.max_frames) == (["city"], 100)
    assert cited(new).benchmark.startswith("signs 1.1")
    assert not cited(new).departures
    assert pl.read_parquet(*new.imports.glob("questions/*.replaced")).height == 2
