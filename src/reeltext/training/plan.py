"""What a fine-tune is trained on, and the card that says so."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from reeltext.asking.fitting import as_model_sees
from reeltext.asking.request import View
from reeltext.files import content_key, read_toml
from reeltext.method.scheme import Scheme
from reeltext.models.card import Asking, Base, Card, Reading, SetSummary, Training
from reeltext.models.local.locating import locate_model
from reeltext.models.local.weights import weights_key
from reeltext.study.training_inputs import training_inputs_key
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.example import STAGES, Example
from reeltext.training.instructions.sets import training_examples, validation_examples

_LEAVE_THE_WEIGHTS_ALONE = {
    "model",
    "nupi",
    "gradient_checkpointing",
    "checkpoint_seconds",
    "validations",  # It counts only where there is something to validate on.
    "ablation_seeds",
}


@dataclass(frozen=True)
class TrainingPlan:
    """A fine-tune's examples, and the key that says whether it has been trained on them."""

    finetune: Finetune

    @cached_property
    def examples(self) -> list[tuple[Example, View]]:
        """The examples as the model sees them. A mix that is empty or that leaks is refused."""
        spec = self.finetune.base.spec
        mix = training_examples(self.finetune.study)
        return [(example, as_model_sees(view, spec)) for example, view in mix]

    @cached_property
    def validation(self) -> list[tuple[Example, View]]:
        """The examples by whose loss the best step is chosen; none without a `val` split."""
        if not self.finetune.settings.validations:
            return []
        spec, held_out = self.finetune.base.spec, validation_examples(self.finetune.study)
        return [(example, as_model_sees(view, spec)) for example, view in held_out]

    @cached_property
    def card(self) -> Card:
        finetune, study = self.finetune, self.finetune.study
        source, spec = finetune.base.local()
        folder, settings = locate_model(source, spec.revision), study.settings
        # Hugging Face keeps a download in a folder that is named after its commit.
        revision = None if str(folder) == source else folder.name
        weights = weights_key(folder, study.cache / "hashes")
        recipe, key = self._recipe, self._key(weights)
        if self.validation:
            recipe |= {"validations": finetune.settings.validations}
            key = content_key(key, recipe, _content(self.validation))
        needle, grounding = settings.needle, settings.grounding
        return Card(
            base=Base(model=spec.model, revision=revision, weights=weights),
            scheme=Scheme(it_rope=finetune.settings.it_rope),
            time_prompt=grounding.time_prompt,
            frame_size=spec.frame_size or settings.frames.size,
            slices=spec.slices or settings.frames.slices,
            guided=settings.instructions.guided,
            reading=Reading(
                **settings.timeline.model_dump(include={"engine", "languages", "fps"}),
                picture_encoder=settings.questions.picture_encoder,
            ),
            needle=Asking(
                prompt=needle.prompt, frames=needle.max_frames, max_tokens=needle.max_tokens
            ),
            grounding=Asking(
                prompt=grounding.prompt, frames=grounding.frames, max_tokens=grounding.max_tokens
            ),
            training=Training(
                key=key,
                settings=recipe,
                sets=tuple(self._summaries()),
                videos={
                    source_hash: name
                    for example, _ in self.examples
                    for source_hash, name in zip(
                        example.source_hashes, example.video_ids, strict=True
                    )
                },
            ),
        )

    @property
    def checkpoint(self) -> Path:
        return self.finetune.folder / "checkpoints" / f"{self.card.training.key}.safetensors"

    @property
    def done(self) -> bool:
        """Whether the adapter is trained on this plan, or on the same one with no validation."""
        keys = {self.card.training.key, self._key(self.card.base.weights)}
        if not self.finetune.finished:
            return False
        return self.finetune.card().training.key in keys or self._is_kept

    @property
    def _is_kept(self) -> bool:
        """Whether the adapter was marked to be kept, and the user has changed nothing since."""
        study, mark = self.finetune.study, self.finetune.folder / "kept"
        inputs = training_inputs_key(study.root, read_toml(study.settings_file))
        if not (mark.exists() and mark.read_text() == inputs):
            return False
        trained, planned = self.finetune.card(), self.card
        sources = {
            video.source_hash for video in study.usable_videos().values() if video.split == "train"
        }
        return (trained.base.weights, trained.training.settings) == (
            planned.base.weights,
            planned.training.settings,
        ) and set(planned.training.videos) <= set(trained.training.videos) <= sources

    @property
    def _recipe(self) -> dict[str, Any]:
        settings = self.finetune.settings
        recipe = settings.model_dump(mode="json", exclude=_LEAVE_THE_WEIGHTS_ALONE)
        if settings.max_steps is None:
            del recipe["max_steps"]
        spec = self.finetune.base.local()[1]
        return recipe | spec.model_dump(include={"precision", "system_prompt"}, exclude_none=True)

    def _key(self, weights: str) -> str:
        return content_key(weights, self._recipe, _content(self.examples))

    def _summaries(self) -> Iterator[SetSummary]:
        for name, stage in STAGES.items():
            if own := [example for example, _ in self.examples if example.set_name == name]:
                yield SetSummary(
                    name=name,
                    stage=stage,
                    examples=len(own),
                    turns=sum(len(example.prompts) for example in own),
                    videos=len({source for example in own for source in example.source_hashes}),
                    model_labelled=sum(example.model_labelled for example in own),
                )


def _content(examples: list[tuple[Example, View]]) -> list[tuple[str, int, str]]:
    return [(example.id, example.stage, view.key) for example, view in examples]
