"""Everything that speaks to yt-dlp: its options, its errors and its JavaScript runtime."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from yt_dlp import YoutubeDL
from yt_dlp.globals import supported_js_runtimes
from yt_dlp.utils import YoutubeDLError

from reeltext import limits
from reeltext.errors import DiskFull, ReeltextError
from reeltext.progress import say
from reeltext.video.facts import check_room
from reeltext.video.fetching import (
    DownloadFailed,
    DownloadOptions,
    Failure,
    Fetched,
    Listing,
    too_many,
)
from reeltext.video.public_web import PublicWeb

_RUNTIMES = ("deno", "node")
# Sites give their reasons only in prose. The first match wins: a private video's message also
# says "sign in", and a throttled one's also says "unavailable".
_REASONS: tuple[tuple[Failure, str], ...] = (
    ("retry", r"try again later|http error (?:408|429|5\d\d)"),
    ("gone", r"http error (?:404|410)|private video|video is private"),
    (
        "blocked",
        r"http error (?:401|403|451)|not a bot|captcha|sign in|log ?in|cookies|members.only"
        r"|your (?:country|location)|geo.?restrict|\bdrm\b",
    ),
    ("gone", r"removed|deleted|terminated|no longer available|video (?:is )?unavailable"),
    (
        "unreadable",
        r"unsupported url|not a valid url|no video formats|format is not available"
        r"|urls are disabled",
    ),
)
_ROUTINE = re.compile(r"generic information extractor|Retrying|^Deprecated Feature")
_WARNINGS_SHOWN = 2
_CHECKED_PROTOCOLS = {"http", "https", "m3u8_native", "http_dash_segments", "f4m", "ism"}
"""Those that yt-dlp fetches itself. It hands the others to programs that no rule reaches."""
_TRUST = "To fetch it as your own, with your cookies, write yes in its trusted cell in videos.csv"


class _Warnings:
    """A logger for yt-dlp. It only warns of a missing tool, and then fails for another reason."""

    def __init__(self) -> None:
        self._heard: dict[str, None] = {}

    def debug(self, message: str) -> None:
        pass

    def warning(self, message: str) -> None:
        if not _ROUTINE.search(message):
            self._heard[re.split(r"(?<=\w)\. ", _one_line(message))[0]] = None

    error = warning

    def beside(self, cause: str = "") -> str:
        """What it warned of, other than `cause`, as a sentence."""
        others = [heard for heard in self._heard if heard and heard not in cause]
        return f"yt-dlp warned: {'; '.join(others[:_WARNINGS_SHOWN])}" if others else ""


class _Client(YoutubeDL):  # type: ignore[misc]
    def __init__(self, parameters: dict[str, Any], rule: PublicWeb | None) -> None:
        self._rule = rule
        super().__init__(parameters)

    def build_request_director(self, handlers: Any, preferences: Any = None) -> Any:
        if self._rule:
            return super().build_request_director([self._rule.request_handler])
        return super().build_request_director(handlers, preferences)

    def urlopen(self, req: Any) -> Any:
        """yt-dlp reads a page whole, even one that never ends."""
        response = super().urlopen(req)
        read = response.read
        response.read = lambda amt=None: _whole_page(read) if amt is None else read(amt)
        return response


def _whole_page(read: Callable[[int], bytes]) -> bytes:
    page = bytearray()
    while piece := read(1 << 16):
        page += piece
        if len(page) > limits.PAGE_BYTES:
            cause = f"its page is larger than the limit of {limits.PAGE_BYTES >> 20} MiB"
            raise DownloadFailed("unreadable", cause)
    return bytes(page)


def download_or_list(url: str, place: Path, options: DownloadOptions) -> Listing | Fetched:
    """Download a video into `place`, or list a playlist's addresses. Raises DownloadFailed."""
    warnings = _Warnings()
    rule = None if options.trusted else PublicWeb(options.private_hosts)
    client = _Client(_parameters(place, options) | {"logger": warnings}, rule)
    try:
        _ = client.cookiejar  # Loaded now, so that a mistake here is not blamed on the video.
    except YoutubeDLError as error:
        raise _bad_cookies(warnings.beside() or "yt-dlp cannot load them") from error
    try:
        with client:
            info = client.extract_info(url, download=False)
            if "entries" in info:
                return Listing(entries=_addresses(url, list(info["entries"])))
            if info.get("is_live"):
                raise DownloadFailed("retry", "it is a live stream that has not ended")
            if (info.get("duration") or 0) > limits.VIDEO_SECONDS:
                raise DownloadFailed("unreadable", limits.TOO_LONG)
            if rule and info.get("protocol") not in _CHECKED_PROTOCOLS:
                raise DownloadFailed("blocked", f"it is streamed by {info['protocol']}. {_TRUST}")
            say(f"Downloading {info.get('title') or url}")
            done = client.process_ie_result(info, download=True)
        file = Path(done["requested_downloads"][0]["filepath"])
    except DownloadFailed:
        for part in place.glob("video.*.part*"):  # What is past a limit will never be resumed.
            part.unlink()
        raise
    except DiskFull:
        raise
    except Exception as error:  # Its extractors meet every page of the web, and raise anything.
        check_room(str(error), place)
        if rule and rule.refused:
            raise _private_host(rule.refused) from error
        raise _failure(error, warnings, trusted=options.trusted) from error
    if warned := warnings.beside():
        say(f"{url}: {warned}.")
    return Fetched(file=file.name, size=file.stat().st_size, title=info.get("title") or "")


def _private_host(host: str) -> DownloadFailed:
    return DownloadFailed(
        "blocked",
        f"it leads to {host}, which is this machine or on a private network. If that is expected, "
        f'set private_hosts = ["{host}"] under [download] in study.toml, and import it again',
    )


def _failure(error: Exception, warnings: _Warnings, *, trusted: bool) -> DownloadFailed:
    found = explain(str(error))
    if found.status == "blocked" and not trusted:
        found = DownloadFailed("blocked", f"{found}. {_TRUST}")
    if not isinstance(error, YoutubeDLError | OSError):
        fault = f"{type(error).__name__}: {_one_line(str(error))}"
        found = DownloadFailed("retry", f"yt-dlp failed on it ({fault}). Try the video's own URL")
    cause = str(found)
    return DownloadFailed(found.status, ". ".join(filter(None, (cause, warnings.beside(cause)))))


def _one_line(message: str) -> str:
    """A message of yt-dlp's on one line, without its prefixes or its command-line advice."""
    words = " ".join(re.sub(r"^(?:ERROR: *)?(?:\[[^]]*\] (?:\S+: )?)?", "", message).split())
    return re.split(r" \(caused by |; please report|\.? (?:Use --|See +http)", words)[0][:300]


def explain(message: str) -> DownloadFailed:
    """Tell gone from blocked from worth retrying. What is not understood is worth retrying."""
    cause = _one_line(message)
    prose = re.sub(r"\S+://\S+", "", cause).lower()
    status: Failure = next((kind for kind, words in _REASONS if re.search(words, prose)), "retry")
    if status == "blocked":
        cause += ". Set cookies_file or cookies_from_browser under [download] in study.toml"
    return DownloadFailed(status, cause)


def javascript_runtime() -> str | None:
    """The name and version of a runtime that yt-dlp can use for YouTube, if one is installed."""
    for name in _RUNTIMES:
        found = supported_js_runtimes.value[name]().info
        if found is not None and found.supported:
            return f"{name} {found.version}"
    return None


def _addresses(url: str, entries: list[Any]) -> list[str]:
    if len(entries) > limits.PLAYLIST_VIDEOS:
        raise too_many()
    # A video that is embedded in the page has no page of its own, only its file's address.
    addresses = [
        entry["webpage_url"] if entry.get("webpage_url", url) != url else entry.get("url")
        for entry in filter(None, entries)
    ]
    if not any(addresses):
        raise DownloadFailed("gone", "it lists no videos")
    return list(dict.fromkeys(filter(None, addresses)))


def _parameters(place: Path, options: DownloadOptions) -> dict[str, Any]:
    browser = options.cookies_from_browser if options.trusted else None
    return {
        # YouTube's `-sr` streams are upscaled by a network, which redraws the letters.
        "format": "bv*[format_id!$=-sr]/b",
        # `res` is the short side. At one size H.264 comes first and AV1, the slowest, last.
        "format_sort": [f"res:{options.max_height}", "hdr:sdr", "vcodec:h264"],
        "paths": {"home": str(place)},
        "outtmpl": "video.%(ext)s",
        "overwrites": True,
        "cachedir": str(place.parent / "yt-dlp"),
        "fixup": "never",  # The same bytes with or without ffmpeg.
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "playlist_items": f"1:{limits.PLAYLIST_VIDEOS + 1}",
        "retries": 3,
        "fragment_retries": 3,
        "skip_unavailable_fragments": False,
        "socket_timeout": 30,
        "ratelimit": options.bytes_per_second,
        "sleep_interval": options.pause_seconds or None,
        "cookiefile": _cookies(options.cookies_file) if options.trusted else None,
        "cookiesfrombrowser": tuple(browser.split(":", 1)) if browser else None,
        "js_runtimes": {name: {} for name in _RUNTIMES},
        "progress_hooks": [_check_size],
        "external_downloader_args": {
            # ffmpeg, to which yt-dlp hands some streams, reports its size only when it has ended.
            "ffmpeg_o": ["-fs", str(limits.DOWNLOAD_BYTES + 1)],
            # It would also follow a stranger's playlist to any host.
            "ffmpeg_i": [] if options.trusted else ["-protocol_whitelist", "none"],
        },
        "color": "never",
    }


def _cookies(file: Path | None) -> io.StringIO | None:
    """A copy in memory, because yt-dlp rewrites the cookie file that it is given."""
    try:
        return None if file is None else io.StringIO(file.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise _bad_cookies(f"{file} is missing or is not text") from error


def _bad_cookies(cause: str) -> ReeltextError:
    return ReeltextError(
        f"Cannot read the cookies: {cause}. Under [download] in study.toml, name a cookies.txt "
        "in Netscape's format, or a browser that is installed."
    )


def _check_size(state: dict[str, Any]) -> None:
    size = max(state.get("total_bytes") or 0, state.get("downloaded_bytes") or 0)
    if size > (most := limits.DOWNLOAD_BYTES):
        raise DownloadFailed("unreadable", f"it is larger than the limit of {most >> 30} GiB")
