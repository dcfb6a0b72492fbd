import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from reeltext.errors import printable


def test_an_escape_is_spelt_out_and_text_is_left_alone():
    assert printable("a\x1b[2J\x9b\rb") == r"a\x1b[2J\x9b\rb"
    assert printable("新闻\tمی\u200cشود\r\n") == "新闻\tمی\u200cشود\r\n"


@given(st.text(st.characters(max_codepoint=0xFF)))
def test_no_control_character_is_left(text):
    left = set(printable(text).replace("\r\n", "")) - set("\n\t")
    assert all(unicodedata.category(character) != "Cc" for character in left)
