from functools import partial

import torch

from reeltext.models.local import attention
from reeltext.models.local.masks import SHARED, Mask


def test_both_attention_kernels_compute_the_same():
    random = torch.Generator().manual_seed(0)
    queries = torch.randn(6, 5, 8, generator=random)
    keys, values = torch.randn(2, 2, 9, 8, generator=random)
    arguments = (queries, keys, values, torch.full((5, 9), -torch.inf).triu(5), 0.4)
    torch.testing.assert_close(attention._attend_by_head(*arguments), attention.attend(*arguments))


def test_steady_attention_computes_the_same_and_ignores_the_rest_of_the_pack():
    random = torch.Generator().manual_seed(0)
    queries = torch.randn(6, 80, 64, generator=random)
    keys, values = torch.randn(2, 2, 380, 64, generator=random)
    owners = torch.tensor([SHARED] * 300 + [0] * 37 + [1] * 43)
    visible = Mask(owners, torch.arange(380)).visible(slice(300, 380))
    steady = partial(attention.attend_steadily, shared=300, scale=0.2)
    usual = attention.attend(queries, keys, values, visible.float().log(), 0.2)
    torch.testing.assert_close(steady(queries, keys, values, visible=visible), usual)

    queries, keys, values = (x.bfloat16() for x in (queries[:, 37:], keys, values))
    kept = owners != 0
    packed = steady(queries, keys, values, visible=visible[37:])
    alone = steady(queries, keys[:, kept], values[:, kept], visible=visible[37:, kept])
    assert torch.equal(packed, alone)
