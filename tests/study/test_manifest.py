import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, add_sources, domains, read_manifest, set_splits
from reeltext.study.sources import domain_name


@pytest.fixture
def study(tmp_path):
    return StudyFolder.create(tmp_path / "study")


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [str(folder / name) for name in names]


def test_subfolders_name_the_domain_and_subdomain(study, tmp_path):
    touch(tmp_path / "v", "a.MP4", "Life Record/b.webm", "game/dota/c.mkv", "._a.mp4", "notes.txt")
    entries = add_sources(study, [str(tmp_path / "v")])
    assert [(e.domain, e.subdomain) for e in entries] == [
        ("general", None),
        ("life_record", None),
        ("game", "dota"),
    ]
    assert domains(study) == ["game", "general", "life_record"]


def test_adding_again_changes_nothing(study, tmp_path, monkeypatch, capsys):
    first = add_sources(study, [*touch(tmp_path, "a.mp4"), "https://example.org/v"], "news", "val")
    before = study.manifest_file.read_bytes()
    monkeypatch.chdir(tmp_path)
    assert add_sources(study, ["./a.mp4", "https://example.org/v"], "sport") == first
    assert study.manifest_file.read_bytes() == before
    assert "listed already" in capsys.readouterr().err


def test_the_user_s_rows_and_columns_are_kept(study, tmp_path):
    own = "My videos\r\nSource;Licence;Start\r\nold.mp4;CC BY;1:30\r\n"
    study.manifest_file.write_bytes(own.encode())
    add_sources(study, touch(tmp_path, "new.mp4"), "news")
    old, new = read_manifest(study.manifest_file)
    assert (old.start, old.notes, new.domain) == (90, {"licence": "CC BY"}, "news")
    assert "old.mp4;CC BY;1:30;" in study.manifest_file.read_text()


def test_splits_are_filled_in_only_where_there_is_none(study):
    study.manifest_file.write_text("Mine\nsource;Split;by\na.mp4;;Ann\n\nb.mp4;val;\nc.mp4;;\n")
    set_splits(study, {str(study.root / name): "train" for name in ("a.mp4", "b.mp4")})
    lines = study.manifest_file.read_text().splitlines()
    assert lines == ["Mine", "source;Split;by", "a.mp4;train;Ann", "b.mp4;val;", "c.mp4;;"]


def test_another_manifest_s_paths_are_relative_to_itself(study, tmp_path):
    (file,) = touch(tmp_path, "lists/clips/a.mp4")
    (tmp_path / "lists/mine.csv").write_text("source,id,end,by\nclips/a.mp4,007,1m30s,Ann\n")
    add_sources(study, [str(tmp_path / "lists/mine.csv")])
    (entry,) = read_manifest(study.manifest_file)
    assert (entry, entry.notes) == (ManifestRow(source=file, id="007", end=90), {"by": "Ann"})


def test_an_accent_finds_its_file_however_it_is_stored(tmp_path):
    (file,) = touch(tmp_path, "cafe\u0301.mp4")
    (tmp_path / "m.csv").write_text("source\ncaf\u00e9.mp4\n", encoding="utf-8")
    assert read_manifest(tmp_path / "m.csv")[0].source == file


def test_a_study_s_own_cache_is_never_picked_up(study, tmp_path):
    kept, _, cached = touch(tmp_path, "cache/a.mp4", "study/.b.mp4", "study/cache/cuts/c.mp4")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [entry.source for entry in add_sources(study, [str(tmp_path)])] == [kept]
    with pytest.raises(ReeltextError, match="made by a study"):
        add_sources(study, [cached])


def test_a_study_moves_with_the_videos_inside_it(study, tmp_path):
    add_sources(study, touch(study.root, "videos/a.mp4"))
    moved = StudyFolder(shutil.move(study.root, tmp_path / "moved"))
    assert read_manifest(moved.manifest_file)[0].source == str(moved.root / "videos/a.mp4")


def test_two_commands_at_once_lose_no_row(study, tmp_path):
    files = touch(tmp_path, *(f"{number}.mp4" for number in range(12)))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: add_sources(study, [file]), files))
    assert {entry.source for entry in read_manifest(study.manifest_file)} == set(files)


def test_a_mistyped_source_adds_nothing(study, tmp_path):
    with pytest.raises(ReeltextError, match="no file, folder or http"):
        add_sources(study, [*touch(tmp_path, "a.mp4"), str(tmp_path / "typo.mp4")])
    assert domains(study) == []


def test_a_taken_id_is_refused(study, tmp_path):
    study.manifest_file.write_text("source,id\na.mp4,one\n")
    (tmp_path / "m.csv").write_text("source,id\nb.mp4,one\n")
    with pytest.raises(ReeltextError, match=r"id one .* is taken"):
        add_sources(study, [str(tmp_path / "m.csv")])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",x,,,", "source: it is empty"),
        ("b.mp4,one,,,", "id: one is also on line 2"),
        ("b.mp4,../x,,,", "id: '../x' is not usable"),
        ("b.mp4,,dev,,", "split: 'dev' is not a split"),
        ("b.mp4,,,soon,", "start: 'soon' is not a time"),
        ("b.mp4,,,1:30,60", "end: 60 s is not after the start"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    (tmp_path / "m.csv").write_text(f"source,id,split,start,end\na.mp4,one,,,\n{row}\n")
    with pytest.raises(ReeltextError, match=f"line 3: {cause}"):
        read_manifest(tmp_path / "m.csv")


def test_a_manifest_past_the_limit_is_refused(study, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MANIFEST_ROWS", 1)
    with pytest.raises(ReeltextError, match="limit of 1 rows"):
        add_sources(study, touch(tmp_path, "a.mp4", "b.mp4"))


@given(st.text())
def test_any_name_gives_a_domain_that_reads_back_the_same(name):
    domain = domain_name(name)
    assert not set(domain) & set("/\\|,[]*?=\0 ")
    assert 0 < len(f"domain={domain}".encode()) < 256
    assert domain_name(domain) == domain


def test_domains_stay_apart_and_leave_all_to_the_leaderboard():
    names = ("C++", "C#", "C", "新闻 联播", "हिन्दी", "Новый", "Café", "All")
    keys = ["c++", "c#", "c", "新闻_联播", "हिन्दी", "новый", "cafe", "all_videos"]
    assert [domain_name(name) for name in names] == keys
    assert [domain_name(name) for name in (".NET", "NET", "...net")] == [".net", "net", "net"]


def test_a_misspelt_column_is_named_and_the_user_s_own_are_not(study, capsys):
    study.manifest_file.write_text("source,Spilt,Start time,Licence\na.mp4,train,5,CC BY\n")
    domains(study)
    spilt, start = capsys.readouterr().err.splitlines()
    assert ("spilt" in spilt, "means split" in spilt, "means start" in start) == (True,) * 3


def test_adding_a_manifest_names_every_column_that_is_not_used(study, tmp_path, capsys):
    (tmp_path / "m.csv").write_text("source,fold\na.mp4,train\n")
    add_sources(study, [str(tmp_path / "m.csv")])
    assert "kept, but not used: fold." in capsys.readouterr().err


def test_a_folder_gives_its_images_only_if_it_holds_no_video(study, tmp_path, capsys):
    video, _, photo = touch(tmp_path / "v", "a.mp4", "a.jpg", "photos/b.HEIC")
    assert [entry.source for entry in add_sources(study, [str(tmp_path / "v")])] == [video]
    assert "not its 2 images" in capsys.readouterr().err
    assert [entry.source for entry in add_sources(study, [str(tmp_path / "v/photos")])] == [photo]


def test_a_video_with_no_other_domain_can_take_its_own_folders_name(study, tmp_path):
    touch(tmp_path / "Cooking", "a.mp4", "game/b.mp4")
    sources = [str(tmp_path / "Cooking"), *touch(tmp_path / "news", "c.mp4")]
    entries = add_sources(study, sources, by_own_folder=True)
    assert [entry.domain for entry in entries] == ["cooking", "game", "news"]


def test_a_row_of_totals_is_no_video(study, tmp_path):
    study.manifest_file.write_text("source,end\na.mp4,30\nTotal,30\n")
    add_sources(study, touch(tmp_path, "b.mp4"))
    set_splits(study, {str(tmp_path / "b.mp4"): "train"})
    listed = [(row.source[-5:], row.split) for row in read_manifest(study.manifest_file)]
    assert listed == [("a.mp4", None), ("b.mp4", "train")]
