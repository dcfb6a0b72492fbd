from pathlib import Path

from tests.releases.keys import keys


def test_no_request_key_question_id_or_dagster_name_has_changed():
    pinned = Path(__file__).with_name("keys.txt").read_text().splitlines()
    assert set(pinned) - set(keys()) == set()
