"""A video of over two minutes, which is read coarsely and in stretches."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from reeltext.ingest import reading
from reeltext.ingest.timeline import engine_of, timeline_of
from reeltext.ingest.videos import ingest
from reeltext.steps.shards import building_shards, do_shard
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.tables import QUESTIONS
from reeltext.text.reading import stretches
from reeltext.text.timeline import refine
from reeltext.video.write import write_video
from tests.support.pictures import picture
from tests.support.studies import reeltext

SIZE, FPS, SECONDS = (320, 120), 25, 130
SIGNS = [("www.example.org", 10.24, 20.72), ("Harbour report", 58.12, 71.8), ("Lap 17", 99.6, 101)]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    blank = Image.fromarray(picture(size=SIZE))
    shown = [(Image.fromarray(picture((text, 30, 40), size=SIZE)), a, b) for text, a, b in SIGNS]
    times = (index / FPS for index in range(SECONDS * FPS))
    frames = ((t, next((image for image, a, b in shown if a <= t < b), blank)) for t in times)
    write_video(path := tmp_path_factory.mktemp("long") / "signs.mp4", frames, SIZE, FPS)
    return path


def study_with(root, path):
    study = StudyFolder.create(root)
    add_sources(study, [str(path)], "news")
    ingest(study, "news")
    return study, *study.usable_videos().values()


def test_lines_are_whole_across_stretches_and_refine_to_their_frames(path, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    study, video = study_with(tmp_path, path)
    timeline = timeline_of(study, video)
    assert [sample.time for sample in timeline.samples] == list(range(SECONDS))
    assert sum(sample.read for sample in timeline.samples) <= 2 * len(SIGNS)
    for span, (text, start, end) in zip(timeline.spans, SIGNS, strict=True):
        assert span.text == text
        assert (span.start, span.end) == pytest.approx((start, end), abs=0.5)
        exact = refine(span, study.file_of(video), video.duration)
        assert (exact.start, exact.end) == pytest.approx((start, end), abs=0.001)
    reeltext(study, "build")
    times = {each.answers[0]: (each.start, each.end) for each in study.read(QUESTIONS)}
    assert times["www.example.org"] == pytest.approx(SIGNS[0][1:], abs=0.001)


def test_a_reading_that_is_stopped_goes_on_with_the_stretches_left(path, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    (study, video), starts, scan = study_with(tmp_path, path), [], reading._scan_in_worker

    def failing_once(path, stretch, threads):
        starts.append(stretch.start)
        if len(starts) == 2:
            raise OSError("the disk went away")
        return scan(path, stretch, threads)

    monkeypatch.setattr(reading, "_scan_in_worker", failing_once)
    assert timeline_of(study, video) is None
    assert [span.text for span in timeline_of(study, video).spans] == [x[0] for x in SIGNS]
    assert starts == [0, 65, 65]
    assert len(list((study.cache / "timelines").iterdir())) == 1


def test_free_workers_share_one_videos_stretches(path, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(stretches, "_MAX_STRETCH_SAMPLES", 22)
    (study, video), starts, scan = study_with(tmp_path, path), [], reading._scan_in_worker

    def noting(path, stretch, threads):
        starts.append(stretch.start)
        return scan(path, stretch, threads)

    monkeypatch.setattr(reading, "_scan_in_worker", noting)
    owner, *helpers = building_shards(study, "news", 16)
    assert (owner.helper, len(helpers)) == (0, 2)
    engine_of(study).load()  # Real workers are processes, and each loads its own.
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda shard: do_shard(study, None, shard), helpers))
    assert [span.text for span in timeline_of(study, video).spans] == [x[0] for x in SIGNS]
    assert len(starts) == len(set(starts)) == 6
    assert building_shards(study, "news", 16) == [owner]
