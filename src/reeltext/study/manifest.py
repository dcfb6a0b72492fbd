"""The manifest, `videos.csv`: which videos a study has. It is the user's file too."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import get_args

from filelock import FileLock

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Split
from reeltext.study.sheets import SheetRow, append_csv, read_rows, write_csv
from reeltext.study.sources import (
    DEFAULT_DOMAIN,
    domain_name,
    is_made_by_a_study,
    is_nameable,
    is_url,
    locate,
    media_under,
)
from reeltext.study.user_tables.cells import BadCell, is_blank, parse_text, parse_yes_no

COLUMNS = ("source", "domain", "id", "subdomain", "split", "start", "end", "build", "trusted")
_REQUIRED = [("source", "url", "path")]
_OTHER_WORDS = {"begin": "start", "from": "start", "stop": "end", "to": "end", "subset": "split"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet", ".xlsx", ".xls"}
_SPLITS: dict[str, Split] = {split: split for split in get_args(Split)} | {"validation": "val"}


@dataclass(frozen=True, kw_only=True)
class ManifestRow:
    """One row of a manifest."""

    source: str
    """A URL or an absolute path."""
    domain: str = DEFAULT_DOMAIN
    id: str | None = None
    subdomain: str | None = None
    split: Split | None = None
    start: float | None = None
    end: float | None = None
    build: bool = True
    trusted: bool = True
    """False for a URL that someone else chose. It gets no cookies, and reaches no private host."""
    notes: Mapping[str, object] = field(default_factory=dict, compare=False)
    """The user's own columns."""

    @property
    def clip(self) -> tuple[str, float, float | None]:
        """Rows that agree in this name the same video."""
        return self.source, self.start or 0.0, self.end


def is_video_id(name: str) -> bool:
    return re.fullmatch(r"[\w-][\w .+@()-]{0,119}", name) is not None


def parse_split(value: object) -> Split | None:
    name = str(value or "").strip().lower()
    if name and name not in _SPLITS:
        raise BadCell(f"{value!r} is not a split. Write train, val or test")
    return _SPLITS.get(name)


def read_manifest(path: Path) -> list[ManifestRow]:
    """Relative sources start from the manifest's folder. A bad row raises, naming its line."""
    rows = _video_rows(path)
    filled = (name for row in rows for name, cell in row.cells.items() if not is_blank(cell))
    _note_misspelt(path, frozenset(filled))
    key_of = cache(domain_name)
    entries, line_of_id = [], dict[str, int]()
    for row in rows:
        try:
            entry = _entry(row, path.parent, key_of)
            if entry.id and line_of_id.setdefault(entry.id, row.line) != row.line:
                raise BadCell(f"id: {entry.id} is also on line {line_of_id[entry.id]}. Change one")
        except BadCell as error:
            raise ReeltextError(f"{path}, line {row.line}: {error}.") from error
        entries.append(entry)
    _check_domains(entries, path)
    return entries


def entries_of(study: StudyFolder) -> list[ManifestRow]:
    return read_manifest(study.manifest_file) if study.manifest_file.exists() else []


def domains(study: StudyFolder) -> list[str]:
    return sorted({entry.domain for entry in entries_of(study)})


def add_sources(
    study: StudyFolder,
    sources: Sequence[str],
    domain: str | None = None,
    split: str | None = None,
    *,
    by_own_folder: bool = False,
) -> list[ManifestRow]:
    """Add files, folders, URLs and other manifests, or nothing if one of them is a mistake.

    Returns the manifest's entry for each video named, whether it is new or was there before.
    With `by_own_folder`, a file that has no domain otherwise takes its folder's name.
    """
    found = [entry for source in sources for entry in _entries_at(source, by_own_folder)]
    if domain is not None:
        found = [replace(entry, domain=domain_name(domain)) for entry in found]
    if chosen := parse_split(split):
        found = [replace(entry, split=chosen) for entry in found]
    listed = add_entries(study, found)
    unchanged = sum(
        (domain is not None and old.domain != new.domain)
        or (chosen is not None and old.split != new.split)
        or old.build < new.build
        for old, new in zip(listed, found, strict=True)
    )
    if unchanged:
        say(
            f"{unchanged} of these are listed already with another domain, split or build. "
            f"Edit {study.manifest_file} to change them."
        )
    return list(dict.fromkeys(listed))


def add_entries(study: StudyFolder, entries: Sequence[ManifestRow]) -> list[ManifestRow]:
    """Append those that the manifest lacks. Returns its entry for each of `entries`, in order."""
    with FileLock(study.root / ".videos.lock"):
        present = entries_of(study)
        listed = {entry.clip: entry for entry in reversed(present)}
        ids = {entry.id for entry in present}
        new = []
        for given in entries:
            if given.clip in listed:
                continue
            entry = replace(given, domain=domain_name(given.domain))
            if entry.id and entry.id in ids:
                raise ReeltextError(
                    f"The id {entry.id} of {entry.source} is taken in {study.manifest_file}. "
                    "Give it another."
                )
            listed[entry.clip] = entry
            ids.add(entry.id)
            new.append(_cells(entry, study.root))
            _check_readable(new[-1], study.root)
        _check_count(len(present) + len(new), study.manifest_file)
        _check_domains(listed.values(), study.manifest_file)
        if not study.manifest_file.exists():
            write_csv(study.manifest_file, [name for name in COLUMNS if name != "trusted"], [])
        if new:
            append_csv(study.manifest_file, _REQUIRED, new)
    return [listed[entry.clip] for entry in entries]


def set_splits(study: StudyFolder, splits: Mapping[str, Split]) -> None:
    """Fill the empty `split` cells of the rows whose source is a key. Every other cell stays."""
    with FileLock(study.root / ".videos.lock"):
        rows = zip(_video_rows(study.manifest_file), entries_of(study), strict=True)
        fill = {
            row.line: {"split": splits[entry.source]}
            for row, entry in rows
            if entry.split is None and entry.source in splits
        }
        append_csv(study.manifest_file, _REQUIRED, [], fill=fill)


def _video_rows(path: Path) -> list[SheetRow]:
    """The manifest's rows, without a spreadsheet's row of totals, wherever that now stands."""
    rows = read_rows(path, _REQUIRED, most_rows=limits.MANIFEST_ROWS)
    return [row for row in rows if not row.is_total]


def _entry(row: SheetRow, folder: Path, key_of: Callable[[str], str] = domain_name) -> ManifestRow:
    # Windows puts quotes around a path that it copies.
    source, given_id = row.text("source").strip('"'), row.text("id")
    start, end = row.time("start"), row.time("end")
    if not source or "\0" in source:
        raise BadCell("source: it is empty or not a name. Give a path or a URL")
    if end is not None and end <= (start or 0):
        raise BadCell(f"end: {end:g} s is not after the start. Correct one of them")
    if given_id and not is_video_id(given_id):
        raise BadCell(f"id: {given_id[:60]!r} is not usable. Use letters, digits, `.`, `_` and `-`")
    return ManifestRow(
        source=source if is_url(source) else str(locate(source, folder)),
        domain=key_of(row.text("domain")),
        id=given_id or None,
        subdomain=row.text("subdomain") or None,
        split=row.parse("split", parse_split),
        start=start,
        end=end,
        build=row.parse("build", parse_yes_no) is not False,
        trusted=row.parse("trusted", parse_yes_no) is not False,
        notes={name: cell for name, cell in row.cells.items() if name not in COLUMNS},
    )


def _cells(entry: ManifestRow, root: Path) -> dict[str, object]:
    """An entry's cells. A file inside the study gets a relative path, so the study can move."""
    inside = not is_url(entry.source) and Path(entry.source).is_relative_to(root)
    return {
        **entry.notes,
        **{name: getattr(entry, name) for name in COLUMNS},
        "source": str(Path(entry.source).relative_to(root)) if inside else entry.source,
        "build": None if entry.build else "no",
        "trusted": None if entry.trusted else "no",
    }


def _check_readable(cells: dict[str, object], root: Path) -> None:
    """One row that cannot be read back would stop every later command."""
    try:
        _entry(SheetRow(0, cells), root)
        for cell in cells.values():
            parse_text(str(cell))
    except BadCell as error:
        raise ReeltextError(f"Cannot list {str(cells['source'])[:200]!r}: {error}.") from error


def _entries_at(source: str, by_own_folder: bool) -> Iterator[ManifestRow]:
    if is_url(source):
        yield ManifestRow(source=source)
        return
    path = locate(source, Path.cwd())
    if not source or not path.exists():
        raise ReeltextError(f"{source!r} is no file, folder or http(s) URL. Check the spelling.")
    if is_made_by_a_study(path.resolve()):
        raise ReeltextError(f"{source} was made by a study. Add the video that it came from.")
    if not is_nameable(path):
        raise ReeltextError(f"The name {source!a} is not UTF-8. Rename it.")
    own_folder = (path if path.is_dir() else path.parent).name if by_own_folder else ""
    if path.is_dir():
        yield from _entries_under(path, own_folder)
    elif path.suffix.lower() in _TABLE_SUFFIXES:
        listed = read_manifest(path)
        if unused := sorted({name for entry in listed for name in entry.notes}):
            say(f"These columns of {path} are kept, but not used: {', '.join(unused)}.")
        yield from listed
    else:
        yield ManifestRow(source=str(path), domain=domain_name(own_folder))


def _entries_under(folder: Path, top_domain: str) -> Iterator[ManifestRow]:
    videos, stills = media_under(folder)
    if not videos and not stills:
        raise ReeltextError(f"{folder} holds no video files or images. Name a folder that does.")
    if videos and stills:  # Beside videos, they are mostly thumbnails and extracted frames.
        say(
            f"Took the videos of {folder}, and not its {len(stills)} images. "
            "To add those, name them or a folder that holds only images."
        )
    for file in videos or stills:
        domain, subdomain, *_ = (*file.relative_to(folder).parent.parts, "", "")
        name = domain_name(domain or top_domain)
        yield ManifestRow(source=str(file), domain=name, subdomain=subdomain or None)


@cache
def _note_misspelt(path: Path, names: frozenset[str]) -> None:
    """Name any column that resembles a missing one. Others may be the user's own."""
    absent = [column for column in COLUMNS if column not in names]
    for name in sorted(names.difference(COLUMNS)):
        words = [name, *name.split("_"), _OTHER_WORDS.get(name, "")]
        if meant := [m for word in words for m in get_close_matches(word, absent, 1, 0.75)]:
            say(f"The column {name} of {path} is not used. If it means {meant[0]}, rename it.")


def _check_count(rows: int, path: Path) -> None:
    if rows > (most := limits.MANIFEST_ROWS):
        raise ReeltextError(f"{path} passes the limit of {most:,} rows. Use several studies.")


def _check_domains(entries: Iterable[ManifestRow], path: Path) -> None:
    if len({entry.domain for entry in entries}) > (most := limits.DOMAINS):
        raise ReeltextError(f"{path} passes the limit of {most:,} domains. Use subdomains.")
