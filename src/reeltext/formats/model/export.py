"""Writes a fine-tune as a folder fit to publish: safetensors, JSON and a model card."""

import json
import re
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import Environment, StrictUndefined
from safetensors import SafetensorError, safe_open

from reeltext.errors import ReeltextError
from reeltext.files import replacing, write_text
from reeltext.formats.destination import claim_folder
from reeltext.formats.withholding import refuse_personal_settings
from reeltext.method.files import CONFIG, WEIGHTS
from reeltext.models.card import CARD, Card
from reeltext.models.local.weights import read_json
from reeltext.models.spec import Section
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.tasks.built_in.needle import Needle

SectionT = TypeVar("SectionT", bound=Section)
_LORA_KEYS = ("peft_type", "r", "lora_alpha", "target_modules")
_WRITTEN_BY_THE_USER: dict[str, Any] = {"needle": True, "grounding": True, "training": {"settings"}}


def export_model(study: StudyFolder, name: str, folder: Path) -> Card:
    """Write a fine-tune into `folder`, and return its card.

    The card has the prompts and scheme now in force, and the training videos by hash alone.
    """
    entry = study.registry.find(name)
    if entry.tuning is None:
        raise ReeltextError(f"{name} is not a fine-tune. Name one that `reeltext train` made.")
    (source, spec), stored = entry.local(), Card.read(entry.tuning.folder)
    base = stored.base
    if on_this_machine := Path(source).is_dir():
        base = base.model_copy(update={"model": Path(source).resolve().name})
        say(f"Its base is the folder {base.model}, so `reeltext.load` will need `base=`.")
    card = stored.model_copy(
        update={
            "base": base,
            "scheme": entry.tuning.scheme,
            "time_prompt": spec.time_prompt,
            "guided": spec.guided and _published(spec.guided, "encoder"),
            "training": stored.training.model_copy(
                update={"videos": dict.fromkeys(sorted(stored.training.videos), "")}
            ),
            "reading": _published(stored.reading, "picture_encoder"),
            "frame_size": spec.frame_size or stored.frame_size,
            "slices": spec.slices or stored.slices,
            Needle.name: stored.needle.model_copy(update={"prompt": spec.prompts.needle}),
            Grounding.name: stored.grounding.model_copy(update={"prompt": spec.prompts.grounding}),
        }
    )
    refuse_personal_settings(card.model_dump(mode="json", include=_WRITTEN_BY_THE_USER))
    config = _lora_config(entry.tuning.folder) | {"base_model_name_or_path": base.model}
    claim_folder(folder, CARD)
    card.write(folder)
    with replacing(folder / WEIGHTS) as scratch:
        shutil.copyfile(entry.tuning.folder / WEIGHTS, scratch)
    write_text(folder / CONFIG, json.dumps(config | {"revision": base.revision}, indent=2))
    environment = Environment(undefined=StrictUndefined, trim_blocks=True)
    environment.filters["code"] = _code
    template = environment.from_string((files(__package__) / "card.md.jinja").read_text("utf-8"))
    page = template.render(name=name, card=card, on_hub=not on_this_machine)
    write_text(folder / "README.md", page + "\n")
    return card


def _published(section: SectionT, encoder: str) -> SectionT:
    """The settings without `encoder` if that is a folder, whose path is private and local."""
    name = getattr(section, encoder)
    is_local = name and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)
    return section.model_copy(update={encoder: None}) if is_local else section


def _lora_config(adapter: Path) -> dict[str, object]:
    """An adapter's config, once its files are checked to be what they claim.

    Someone else's adapter may be links to private files, which must not be published.
    """
    try:
        safe_open(adapter / WEIGHTS, "numpy")
    except SafetensorError:
        raise ReeltextError(f"{adapter / WEIGHTS} is not safetensors. Fetch it again.") from None
    return {key: value for key, value in read_json(adapter / CONFIG).items() if key in _LORA_KEYS}


def _code(value: object) -> str:
    """Escaped as in JSON, in a code span, which no character of a name or a prompt can end."""
    text = json.dumps(value, ensure_ascii=False).removeprefix('"').removesuffix('"')
    return "`" + text.replace("`", r"\u0060").replace("|", r"\u007c") + "`"
