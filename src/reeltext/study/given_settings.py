"""The settings that a user chose, as opposed to the defaults that a release supplies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import BaseModel, JsonValue

from reeltext.files import read_toml
from reeltext.study.folder import StudyFolder

_FOR_ASKING = (".prompt", ".max_tokens")
"""Settings with these endings say how an item is asked, and never how it is written."""


@dataclass(frozen=True, kw_only=True)
class GivenSettings:
    """Some of a study's settings at one time, by dotted key, such as `questions.per_video`."""

    preset: str = "quick"
    values: dict[str, JsonValue] = field(default_factory=dict)
    """What was in force, whether it was given or a default."""
    given: tuple[str, ...] = ()
    """The keys that `study.toml` named."""

    @classmethod
    def of(cls, study: StudyFolder, keys: Sequence[str]) -> Self:
        """The study's settings now, in each section that one of the dotted `keys` lies in."""
        sections = {key.partition(".")[0] for key in keys}
        values = study.settings.model_dump(mode="json", include=sections)
        file = read_toml(study.settings_file)
        written = dict(_flattened({name: file[name] for name in sections & file.keys()}))
        return cls(
            preset=study.settings.preset,
            # A given value is kept as it was written, since a later release may parse it otherwise.
            values=dict(_flattened(values)) | written,
            given=tuple(sorted(written)),
        )

    def with_section(self, name: str, section: BaseModel) -> Self:
        """These settings, and those of a section from another file."""
        values = dict(_flattened({name: section.model_dump(mode="json")}))
        given = (f"{name}.{key}" for key in sorted(section.model_fields_set))
        return replace(self, values=self.values | values, given=(*self.given, *given))

    def changed_since(self, earlier: "GivenSettings", keys: Sequence[str]) -> list[str]:
        """Those of `keys`, or of the keys in their sections, whose values the user has changed.

        A release's new default is no such change.
        """
        chosen = {*self.given, *earlier.given}
        if self.preset != earlier.preset:
            chosen |= self.values.keys() & earlier.values.keys()
        prefixes = tuple(f"{key}." for key in keys)
        return [
            key
            for key in sorted(chosen)
            if f"{key}.".startswith(prefixes) and not key.endswith(_FOR_ASKING)
            if self.values.get(key) != earlier.values.get(key)
        ]


def _flattened(sections: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in sections.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
