import json
import random

import pytest

from reeltext.questions.designer.guesses import MAX_DRAFTS_PER_REQUEST, guess_batches, read_guesses
from reeltext.questions.designer.proposals import Draft


def draft(question, answer):
    return Draft(question=question, answer=answer, kind="scene", scene="", twin="", time=1.0)


@pytest.mark.parametrize("seed", range(20))
def test_each_draft_is_in_one_batch_and_none_beside_a_question_that_quotes_its_answer(seed):
    rng = random.Random(seed)
    words = [f"word{number:03}" for number in range(rng.randint(1, 70))]
    drafts = [draft(f'What follows "{rng.choice(words).upper()}"?', word) for word in words]
    batches = guess_batches(drafts)
    assert sorted(each.answer for batch in batches for each in batch) == words
    for batch in batches:
        assert len(batch) <= MAX_DRAFTS_PER_REQUEST
        assert not any(a.answer in b.question.lower() for a in batch for b in batch if a != b)


def test_unrelated_drafts_share_a_request():
    assert len(guess_batches([draft(f"Question {n}?", "Quay") for n in range(21)])) == 2


def test_guesses_are_matched_by_number_and_only_two_count():
    drafts = [draft("Which pier?", "Quay"), draft("Which gate?", "7"), draft("Who?", "Ada")]
    listed = [{"number": 2, "answers": [3, 7]}, {"number": 1, "answers": ["A", "B", "Quay"]}]
    assert read_guesses(json.dumps({"guesses": listed}), drafts) == [False, True, None]
