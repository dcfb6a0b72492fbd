"""Figure 5: what the temporal and the flat channels each add to attention, layer by layer."""

from collections import defaultdict
from collections.abc import Iterable

import torch

from reeltext.method.it_rope import temporal_frequencies
from reeltext.method.scheme import ItRope, Scheme
from reeltext.training.loss.sample import TokenizedSample
from reeltext.training.loss.supervised import SupervisedLoss, predicting


def channel_scores(
    objective: SupervisedLoss, samples: Iterable[TokenizedSample], scheme: Scheme, split: ItRope
) -> dict[tuple[int, str], tuple[float, float]]:
    """By layer and group (`temporal` or `flat`), the mean and the spread of the group's scores.

    A score is a group's part of q·k before the softmax, from a token that predicts the reply to a
    token of a frame. The spread is the standard deviation over the frames' tokens: the softmax
    ignores the mean. `split` names the groups, so a model without IT-RoPE can be the control.
    """
    found: dict[tuple[int, str], list[torch.Tensor]] = defaultdict(list)
    for sample in samples:
        asking = predicting(sample)
        seen = (torch.tensor(sample.layout.ids) == sample.layout.placeholder).nonzero()[:, 0]

        def observe(
            layer: int,
            queries: torch.Tensor,
            keys: torch.Tensor,
            asking: torch.Tensor = asking,
            seen: torch.Tensor = seen,
        ) -> None:
            queries = queries[:, asking].float().unflatten(0, (len(keys), -1))
            keys = keys[:, None, seen].float()
            temporal = temporal_frequencies(keys.shape[-1] // 2, split).repeat(2)
            for group, channels in (("temporal", temporal), ("flat", ~temporal)):
                scores = queries[..., channels] @ keys[..., channels].mT
                found[layer, group].append(torch.stack([scores.mean(), scores.std(-1).mean()]))

        objective.loss(sample, scheme, observe)
    means = {key: torch.stack(rows).mean(0).tolist() for key, rows in found.items()}
    return {key: (mean, spread) for key, (mean, spread) in means.items()}
