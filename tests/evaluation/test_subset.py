from hypothesis import given
from hypothesis import strategies as st

from reeltext.evaluation.subset import interleave


@given(st.lists(st.integers(1, 40), min_size=1, max_size=4), st.integers(0, 99))
def test_every_prefix_takes_each_stratum_in_proportion(sizes, seed):
    strata = [[f"{place}/{rank}" for rank in range(size)] for place, size in enumerate(sizes)]
    order = interleave({stratum[0]: stratum for stratum in strata}, seed)
    assert sorted(order) == sorted(name for stratum in strata for name in stratum)
    for count in range(len(order)):
        for stratum in strata:
            share = len(stratum) / len(order)
            assert abs(len(set(order[:count]) & set(stratum)) - count * share) <= 1 + 2 * share
