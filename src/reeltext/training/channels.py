"""Measures the paper's Figure 5 on a few test videos, for a fine-tune and its twin."""

from collections import defaultdict

import polars as pl

from reeltext.asking.fitting import as_model_sees
from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import View
from reeltext.progress import say
from reeltext.study.experiments import CHANNEL_SCORES, Arm, ChannelScore
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.training.ablation import grounding_trials, with_and_without_it_rope
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.answers import turn_for
from reeltext.training.instructions.views import Turn

_VIEWS = 2


def measure_channels(finetune: Finetune) -> pl.DataFrame:
    """Write the channels' scores as both models read the right replies to the same questions."""
    from reeltext.training.loss.channels import channel_scores
    from reeltext.training.loss.sample import sample_of, tokenize
    from reeltext.training.loss.supervised import SupervisedLoss

    study = finetune.study
    settings = study.settings.instructions.model_copy(update={"visible_only": False})
    by_view: dict[View, list[Turn]] = defaultdict(list)
    for trial in grounding_trials(finetune, finetune.name):
        if turn := turn_for(Grounding(), trial.item, trial.request, settings):
            by_view[as_model_sees(turn.view, finetune.base.spec)].append(turn)
    samples = [
        sample_of(prefix_of(view), [turn.prompt for turn in turns], [turn.reply for turn in turns])
        for view, turns in list(by_view.items())[:_VIEWS]
    ]
    say(f"Measuring attention by channel on {len(samples)} test videos.")
    full, plain = with_and_without_it_rope(finetune)
    arms: dict[Arm, str] = {"full": full.name, "no_it_rope": plain.name}
    rows = []
    for arm, name in arms.items():
        model = study.registry.find(name).open_local().checkpoint
        tokenized = (tokenize(model.chat_tokenizer, sample) for sample in samples)
        scores = channel_scores(
            SupervisedLoss.of(model, model.load()),
            tokenized,
            model.load().scheme,
            full.settings.it_rope,
        )
        rows += [
            ChannelScore(arm=arm, layer=layer, channels=channels, mean=mean, spread=spread)
            for (layer, channels), (mean, spread) in scores.items()
        ]
    return study.write(CHANNEL_SCORES, rows, finetune=finetune.name)
