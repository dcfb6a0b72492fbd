"""Two servers on loopback: one that the user has allowed, and one under another name."""

import socket

import pytest
from yt_dlp.networking.exceptions import RequestError

from reeltext.video.download import Downloader
from reeltext.video.fetching import DownloadOptions
from reeltext.video.public_web import PublicWeb, is_public_address
from tests.support.clips import write_clip
from tests.support.file_server import serving

HLS = "application/x-mpegurl"
PLAYLIST = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n{}#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n"


@pytest.fixture
def allowed():
    with serving() as site:
        yield site


@pytest.fixture
def private(tmp_path):
    with serving() as site:
        site.url = site.url.replace("127.0.0.1", "localhost")
        site.put("/v.mp4", write_clip(tmp_path / "clip.mp4").read_bytes())
        yield site


@pytest.fixture
def fetch(tmp_path):
    def fetch(url, **options):
        chosen = DownloadOptions(**{"private_hosts": ("127.0.0.1",), **options})
        return Downloader(tmp_path / "downloads", chosen).for_strangers().fetch(url)[0].result

    return fetch


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "100.64.0.1"),
        *("169.254.1.1", "224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "::127.0.0.1"),
        *("::ffff:10.0.0.1", "2002:7f00:1::", "64:ff9b::a00:1"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public_address(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "64:ff9b::5db8:d70e"])
def test_addresses_that_are(address):
    assert is_public_address(address)


def test_a_private_host_is_not_asked_unless_the_user_names_it(private, fetch):
    refusal = fetch(f"{private.url}/v.mp4")
    assert (refusal.status, private.requests) == ("blocked", [])
    assert 'private_hosts = ["localhost"]' in str(refusal)
    assert fetch(f"{private.url}/v.mp4", private_hosts=("LocalHost",)).is_file()


WAYS = {
    "redirect": lambda url: {"status": 302, "redirect": url},
    "page": lambda url: {"body": f'<html><video src="{url}">'.encode(), "kind": "text/html"},
    "segment": lambda url: {"body": PLAYLIST.format("", url).encode(), "kind": HLS},
    "ffmpeg": lambda url: {
        "body": PLAYLIST.format(f'#EXT-X-KEY:METHOD=SAMPLE-AES,URI="{url}"\n', url).encode(),
        "kind": HLS,
    },
    "feed": lambda url: {
        "body": f"<rss><channel><item><link>{url}</link></item></channel></rss>".encode(),
        "kind": "application/rss+xml",
    },
}


@pytest.mark.parametrize("way", WAYS)
def test_nothing_that_an_allowed_host_serves_leads_to_a_private_one(allowed, private, fetch, way):
    result = fetch(allowed.put("/start", **WAYS[way](f"{private.url}/v.mp4")))
    assert isinstance(result, Exception)
    assert allowed.requests
    assert not private.requests


def test_no_cookie_of_the_users_is_sent(allowed, private, fetch, tmp_path):
    jar = "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t4102444800\tmember\t7\n"
    (tmp_path / "cookies.txt").write_text(jar)
    url = allowed.put("/v.mp4", private.pages["/v.mp4"].body)
    assert fetch(url, cookies_file=tmp_path / "cookies.txt").is_file()
    assert not any("member" in headers.get("Cookie", "") for _path, headers in allowed.requests)


def test_a_name_that_turns_private_after_its_first_look_up_is_refused(private, fetch, monkeypatch):
    answers = iter(["93.184.215.14"])
    connected = []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *_, **__: [(2, 1, 6, "", (next(answers, "127.0.0.1"), 0))]
    )
    monkeypatch.setattr(socket.socket, "connect", lambda _self, to: connected.append(to))
    assert fetch(f"{private.url}/v.mp4").status == "blocked"
    assert not connected


def test_one_private_address_among_a_names_addresses_is_enough(monkeypatch):
    found = [(2, 1, 6, "", (address, 0)) for address in ("93.184.215.14", "10.0.0.5")]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
    with pytest.raises(RequestError):
        PublicWeb([]).addresses_of("videos.example")
