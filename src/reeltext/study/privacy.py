"""What must not leave a study in an export: secrets in URLs, and items with personal data."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from reeltext.study.records import Item, Question, Video
from reeltext.study.sources import is_url
from reeltext.text.personal import holds_personal_data

PUBLIC_TAG = "public"
"""The tag by which a person says that an item's address or number is fit to publish."""
_NOT_CONTENT = {"id", "video_id", "generator", "made_by", "reviewer"}
_VIDEO_PARAMETERS = {"v", "id", "p", "bvid", "aid", "vid", "video_id", "video", "file", "curid"}
"""Those that say which video is meant. Any other may be a credential, whatever its name."""
_IDLE_PARAMETER = re.compile(r"utm_\w+|si|t|feature|list|index|pp|ab_channel|spm_id_from")
"""Those that a video is served without."""
_CREDENTIAL_IN_PATH = re.compile(
    r"[=;]|/(?:tokens?|sig(?:nature)?|secret|auth|key|session)/|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-",
    re.IGNORECASE,
)
"""Such as `/exp=1799~hmac=9f/`, `;jsessionid=7`, `/token/x/`, or a UUID."""


def is_personal(item: Item) -> bool:
    """Whether an item holds an e-mail address, a phone or card number, a key or a password.

    A public set's items, and those with the tag `public`, are known to all already.
    """
    if PUBLIC_TAG in item.tags or (isinstance(item, Question) and item.dataset):
        return False
    cells = (cell for name, cell in vars(item).items() if name not in _NOT_CONTENT)
    values = (value for cell in cells for value in (cell if isinstance(cell, tuple) else [cell]))
    return any(isinstance(value, str) and holds_personal_data(value) for value in values)


def public_url(url: str) -> tuple[str | None, bool]:
    """The URL with nothing that could be a credential, and whether it needs what was removed.

    It is None where the path itself could be one.
    """
    parts = urlsplit(url)
    if _CREDENTIAL_IN_PATH.search(unquote(parts.path)) or _is_private_name(parts.path):
        return None, True
    kept, is_needed = [], "@" in parts.netloc
    for pair in filter(None, parts.query.split("&")):
        name, _, value = pair.partition("=")
        if name in _VIDEO_PARAMETERS and not re.search(r"[=;]", unquote(value)):
            if _is_private_name(value):
                return None, True
            kept.append(pair)
        elif not _IDLE_PARAMETER.fullmatch(name):
            is_needed = True
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, query="&".join(kept), fragment="").geturl(), is_needed


def public_id(video: Video) -> str:
    """The video's id, unless that was made from a file's name which holds personal data."""
    tag, is_web = f"-{video.key[:8]}", is_url(video.source)
    name = PurePosixPath(urlsplit(video.source).path if is_web else video.source).name
    is_private = _is_private_name(name) or (is_web and _CREDENTIAL_IN_PATH.search(name))
    return f"video{tag}" if is_private and video.video_id.endswith(tag) else video.video_id


def private_folders(source: str) -> list[str]:
    """The folders of a local file whose names hold personal data. Domains are named after them."""
    folders = () if is_url(source) else PurePosixPath(source).parent.parts
    return [name for name in folders if _is_private_name(name)]


def without_addresses(text: str) -> str:
    """A message with each URL cut down to its host, and each absolute path to nothing."""
    hosts_only = re.sub(r"(?i)\bhttps?://(?:[^\s/]*@)?([^\s/?#]*)\S*", r"\1", text)
    return re.sub(r"(?<![\w/])/(?:[^/:]+/)+[^\s/:]*", "its file", hosts_only)


def _is_private_name(path: str) -> bool:
    """Whether a path holds personal data.

    Sites and cameras number their videos, so a run of digits alone is no phone number here.
    """
    names = (re.sub(r"\d{7,}", "", unquote(name)) for name in path.split("/"))
    return any(map(holds_personal_data, names))
