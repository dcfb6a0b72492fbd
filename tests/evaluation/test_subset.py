from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from reeltext.evaluation.subset import Subset, interleave
from reeltext.evaluation.trials import plan_trials
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS


@given(st.lists(st.integers(1, 40), min_size=1, max_size=4), st.integers(0, 99))
def test_every_prefix_takes_each_stratum_in_proportion(sizes, seed):
    strata = [[f"{place}/{rank}" for rank in range(size)] for place, size in enumerate(sizes)]
    order = interleave({stratum[0]: stratum for stratum in strata}, seed)
    assert sorted(order) == sorted(name for stratum in strata for name in stratum)
    for count in range(len(order)):
        for stratum in strata:
            share = len(stratum) / len(order)
            assert abs(len(set(order[:count]) & set(stratum)) - count * share) <= 1 + 2 * share


def test_a_sample_is_drawn_from_the_chosen_domains_and_tags(built):
    needle = TASKS["needle"]
    trials = plan_trials(built, needle, "sports")
    assert len(Subset(5, ["sports"]).select(built, needle, trials)) == 5
    assert len(Subset(5).select(built, needle, trials)) < 5
    questions = built.read(QUESTIONS, domain="sports")
    marked = [replace(row, tags=("hard",)) for row in questions[:2]]
    built.write(QUESTIONS, marked + questions[2:], domain="sports")
    chosen = Subset(5, tags=["hard"]).select(built, needle, plan_trials(built, needle, "sports"))
    assert [trial.item for trial in chosen] == marked
