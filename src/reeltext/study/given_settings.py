"""The settings that a user chose, as opposed to the defaults that a release supplies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import JsonValue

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
        """The study's settings now. A key may name a whole section."""
        prefixes = tuple(f"{key}." for key in keys)

        def chosen(sections: Mapping[str, Any]) -> dict[str, JsonValue]:
            return {
                key: value
                for key, value in _flattened(sections)
                if f"{key}.".startswith(prefixes) and not key.endswith(_FOR_ASKING)
            }

        return cls(
            preset=study.settings.preset,
            values=chosen(study.settings.model_dump(mode="json")),
            given=tuple(sorted(chosen(read_toml(study.settings_file)))),
        )

    def changed_since(self, earlier: "GivenSettings") -> list[str]:
        """The keys whose values the user has changed. A release's new default is no such change."""
        keys = {*self.given, *earlier.given}
        if self.preset != earlier.preset:
            keys |= self.values.keys() & earlier.values.keys()
        return sorted(key for key in keys if self.values.get(key) != earlier.values.get(key))


def _flattened(sections: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in sections.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
