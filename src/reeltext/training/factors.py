"""Searches a fine-tune's RoPE factors on long training videos, and saves them with its adapter."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import polars as pl

from reeltext.asking.fitting import as_model_sees
from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.files import append_record, content_key, read_records
from reeltext.method import nupi
from reeltext.method.scheme import Scaling, Stretch
from reeltext.progress import progress, say
from reeltext.study.experiments import SCALING_LOSS, ScalingLoss
from reeltext.study.records import Question, Split, Video
from reeltext.tasks.built_in.needle import Needle
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.answers import turn_for
from reeltext.training.instructions.example import Example
from reeltext.training.instructions.leaks import refuse_leaks
from reeltext.training.instructions.views import Turn, example_of
from reeltext.training.long_inputs import long_trials

if TYPE_CHECKING:
    from reeltext.training.loss.sample import TokenizedSample

Sample = tuple[Example, View]
_SPARE_TOKENS = 256
"""Room past the searched length, so that a longer question or reply costs no frame."""
_NAMES = {
    "none": "plain RoPE",
    "pi": "position interpolation",
    "ntk": "NTK scaling",
    "yarn": "YaRN",
    "searched": "the searched factors",
}


def search_factors(finetune: Finetune) -> pl.DataFrame:
    """Search, and keep the scaling with the lowest held-out loss. Returns each one's loss."""
    with finetune.locked():
        return _search_and_save(finetune)


def _search_and_save(finetune: Finetune) -> pl.DataFrame:
    scalings, rows = dict[Scaling, Stretch](), list[ScalingLoss]()
    if (settings := finetune.settings.nupi).evaluations:
        training = _samples(finetune, "train")
        others = _samples(finetune, "val") + training[::-1]
        searched = training[: min(settings.videos, len(others) - 1)]
        if unseen := [sample for sample in others if sample not in searched] if searched else []:
            held_out = unseen[: settings.videos]
            refuse_leaks(finetune.study, (example for example, _ in searched + held_out))
            scalings, rows = Search(finetune, searched, held_out).run()
        else:
            say(
                f"{finetune.name} gets no RoPE factors: the search needs two training videos with "
                f"questions, each long enough for {settings.frames} frames at 0.5 fps."
            )
    card, best = finetune.card(), min(rows, key=lambda row: row.held_out_loss, default=None)
    stretch = scalings[best.scaling] if best and best.scaling != "none" else None
    if best:
        say(f"{finetune.name} uses {_NAMES[best.scaling]}, which did best on held-out videos.")
    scheme = replace(card.scheme, stretch=stretch)
    card.model_copy(update={"scheme": scheme, "scalings": scalings}).write(finetune.adapter)
    return finetune.study.write(SCALING_LOSS, rows, finetune=finetune.name)


def _samples(finetune: Finetune, split: Split) -> list[Sample]:
    """One long example for each source video, in seeded order: its fullest window."""
    settings = finetune.study.settings.instructions
    windows: dict[tuple[Video, View], list[Turn]] = defaultdict(list)
    for trial in long_trials(finetune, split):
        assert isinstance(trial.item, Question)
        if turn := turn_for(Needle(), trial.item, trial.request, settings):
            windows[trial.video, turn.view].append(turn)
    best = {
        content_key(finetune.settings.seed, video.source_hash): (
            example_of("elite_set", [video], turns[: settings.turns], dialogue=False),
            as_model_sees(view, finetune.base.spec),
        )
        for (video, view), turns in sorted(windows.items(), key=lambda entry: len(entry[1]))
    }
    return [best[key] for key in sorted(best)]


@dataclass
class Search:
    """One search for RoPE factors. Each loss is logged, and a rerun replays the log."""

    finetune: Finetune
    searched: Sequence[Sample]
    held_out: Sequence[Sample]

    def __post_init__(self) -> None:
        finetune = self.finetune
        self._tuning = finetune.card().tuning(finetune.adapter, nupi=False)
        entry = replace(finetune.base, tuning=self._tuning)
        self._model = entry.open_local().checkpoint
        self._log = finetune.folder / "search" / f"{entry.fingerprint()}.jsonl"
        self._known: dict[str, float] = {}
        for record in read_records(self._log):
            match record:
                case [str(key), float(loss)]:
                    self._known[key] = loss

    def run(self) -> tuple[dict[Scaling, Stretch], list[ScalingLoss]]:
        settings, name = self.finetune.settings, self.finetune.name
        context, length = self._model.context, max(m.length for m in self._samples.values())
        if context is None or length <= context:
            raise ReeltextError(
                f"{settings.nupi.frames} frames take {length} tokens, which {settings.model} "
                "already has room for. Raise nupi.frames, or set --nupi 0."
            )
        scale = length / context

        def stretch(factors: nupi.Factors) -> Stretch:
            return Stretch(
                factors=factors,
                attention_scale=nupi.attention_scale(scale, context),
                above_tokens=round(nupi.SWITCH_SHARE * context),
                context=length + _SPARE_TOKENS,
            )

        frequencies = self._model.load().network.get_decoder().rotary_emb.inv_freq.tolist()
        known = nupi.known_scalings(frequencies, scale, context)
        budget = settings.nupi.evaluations
        with progress(f"Searching RoPE factors for {name}: {budget} tries", budget + 5) as advance:

            def measure(samples: Sequence[Sample], factors: nupi.Factors | None) -> float:
                loss = self._loss(samples, stretch(factors) if factors else None)
                advance(1)
                return loss

            tried = nupi.search(
                lambda factors: measure(self.searched, factors),
                list(known.values()),
                scale,
                budget,
                settings.seed,
            )
            best = min(tried, key=tried.__getitem__)
            compared = {"none": None, **known, "searched": best}
            rows = [
                SCALING_LOSS.adapter.validate_python(
                    {
                        "scaling": scaling,
                        "search_loss": tried.get(factors) if factors else None,
                        "held_out_loss": measure(self.held_out, factors),
                        "held_out_videos": len(self.held_out),
                        "held_out_tokens": self._labels(self.held_out),
                        "frames": settings.nupi.frames,
                        "evaluations": len(tried),
                    }
                )
                for scaling, factors in compared.items()
            ]
        scalings = {cast("Scaling", name): stretch(f) for name, f in compared.items() if f}
        return scalings, rows

    @cached_property
    def _samples(self) -> dict[str, "TokenizedSample"]:
        from reeltext.training.loss.sample import sample_of, tokenize

        return {
            example.id: tokenize(
                self._model.chat_tokenizer,
                sample_of(prefix_of(view), example.prompts, example.replies),
            )
            for example, view in (*self.searched, *self.held_out)
        }

    def _labels(self, samples: Sequence[Sample]) -> int:
        return sum(self._samples[example.id].labels for example, _ in samples)

    def _loss(self, samples: Sequence[Sample], stretch: Stretch | None) -> float:
        scheme, total = replace(self._tuning.scheme, stretch=stretch), 0.0
        for example, view in samples:
            key = content_key(example.id, view.key, asdict(scheme))
            if key not in self._known:
                from reeltext.training.loss.supervised import SupervisedLoss

                objective = SupervisedLoss.of(self._model, self._model.load())
                self._known[key] = objective.loss(self._samples[example.id], scheme)
                append_record(self._log, [key, self._known[key]])
            total += self._known[key]
        return total / self._labels(samples)
