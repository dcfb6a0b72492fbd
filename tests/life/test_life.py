"""A few short lives of a study. `python -m tests.life.walk` runs many long ones."""

import pytest

from tests.life.walk import live, moves_of

pytestmark = pytest.mark.slow

ONCE_WRONG = """
    import_table correct_table review rename_video build report
    replace_video write_model evaluate move_video build_one report build
"""


def test_changes_that_once_left_wrong_tables_in_silence(tmp_path):
    outcomes = live([(name, 3) for name in ONCE_WRONG.split()], tmp_path).outcomes
    assert outcomes.keys() == {
        "asked for a build",
        "showed only true answers",
        "equal to a fresh study",
    }


def test_no_command_and_no_deletion_that_the_manual_allows_loses_anything(tmp_path):
    moves = """
        add_url import_table review build evaluate delete_cache upgrade delete_all_that_may_be
        try_another_quota prune_a_kind rewrite
    """
    assert live([(name, 3) for name in moves.split()], tmp_path).outcomes["equal to a fresh study"]


def test_a_random_life(tmp_path):
    assert live(moves_of(seed=0, count=6), tmp_path).outcomes["equal to a fresh study"]
