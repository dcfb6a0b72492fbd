from reeltext.review.sample import Corrections, corrections, draw_sample
from reeltext.review.session import ReviewSession
from tests.support.reviewing import decide, entries_of, question, rebuild, small_study

# One in five is wrong, and those are the doubtful ones.
MANY = [
    question(f"q{n}", f"Number {n}?", str(n), 0, doubt=None if n % 5 else "wrong")
    for n in range(500)
]


def review(study, chosen):
    session = ReviewSession(study, "Ada")
    with session.open():
        entries = filter(chosen, session.entries.by_handle.values())
        session.save([session.reject(e) if e.item.doubt else session.keep(e, {}) for e in entries])


def test_reviewing_doubtful_items_first_does_not_bias_the_rate(tmp_path):
    study = small_study(tmp_path, MANY)
    sample = draw_sample(entries_of(study).values(), seed=0)
    review(study, lambda entry: entry.item.doubt)
    early = corrections(study)
    assert (early.reviewed, early.rate) == (early.corrected, None)
    review(study, lambda entry: entry.handle in sample and entry.state == "unreviewed")
    assert corrections(study) == Corrections(100, 100, early.corrected)
    assert 0.12 < corrections(study).rate < 0.28


def test_the_sample_depends_on_the_seed_and_on_no_decision(tmp_path):
    study = small_study(tmp_path, MANY)
    before = draw_sample(entries_of(study).values(), seed=0)
    review(study, lambda entry: entry.item.doubt)
    decide(study, "add", "q1", question="More?", answers=["yes"])
    rebuild(study, MANY)
    assert draw_sample(entries_of(study).values(), seed=0) == before
    assert draw_sample(entries_of(study).values(), seed=1) != before


def test_imported_questions_have_no_correction_rate(tmp_path):
    study = small_study(tmp_path, [question("q", "Which?", "B12", 0, generator="import")])
    assert (corrections(study).sampled, corrections(study).rate) == (0, None)
