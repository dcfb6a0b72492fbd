import numpy as np
import pytest

from reeltext.training.seeds import difference_over_seeds

VIDEOS = np.arange(400) // 4


def test_seeds_that_disagree_widen_the_interval():
    base = [np.full(400, 0.3)]
    steady = difference_over_seeds([np.full(400, 0.4)] * 3, base, VIDEOS)
    unsteady = difference_over_seeds([np.full(400, x) for x in (0.2, 0.4, 0.6)], base, VIDEOS)
    assert steady.value == pytest.approx(unsteady.value) == pytest.approx(0.1)
    assert (steady.real, unsteady.real) == (True, False)
    assert unsteady.ci_high - 0.1 == pytest.approx(4.303 * 0.2 / 3**0.5, abs=1e-3)
