import pytest

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.video import ytdlp
from reeltext.video.download import Downloader
from reeltext.video.fetching import DownloadOptions
from tests.support.clips import write_clip
from tests.support.file_server import serving


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "clip.mp4").read_bytes()


@pytest.fixture
def fetch(tmp_path):
    def fetch(url, **options):
        return Downloader(tmp_path / "100% downloads", DownloadOptions(**options)).fetch(url)

    return fetch


def feed(*urls):
    items = "".join(f"<item><title>t</title><link>{url}</link></item>" for url in urls)
    return f'<?xml version="1.0"?><rss><channel>{items}</channel></rss>'.encode()


def test_a_finished_download_is_not_asked_for_again(site, clip, fetch):
    url = site.put("/talk.mp4", clip)
    (first,) = fetch(url)
    site.requests.clear()
    assert fetch(url) == [first]
    assert (first.title, first.result.read_bytes(), site.requests) == ("talk", clip, [])


def test_a_damaged_download_is_fetched_again(site, clip, fetch):
    url = site.put("/talk.mp4", clip)
    fetch(url)[0].result.write_bytes(clip[:100])
    assert fetch(url)[0].result.read_bytes() == clip


def test_a_playlist_goes_on_past_a_removed_video_and_asks_again_only_for_that(site, clip, fetch):
    urls = [f"{site.url}/removed.mp4", site.put("/talk.mp4", clip)]
    playlist = site.put("/feed.xml", feed(*urls), "application/rss+xml")
    removed, talk = fetch(playlist)
    assert ([removed.url, talk.url], removed.result.status) == (urls, "gone")
    site.requests.clear()
    assert fetch(playlist)[1] == talk
    assert {path for path, _ in site.requests} == {"/removed.mp4"}


def test_each_video_in_a_page_is_fetched(site, clip, fetch):
    urls = [site.put("/a.mp4", clip), site.put("/b.mp4", clip + b"\0")]
    page = b'<html><title>Two</title><video src="a.mp4"></video><video src="b.mp4"></video></html>'
    downloads = fetch(site.put("/page", page, "text/html"))
    assert [download.url for download in downloads] == urls
    assert [download.result.read_bytes() for download in downloads] == [clip, clip + b"\0"]


@pytest.mark.parametrize(
    ("offered", "limit", "chosen"),
    [
        (["256x144 avc1.42", "640x360 avc1.42"], 240, 0),
        (["640x360 avc1.42", "1280x720 avc1.42"], 240, 0),
        (["480x854 avc1.42", "1080x1920 avc1.42"], 1080, 1),
        (["640x360 avc1.42", "1920x1080 vp09.00"], 1080, 1),
        (["1920x1080 avc1.42", "3840x2160 av01.0"], 2160, 1),
        (["1920x1080 av01.0", "1920x1080 avc1.42", "1920x1080 vp09.00"], 1080, 1),
    ],
)
def test_the_best_stream_that_fits_by_its_short_side(site, clip, fetch, offered, limit, chosen):
    master = "#EXTM3U\n"
    for number, (size, codec) in enumerate(map(str.split, offered)):
        site.put(f"/{number}.ts", clip + bytes([number]))
        media = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{number}.ts\n#EXT-X-ENDLIST\n"
        site.put(f"/{number}.m3u8", media.encode(), "application/x-mpegurl")
        master += f'#EXT-X-STREAM-INF:BANDWIDTH={number + 1}000,RESOLUTION={size},CODECS="{codec}"'
        master += f"\n{number}.m3u8\n"
    url = site.put("/master.m3u8", master.encode(), "application/x-mpegurl")
    (download,) = fetch(url, max_height=limit)
    assert download.result.read_bytes()[-1] == chosen


def test_a_page_that_yt_dlp_cannot_decode_is_set_aside(site, clip, fetch):
    site.put("/a.mp4", clip)
    page = '<html><meta charset=utf-8><title>駅の案内</title><video src="a.mp4"></video></html>'
    (download,) = fetch(site.put("/page", page.encode(), "text/html"))
    assert "failed on it (UnicodeDecodeError" in str(download.result)


def test_whatever_yt_dlp_raises_costs_one_video_and_its_warning_is_in_the_cause(
    site, fetch, monkeypatch
):
    def extract_info(client, *_, **__):
        client.report_warning("[youtube] No supported JavaScript runtime could be found. Only deno")
        raise LookupError("odd page")

    monkeypatch.setattr(ytdlp.YoutubeDL, "extract_info", extract_info)
    (download,) = fetch(site.url)
    assert str(download.result) == (
        "yt-dlp failed on it (LookupError: odd page). Try the video's own URL. "
        "yt-dlp warned: No supported JavaScript runtime could be found"
    )


@pytest.mark.parametrize(
    ("code", "status"), [(410, "gone"), (403, "blocked"), (429, "retry"), (503, "retry")]
)
def test_http_failures_are_told_apart(site, fetch, code, status):
    (download,) = fetch(site.put("/private-login.mp4", status=code))
    assert download.result.status == status
    assert str(code) in str(download.result)


def test_a_dropped_connection_is_worth_retrying_and_the_retry_is_whole(site, clip, fetch):
    url = site.put("/talk.mp4", clip, drops=True)
    assert fetch(url)[0].result.status == "retry"
    site.put("/talk.mp4", clip)
    assert fetch(url)[0].result.read_bytes() == clip


def test_a_page_with_no_video_is_unreadable(site, fetch):
    (download,) = fetch(site.put("/page", b"<html>Hello</html>", "text/html"))
    assert download.result.status == "unreadable"


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("Private video. Sign in if you've been granted access to this video", "gone"),
        ("Video unavailable. This video has been removed by the uploader", "gone"),
        ("Sign in to confirm you’re not a bot. Use --cookies for the authentication.", "blocked"),
        ("Video unavailable. The uploader has not made it available in your country", "blocked"),
        ("Video unavailable. This content isn't available, try again later.", "retry"),
    ],
)
def test_a_site_s_reasons_are_told_apart(message, status):
    assert ytdlp.explain(f"ERROR: [youtube] abc: {message}").status == status


def test_cookies_are_sent_and_their_file_is_left_alone(site, clip, fetch, tmp_path):
    jar = "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t4102444800\tmember\t7\n"
    (tmp_path / "cookies.txt").write_text(jar)
    fetch(site.put("/talk.mp4", clip), cookies_file=tmp_path / "cookies.txt")
    assert site.requests[0][1]["Cookie"] == "member=7"
    assert (tmp_path / "cookies.txt").read_text() == jar


@pytest.mark.parametrize("text", [None, '[{"name": "member"}]'])
def test_a_bad_cookie_file_stops_at_once(site, clip, fetch, tmp_path, text):
    if text:
        (tmp_path / "cookies.txt").write_text(text)
    with pytest.raises(ReeltextError, match="Cannot read the cookies"):
        fetch(site.put("/talk.mp4", clip), cookies_file=tmp_path / "cookies.txt")


def test_a_download_past_the_limit_is_refused(site, clip, fetch, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 100)
    (download,) = fetch(site.put("/talk.mp4", clip))
    assert (download.result.status, "limit" in str(download.result)) == ("unreadable", True)


@pytest.mark.parametrize(("version", "found"), [("v24.1.0", "node 24.1.0"), ("v12.0.0", None)])
def test_only_a_recent_javascript_runtime_counts(tmp_path, monkeypatch, version, found):
    (tmp_path / "node").write_text(f"#!/bin/sh\necho {version}\n")
    (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert ytdlp.javascript_runtime() == found


def test_the_upload_is_preferred_to_a_stream_that_a_network_has_upscaled(
    site, clip, fetch, monkeypatch
):
    formats = [
        {"format_id": name, "url": site.put(f"/{name}.mp4", clip + name.encode()), "height": height}
        | {"width": 2 * height, "vcodec": "av01", "acodec": "none"}
        for name, height in (("396", 360), ("399-sr", 1080))
    ]
    info = {"id": "v", "title": "v", "formats": formats, "extractor": "x", "extractor_key": "X"}
    monkeypatch.setattr(
        ytdlp.YoutubeDL,
        "extract_info",
        lambda client, *_, **__: client.process_ie_result(info, False),
    )
    assert fetch(site.url)[0].result.read_bytes() == clip + b"396"
