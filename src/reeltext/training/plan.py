"""What a fine-tune is trained on, and the card that says so."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reeltext.asking.fitting import as_model_sees
from reeltext.asking.request import View
from reeltext.files import content_key
from reeltext.method.scheme import Scheme
from reeltext.models.card import Asking, Base, Card, SetSummary, Training
from reeltext.models.local.weights import locate, weights_key
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.example import STAGES, Example
from reeltext.training.instructions.sets import training_examples

_LEAVE_THE_WEIGHTS_ALONE = {"model", "nupi", "gradient_checkpointing", "checkpoint_seconds"}


@dataclass(frozen=True)
class TrainingPlan:
    finetune: Finetune

    @cached_property
    def examples(self) -> list[tuple[Example, View]]:
        """Refuses a mix that is empty, or that shares a source video with the test split."""
        spec = self.finetune.base.spec
        mix = training_examples(self.finetune.study)
        return [(example, as_model_sees(view, spec)) for example, view in mix]

    @cached_property
    def card(self) -> Card:
        finetune, study = self.finetune, self.finetune.study
        source, spec = finetune.base.local()
        folder, settings = locate(source, spec.revision), study.settings
        # Hugging Face keeps a download in a folder that is named after its commit.
        revision = None if str(folder) == source else folder.name
        weights = weights_key(folder, study.cache / "hashes")
        recipe = finetune.settings.model_dump(mode="json", exclude=_LEAVE_THE_WEIGHTS_ALONE)
        recipe["precision"] = spec.precision
        content = [(example.id, example.stage, view.key) for example, view in self.examples]
        needle, grounding = settings.needle, settings.grounding
        return Card(
            base=Base(model=spec.model, revision=revision, weights=weights),
            scheme=Scheme(it_rope=finetune.settings.it_rope),
            time_prompt=grounding.time_prompt,
            frame_size=spec.frame_size or settings.frames.size,
            slices=spec.slices or settings.frames.slices,
            guided=settings.instructions.guided,
            needle=Asking(
                prompt=needle.prompt, frames=needle.max_frames, max_tokens=needle.max_tokens
            ),
            grounding=Asking(
                prompt=grounding.prompt, frames=grounding.frames, max_tokens=grounding.max_tokens
            ),
            training=Training(
                key=content_key(weights, recipe, content),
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
        finetune = self.finetune
        key = self.card.training.key
        return finetune.finished and finetune.card().training.key == key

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
