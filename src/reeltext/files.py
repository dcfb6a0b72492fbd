"""Content keys, and writes that survive a crash."""

import hashlib
import json
import os
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from reeltext import limits
from reeltext.errors import DiskFull, ReeltextError, lack_of_room

SCRATCH_NAME = re.compile(r"\.[0-9a-f]{32}\.tmp")
"""What `replacing` leaves behind when its process is killed."""
_SEALED = re.compile(rb'\{"crc32": "([0-9a-f]{8})", "record": (.*)\}\s*')


def content_key(*parts: object) -> str:
    """A stable 128-bit key for any JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def is_slug(name: str) -> bool:
    """Whether a name is safe as a folder and as a partition key."""
    return re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,79}", name) is not None


def file_hash(path: Path, memo: Path | None = None) -> str:
    """The SHA-256 of a file. With a `memo` folder, a file is read again only once it changes."""
    if memo is None:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    stat = path.stat()
    # The change time moves even when a copy keeps the size and the modification time.
    note = memo / content_key(str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    if isinstance(known := read_cached(note), str):
        return known
    digest = file_hash(path)
    with suppress(DiskFull):  # Finding out what to prune must work on a full disk.
        write_cached(note, digest)
    return digest


@contextmanager
def replacing(path: Path, *, synced: bool = True) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block ends well.

    A file that is not `synced` may be damaged by a power cut, so its reader must check it.
    """
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    with _writing(path):
        try:
            yield scratch
            if synced:
                _sync(scratch)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_cached(path: Path, value: object) -> None:
    """Store a JSON value with its checksum, for `read_cached`."""
    with replacing(path, synced=False) as scratch:
        scratch.write_bytes(_seal(value))


def read_cached(path: Path) -> Any:
    """A cached value; None if its file is missing, or differs in any way from what was written."""
    with suppress(OSError, ValueError):
        return _unseal(path.read_bytes())
    return None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return limits.load_toml(file.read(limits.TOML_BYTES + 1))
    except ValueError as error:
        raise ReeltextError(f"{path} is not TOML in UTF-8: {error}. Correct the file.") from error


def append_line(log: Path, line: bytes) -> None:
    """Add a line to a log. It is on disk, whole, when this returns."""
    # Unbuffered, a write to a full disk would stop short and raise nothing.
    with _writing(log), log.open("ab") as file:
        is_new = not file.tell()
        # The newline comes first, so that a line torn by a crash cannot swallow this one.
        file.write(b"\n" + line)
        file.flush()
        os.fsync(file.fileno())
        if is_new:
            _sync(log.parent)


def append_record(log: Path, record: object) -> None:
    """Add a JSON value to a log, with its checksum."""
    append_line(log, _seal(record))


def read_records(log: Path) -> Iterator[Any]:
    """The records of a log, which may not exist yet, less those that are torn or damaged."""
    with suppress(FileNotFoundError), log.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                yield _unseal(line)


def _seal(value: object) -> bytes:
    text = json.dumps(value).encode()
    return b'{"crc32": "%08x", "record": %b}' % (zlib.crc32(text), text)


def _unseal(line: bytes) -> Any:
    sealed = _SEALED.fullmatch(line)
    if not sealed or int(sealed[1], 16) != zlib.crc32(sealed[2]):
        raise ValueError("the checksum differs")
    return json.loads(sealed[2])


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except Exception as error:  # Each library has a class of its own for a failed write.
        if cause := lack_of_room(error):
            raise DiskFull(path, cause) from error
        raise


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def hashes(files: Iterable[Path]) -> list[str | None]:
    return [file_hash(file) if file.exists() else None for file in files]
