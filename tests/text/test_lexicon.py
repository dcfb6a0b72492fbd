import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wordfreq import top_n_list

from reeltext.text.lexicon import has_broken_word


@pytest.mark.parametrize("text", ["Univorsity", "8AKERY", "ESTAURANT", "Pharmac", "House of Kn"])
def test_a_misread_or_cut_word_is_broken(text):
    assert has_broken_word(text, None)


@pytest.mark.parametrize(
    "text", ["Harbour Bakery", "Boulangerie de la Gare", "Zyxkrav", "KA57 F1277", "下北沢駅", "14"]
)
def test_words_names_and_codes_are_whole(text):
    assert not has_broken_word(text, None)


def test_a_further_language_is_held_to_its_own_words_if_it_has_a_long_list():
    assert has_broken_word("Наше мамбутнє", "uk")
    assert not has_broken_word("Наше майбутнє", "uk")
    assert not has_broken_word("മഴശക്തം", "ml")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.sampled_from([w for w in top_n_list("en", 5000) if len(w) > 3]), max_size=5))
def test_common_words_are_whole_in_any_case(words):
    text = " ".join(word for word in words if word.isalpha())
    assert not any(has_broken_word(each, None) for each in (text, text.upper(), text.title()))
