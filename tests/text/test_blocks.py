from hypothesis import given
from hypothesis import strategies as st

from reeltext.text.blocks import join_lines
from tests.support.screens import line


def texts(*spans):
    return [block.text for block in join_lines(spans)]


def test_rows_of_one_size_that_come_and_go_together_are_one_block():
    rows = line("Storm closes the", 2, 9), line("northern ports", 2, 9, y=134)
    (block,) = join_lines(rows[::-1])
    assert (block.text, block.start, block.end) == ("Storm closes the northern ports", 2, 9)
    assert block.box == (100, 100, 340, 164)


def test_a_line_that_the_detector_cut_in_two_is_mended():
    assert texts(line("Grand", 0, 5), line("Central", 0, 5, x=185)) == ["Grand Central"]


def test_chinese_rows_are_joined_with_no_space():
    assert texts(line("今天天气", 0, 5), line("非常好", 0, 5, y=132)) == ["今天天气非常好"]


def test_what_a_reader_takes_apart_stays_apart():
    first = line("Opening hours", 0, 9)
    others = [
        line("in small print", 0, 9, y=132, size=14),
        line("far below it", 0, 9, y=170),
        line("comes much later", 6, 9, y=132),
        line("• an item", 0, 9, y=132),
        line("营业时间表示", 0, 9, y=132),
        line("passing by", 0, 9, y=132, time=4, moving=True),
    ]
    assert [len(texts(first, other)) for other in others] == [2] * len(others)


_LINES = st.builds(
    lambda text, start, life, x, y, size: line(text, start, start + life, x, y, size),
    st.sampled_from(["alpha", "beta gamma", "• 12", "出口", "note:"]),
    st.integers(0, 4),
    st.integers(1, 6),
    st.integers(0, 200),
    st.integers(0, 120),
    st.integers(20, 32),
)


@given(st.lists(_LINES, max_size=12))
def test_every_line_is_in_one_block_that_shows_only_while_the_line_does(spans):
    blocks = join_lines(spans)
    assert sorted(id(each) for block in blocks for each in block.lines) == sorted(map(id, spans))
    for block in blocks:
        assert block.start <= block.time < block.end
        assert all(each.start <= block.start and block.end <= each.end for each in block.lines)
