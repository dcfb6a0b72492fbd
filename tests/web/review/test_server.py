import http.client
import io
import json
import queue
import signal
import subprocess
import sys
import time
import webbrowser
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from PIL import Image

from reeltext.errors import ReeltextError
from reeltext.study.folder import StudyFolder
from reeltext.web.review.server import serve_review
from tests.support.reviewing import SIZE, VIDEO, served, small_study

ABOUT_VIDEO = f"/api/videos/{VIDEO.key}"
UNDO = '{"action": "undo"}'


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with served(small_study(tmp_path_factory.mktemp("study"), with_video=True)) as address:
        yield address.rstrip("/")


def origin_of(url):
    return f"http://{urlsplit(url).netloc}"


def fetch(url, path, body=None, **headers):
    with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("POST" if body else "GET", urlsplit(url).path + path, body, named)
        response = connection.getresponse()
        return response.status, response.read()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(url, headers):
    assert fetch(url, "/api/items", **headers)[0] == 403


def test_a_decision_must_come_from_the_page(url):
    assert fetch(url, "/api/decisions", UNDO)[0] == 403
    assert fetch(url, "/api/decisions", UNDO, Origin=origin_of(url)) == (
        400,
        b"You have nothing to undo.",
    )


def test_a_malformed_or_huge_decision_is_refused(url):
    assert fetch(url, "/api/decisions", "{", Origin=origin_of(url))[0] == 400
    assert (
        fetch(url, "/api/decisions", UNDO, Origin=origin_of(url), Content_Length="9000000")[0]
        == 413
    )


@pytest.mark.parametrize("path", ["/study.toml", "/../app.py", "/api/videos/port.mp4/frames/1"])
def test_no_file_is_served_by_name(url, path):
    assert fetch(url, path)[0] in {404, 409}


def test_a_frame_and_the_seconds_around_it(url):
    assert Image.open(io.BytesIO(fetch(url, f"{ABOUT_VIDEO}/frames/12.0")[1])).size == SIZE
    frames = [json.loads(line) for line in fetch(url, f"{ABOUT_VIDEO}/clips/9.0")[1].splitlines()]
    assert (frames[0]["time"], frames[-1]["time"]) == (6, 12)
    assert [frame["url"] == frames[0]["url"] for frame in frames] == [
        f["time"] < 10 for f in frames
    ]


@pytest.mark.parametrize("token", ["", "/" + "0" * 32, "/é"])
@pytest.mark.parametrize("path", ["/", "/main.js", "/api/items", f"{ABOUT_VIDEO}/frames/1.0"])
def test_nothing_is_served_without_the_token(url, token, path):
    assert fetch(url, path)[0] == 200
    assert fetch(origin_of(url) + quote(token), path)[0] == 403


def test_nothing_is_decided_without_the_token(url):
    assert fetch(origin_of(url), "/api/decisions", UNDO, Origin=origin_of(url))[0] == 403


def test_the_token_is_private_and_is_in_no_browsers_arguments(tmp_path, monkeypatch):
    study, opened = small_study(tmp_path), queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with serve_review(study, "Ada") as ada, serve_review(study, "Bo") as bo:
        assert urlsplit(ada.url).path != urlsplit(bo.url).path
        ada.open_in_browser()
        launcher = Path(urlsplit(opened.get()).path)
    assert ada.url in launcher.read_text()
    assert urlsplit(ada.url).path.strip("/") not in str(launcher)
    assert launcher.parent.stat().st_mode & 0o777 == 0o700


def test_a_restart_takes_the_same_port_unless_it_is_busy(tmp_path):
    study = small_study(tmp_path)
    with served(study) as first, served(study) as second:
        assert first != second
    with served(study) as again:
        assert again == first


def test_a_port_in_use_and_an_empty_study_are_named(url, tmp_path):
    with pytest.raises(ReeltextError, match="reeltext build"):
        serve_review(StudyFolder.create(tmp_path), "Ada")
    with pytest.raises(ReeltextError, match="--port"):
        serve_review(small_study(tmp_path), "Ada", urlsplit(url).port)


@pytest.mark.slow
def test_ctrl_c_ends_the_command(tmp_path):
    program = "import polars; from reeltext.cli.review import review; import pathlib, sys"
    program += "; review('Ada', browser=False, study=pathlib.Path(sys.argv[1]))"
    with subprocess.Popen(
        [sys.executable, "-c", program, small_study(tmp_path).root],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on its ignoring of Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            assert "Reviewing as Ada" in command.stderr.readline()
            time.sleep(1)
            command.send_signal(signal.SIGINT)
            assert command.wait(30) == 0
        finally:
            command.kill()
