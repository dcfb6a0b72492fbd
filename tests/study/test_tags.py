import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.study.tags import has_tags, parse_tags, tagged, tags_of
from reeltext.study.user_tables.cells import BadCell
from tests.support.items import a_question

SOME = st.lists(st.sampled_from(["a", "b", "x:1", "x:2", "y:1"]), max_size=4)


@pytest.mark.parametrize(
    "cell",
    [
        "night, small text",
        " Night;Small  Text; ",
        "night|small text|NIGHT",
        "night\nsmall text",
        "night，small\N{NO-BREAK SPACE}text",
        "#night #small text",
        '["night", "Small text"]',
        "['night', 'small text']",
        "[night, small text]",
        ["night", "small text"],
    ],
)
def test_tags_are_read_however_they_are_typed(cell):
    assert parse_tags(cell) == ("night", "small text")


@given(st.text("aÉ :,;#+c\n", max_size=30))
def test_reading_tags_again_changes_nothing(text):
    assert parse_tags(list(tags := parse_tags(text))) == tags


@pytest.mark.parametrize("cell", ["x" * 81, "a\x1b[2J", ",".join(map(str, range(51)))])
def test_what_is_no_tag_is_refused(cell):
    with pytest.raises(BadCell):
        parse_tags(cell)


def test_the_builder_s_tags_and_the_origin_come_with_an_item_s_own():
    built = {"generator": "designer", "kind": "scene", "role": "title", "answers": ("北京 A",)}
    assert tags_of(a_question(**built, tags=("hard",))) == (
        "origin:generated",
        "hard",
        "kind:scene",
        "role:title",
        "script:han",
    )
    assert tags_of(a_question(**built, review="edited"))[0] == "origin:reviewed"
    claiming = a_question(review="accepted", tags=("origin:generated",))
    assert tags_of(claiming) == ("origin:imported",)


def test_one_prefix_gives_alternatives_and_two_must_both_hold():
    assert has_tags(["a", "x:1"], ["a", "b", "x:1", "x:2"])
    assert not has_tags(["a", "x:1"], ["a", "y:1"])


@given(st.lists(SOME, max_size=4), SOME)
def test_the_filter_on_a_table_is_the_same_rule(rows, wanted):
    frame = pl.DataFrame({"tags": rows}, schema={"tags": pl.List(pl.String)})
    kept = frame.filter(tagged(wanted))["tags"].to_list()
    assert kept == [tags for tags in rows if has_tags(tags, wanted)]
