"""`input = "video"`, through each real SDK."""

import io
from dataclasses import replace

import av
import pytest

from reeltext.asking.ledger import Ledger
from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.files import write_text
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.sampling import uniform_times
from tests.support.api_server import Fault
from tests.support.groups import GreyVideo
from tests.support.studies import reeltext

WINDOW = View(video=GreyVideo(size=(65, 49)), times=uniform_times(0, 200, 8), duration=200)


@pytest.fixture
def study(tmp_path):
    return StudyFolder.create(tmp_path)


def requests(*prompts, view=WINDOW):
    return [Request(view=view, prompt=prompt, max_tokens=8) for prompt in prompts]


def ask(study, *prompts, view=WINDOW):
    return Runner(study).ask("m", requests(*prompts, view=view), "")


def played(mp4):
    """A file's kinds of stream, its length, and each frame's time and shade."""
    with av.open(io.BytesIO(mp4)) as file:
        frames = [(f.time, f.to_image().getpixel((9, 9))[0]) for f in file.decode(video=0)]
        return [stream.type for stream in file.streams], file.duration / av.time_base, frames


@pytest.mark.parametrize("provider", ["gemini", "openai-compatible"])
def test_a_window_is_one_silent_video_on_its_own_clock(serve, study, provider):
    server = serve("B12")
    server.register(study, "m", provider, input="video")
    [outcome] = ask(study, "Which gate?")
    [asked] = server.asked
    [source] = asked.videos
    streams, seconds, frames = played(dict(server.uploads).get(source, source))
    assert (streams, asked.images, seconds) == (["video"], [], pytest.approx(200))
    assert [time for time, _ in frames] == pytest.approx(WINDOW.times)
    assert [shade for _, shade in frames] == pytest.approx(WINDOW.times, abs=3)
    assert (outcome.times, outcome.answer.view_size) == (WINDOW.times, (64, 48))
    assert outcome.answer.engine == f"{provider}, silent video at 0.04 fps"


def test_gemini_gets_one_upload_for_all_of_a_windows_questions_in_any_run(serve, study):
    server = serve("B12")
    server.register(study, "m", "gemini", input="video", options={"generationConfig": {"seed": 7}})
    ask(study, *"abcdefghijkl")
    ask(study, "When? Answer with the time in seconds alone.")
    [(uri, _mp4)] = server.uploads
    assert [asked.videos for asked in server.asked] == [[uri]] * 13
    assert ["MM:SS" in asked.text for asked in server.asked] == [False] * 12 + [True]
    body = server.asked[0].body
    part = body["contents"][0]["parts"][0]
    assert (part["videoMetadata"], part["mediaProcessing"]) == ({"fps": 0.04}, "STATIC")
    assert body["generationConfig"]["mediaResolution"] == "MEDIA_RESOLUTION_HIGH"


def test_an_upload_that_is_about_to_expire_is_made_again(serve, study):
    server = serve("B12")
    server.register(study, "m", "gemini", input="video")
    ask(study, "a")
    next(iter(server.files.values()))["expirationTime"] = "2020-01-01T00:00:00Z"
    assert (ask(study, "b")[0].answer.reply, len(server.uploads)) == ("B12", 2)


def test_a_failed_upload_is_retried_and_costs_nothing(serve, study):
    server = serve("B12")
    server.upload_faults = [Fault("failing")]
    server.register(study, "m", "gemini", input="video", prices={"input": 1, "output": 0})
    assert ask(study, "a")[0].answer.reply == "B12"
    assert Ledger(study.paid).total_usd == pytest.approx(100 / 1e6)


def test_geminis_estimate_is_280_tokens_a_frame_and_a_little_more(serve, study):
    serve("").register(study, "m", "gemini", model="gemini-3.8-flash", input="video")
    long = replace(WINDOW, times=uniform_times(0, 200, 200))
    tokens = Runner(study).estimate("m", requests("a", view=long)).input_tokens
    assert 200 * 280 <= tokens <= 200 * 280 * 1.05


def test_pictures_and_video_have_their_own_answers_but_share_a_single_frames(serve, study):
    server = serve(lambda asked: "video" if asked.videos else "pictures")
    replies = []
    for given in ("frames", "video", "frames"):
        server.register(study, "m", input=given)
        replies += [ask(study, "a", view=v)[0].answer.reply for v in (WINDOW, WINDOW.thinned(1))]
    assert replies == ["pictures", "pictures", "video", "pictures", "pictures", "pictures"]
    assert len(server.asked) == 3


def test_a_thinned_video_keeps_its_length_and_lists_its_times(serve, study):
    server = serve("B12")
    server.register(study, "m", input="video", max_frames=4)
    [outcome] = ask(study, "a", view=replace(WINDOW, time_prompt="interleaved"))
    _streams, seconds, frames = played(server.asked[0].videos[0])
    assert (outcome.fit, len(frames), seconds) == ("thin", 4, pytest.approx(200))
    assert "25s, 75s, 125s, 175s" in server.asked[0].text


def test_a_server_is_told_to_keep_more_frames_than_it_would(serve, study):
    server = serve("B12")
    server.register(study, "m", input="video")
    ask(study, "a", view=replace(WINDOW, times=uniform_times(0, 200, 50)))
    assert server.asked[0].body["media_io_kwargs"] == {"video": {"num_frames": 50}}


def test_a_server_that_takes_no_video_stops_the_run(serve, study):
    serve(Fault("invalid", "unsupported content type: video_url")).register(
        study, "m", input="video"
    )
    with pytest.raises(ReeltextError, match="takes no video"):
        ask(study, "a")


@pytest.mark.parametrize("provider", ["openai", "anthropic", "offline"])
def test_a_provider_that_takes_no_video_refuses_the_setting(study, provider):
    write_text(study.models / "m.toml", f'provider = "{provider}"\nmodel = "x"\ninput = "video"')
    with pytest.raises(ReeltextError, match="takes no video"):
        study.registry.find("m")


@pytest.mark.slow
def test_an_evaluation_records_the_video_that_it_gave(serve, built):
    server = serve("0:02")
    server.register(built, "m", "gemini", input="video")
    reeltext(built, "evaluate", "-t", "grounding", "-d", "talks")
    rows = built.read(TASKS["grounding"].predictions, model="m")
    assert all("silent video" in row.engine and '"input": "video"' in row.settings for row in rows)
    assert len(server.uploads) == len({row.video_id for row in rows}) > 0
    assert {len(played(mp4)[2]) for _uri, mp4 in server.uploads} == {row.n_frames for row in rows}
    assert set(built.frame(TASKS["grounding"].scores, model="m")["seconds"]) == {2}
