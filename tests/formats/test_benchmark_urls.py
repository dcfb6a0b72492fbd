"""Benchmarks whose videos are on a web site, which is a server on loopback."""

import shutil

import pytest
from PIL import Image, ImageDraw, ImageFont

from reeltext.evaluation.results.citations import Citations
from reeltext.formats.benchmark.export import export_benchmark
from reeltext.ingest.videos import downloader_of, ingest
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS
from reeltext.video.write import write_video
from tests.support.exchanging import imported, settled, study_of
from tests.support.file_server import serving
from tests.support.items import a_question
from tests.support.studies import configure

JAR = "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t4102444800\tmember\t7\n"
SIGNS = ("Gate B12", "Gate B12", "Oslo Central", "Oslo Central")
QUESTIONS_ON_SIGNS = [
    a_question(id="gate", time=1.0),
    a_question(id="city", answers=("Oslo",), time=3.0, start=2.0, grounding_question="When?"),
]


def signs(path, texts=SIGNS, size=(320, 180)):
    """The bytes of a video that shows each text for a second."""

    def frame(text):
        picture = Image.new("RGB", size, "white")
        ImageDraw.Draw(picture).text((30, 70), text, "black", ImageFont.load_default(32))
        return picture

    write_video(path, enumerate(map(frame, texts)), size, fps=1)
    return path.read_bytes()


@pytest.fixture
def site(tmp_path):
    with serving() as site:
        url = site.put("/v.mp4", signs(tmp_path / "v.mp4"))
        author = study_of(tmp_path / "author", {"v": url}, QUESTIONS_ON_SIGNS)
        export_benchmark(author, tmp_path / "signs", "1.0", with_videos=False)
        site.requests.clear()
        yield site


def allowing(root):
    configure(StudyFolder.create(root), download={"private_hosts": ["127.0.0.1"]})
    return root


def test_a_private_host_needs_the_users_word_and_never_gets_cookies(site, tmp_path):
    study = StudyFolder.create(tmp_path / "new")
    (study.root / "cookies.txt").write_text(JAR)
    configure(study, download={"cookies_file": "cookies.txt"})
    study, summary = imported(study.root, tmp_path / "signs")
    ingest(study, "general")  # As every later build does.
    assert (site.requests, study.read(QUESTIONS)) == ([], [])
    assert 'private_hosts = ["127.0.0.1"]' in str(*summary.problems)

    study, summary = imported(allowing(study.root), tmp_path / "signs")
    assert (summary.questions, summary.problems) == (2, ())
    assert site.requests
    assert not any("member" in headers.get("Cookie", "") for _path, headers in site.requests)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("texts", "kept"),
    [
        (SIGNS, ["gate", "city"]),
        (("Gate B121", "Gate B121", *SIGNS[2:]), ["city"]),
        (("Gate B12", "Gate B12 Oslo", *SIGNS[2:]), ["gate"]),
        (("Pasta night",) * 4, []),
    ],
    ids=["encoded anew", "one text edited", "one text earlier", "another video"],
)
def test_on_other_bytes_an_item_stays_only_if_its_evidence_is_there(site, tmp_path, texts, kept):
    site.put("/v.mp4", signs(tmp_path / "other.mp4", texts, (352, 198)))
    study, summary = imported(allowing(tmp_path / "new"), tmp_path / "signs")
    assert [question.id for question in study.read(QUESTIONS)] == kept
    assert len(summary.problems) == (len(kept) < 2)
    departures = Citations(study).of(TASKS["needle"], None).departures
    assert ("1 video with other bytes" in departures) == bool(kept)


def test_items_do_not_pass_to_a_video_that_is_swapped_after_the_import(site, tmp_path):
    study, _ = imported(allowing(tmp_path / "new"), tmp_path / "signs")
    shutil.rmtree(downloader_of(study).folder)
    site.put("/v.mp4", signs(tmp_path / "other.mp4", ("Pasta night",) * 4))
    assert ingest(study, "general")["status"].to_list() == ["ok"]
    assert not settled(study).read(QUESTIONS)
