import pytest

from tests.support.api_server import ApiServer, Say
from tests.support.studies import overall, reeltext


@pytest.mark.slow
def test_a_row_that_two_served_models_filled_is_not_ranked(built):
    served = ["first"]
    with ApiServer(lambda _asked: Say("B12", model=served[0])) as server:
        server.register(built, "m", references=False)
        reeltext(built, "evaluate", "-t", "needle", "--sample", 2)
        assert overall(built)["m"].role == "protocol"
        served[0] = "second"
        reeltext(built, "evaluate", "-t", "needle")
    row = overall(built)["m"]
    assert (row.role, row.beats) == ("mixed", ())
    assert any("several models replied" in note for note in row.notes)
    reeltext(built, "report")
    assert "several models replied" in (built.root / "report" / "index.html").read_text()
