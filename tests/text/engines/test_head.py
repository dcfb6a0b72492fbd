import numpy as np

from reeltext.text.engines.paddle import networks
from tests.support.pictures import picture


def test_the_rearranged_detector_gives_the_chances_of_the_shipped_one():
    frame = picture(("Harbour tour 17", 20, 60), size=(320, 128))[None]
    shipped, rearranged = (networks.detector("f32", as_shipped=x)(frame)[0] for x in (True, False))
    assert shipped.max() > 0.9
    np.testing.assert_allclose(rearranged, shipped, atol=1e-3)
