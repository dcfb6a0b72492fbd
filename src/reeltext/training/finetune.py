"""A fine-tune: the file `finetunes/<name>.toml` that asks for it, and the folder of its state."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import ValidationError

from reeltext.errors import ReeltextError, describe_invalid
from reeltext.files import is_slug, read_toml, write_text
from reeltext.models.card import CARD, Card
from reeltext.models.registry import RegisteredModel
from reeltext.progress import taking_turns
from reeltext.study.folder import StudyFolder
from reeltext.study.sections.training import TrainingSettings
from reeltext.study.settings import overlay

_INHERITED = {"provider", "device", "precision", "overflow", "frame_size", "slices", "references"}
_INHERITED |= {"system_prompt"}


def finetune_names(study: StudyFolder) -> list[str]:
    return sorted(file.stem for file in study.finetunes.glob("*.toml") if is_slug(file.stem))


@dataclass(frozen=True)
class Finetune:
    """One named recipe of a study, and where its adapter lives."""

    study: StudyFolder
    name: str
    settings: TrainingSettings
    """The study's `[training]`, under whatever the fine-tune's own file says."""

    @classmethod
    def open(cls, study: StudyFolder, name: str) -> Self:
        if name not in (known := finetune_names(study)):
            choice = f", or choose from {', '.join(known)}" if known else ""
            raise ReeltextError(f"No fine-tune is named {name!r}. Run `reeltext train`{choice}.")
        return cls._checked(study, name, read_toml(_file(study, name)))

    @classmethod
    def declare(
        cls, study: StudyFolder, name: str, changes: Mapping[str, Any], *, afresh: bool = False
    ) -> Self:
        """Create the fine-tune's file, or change it. Nothing is written if anything is wrong."""
        if not is_slug(name):
            raise ReeltextError(
                f"{name!r} cannot name a fine-tune. Use a-z, 0-9, dots, dashes and underscores."
            )
        file = _file(study, name)
        before = read_toml(file) if file.exists() else None
        written = overlay({} if afresh else before or {}, changes)
        finetune = cls._checked(study, name, written)
        if written != before:
            write_text(file, tomli_w.dumps(written))
        return finetune

    @property
    def written(self) -> dict[str, Any]:
        return read_toml(_file(self.study, self.name))

    @property
    def folder(self) -> Path:
        return self.study.finetunes / self.name

    @property
    def adapter(self) -> Path:
        return self.folder / "adapter"

    @property
    def loss_log(self) -> Path:
        """The rows of the `training_loss` table, which only training again could rebuild."""
        return self.folder / "loss.json"

    def locked(self) -> AbstractContextManager[None]:
        """Hold this to change the adapter's files."""
        return taking_turns(self.folder / ".lock", f"tuning {self.name}")

    @property
    def base(self) -> RegisteredModel:
        """The model to tune. It is trained on pictures, as its fine-tune will be asked."""
        entry = self.study.registry.find(self.settings.model)
        return replace(entry, spec=entry.spec.model_copy(update={"input": "frames"}))

    @property
    def finished(self) -> bool:
        """Whether training has ended, which the card shows, since it is written last."""
        return (self.adapter / CARD).exists()

    def card(self) -> Card:
        if not self.finished:
            raise ReeltextError(
                f"{self.name} is not trained yet. Run `reeltext train {self.name}`."
            )
        return Card.read(self.adapter)

    def register(self, name: str | None = None, **more: Any) -> Path:
        """Write a model's file for the adapter. What the user has added to that file stays."""
        name, spec = name or self.name, self.base.local()[1]
        self._check_free(name)
        file = self.study.models / f"{name}.toml"
        inherited = spec.model_dump(mode="json", include=_INHERITED, exclude_defaults=True)
        before = read_toml(file) if file.exists() else {}
        written = inherited | before | more
        written |= {"model": spec.model, "revision": self.card().base.revision}
        written |= {"adapter": self._adapter_path}
        written = {key: value for key, value in written.items() if value is not None}
        if written != before:
            write_text(file, tomli_w.dumps(written))
        return file

    @property
    def _adapter_path(self) -> str:
        return self.adapter.relative_to(self.study.root).as_posix()

    @classmethod
    def _checked(cls, study: StudyFolder, name: str, written: Mapping[str, Any]) -> Self:
        try:
            settings = TrainingSettings.model_validate(
                overlay(study.settings.training.model_dump(), written)
            )
        except ValidationError as error:
            raise ReeltextError(
                f"{_file(study, name)}: {describe_invalid(error)}. Correct the setting."
            ) from None
        finetune = cls(study, name, settings)
        spec = finetune.base.local()[1]
        if spec.adapter is not None or spec.blind:
            raise ReeltextError(
                f"{settings.model} is {'blind' if spec.blind else 'a fine-tune itself'}. "
                "Name the model that it is made from."
            )
        finetune._check_free(name)
        return finetune

    def _check_free(self, name: str) -> None:
        if name in self.study.registry.known():
            file = self.study.models / f"{name}.toml"
            adapter = read_toml(file).get("adapter", "") if file.exists() else ""
            if os.path.normpath(str(adapter)) != os.path.normpath(self._adapter_path):
                raise ReeltextError(
                    f"Another model is named {name}. Give the fine-tune a new name."
                )


def _file(study: StudyFolder, name: str) -> Path:
    return study.finetunes / f"{name}.toml"
