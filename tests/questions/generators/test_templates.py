import pytest

from tests.support.screens import line, screen_of, written


def asked(*spans):
    return {(question.question, *question.answers) for question in written(screen_of(*spans))[0]}


@pytest.mark.parametrize("text", ["Gate: B12", "• Gate: B12", "Gate = B12", "Gate：B12"])
def test_a_value_in_its_labels_line(text):
    assert asked(line(text, 10, 20)) == {('What is written next to the label "Gate"?', "B12")}


def test_a_value_beside_its_label_is_grounded_when_both_show():
    spans = line("Rotation:", 5, 30), line("Normal", 12, 30, x=260)
    (question,), _ = written(screen_of(*spans))
    assert (question.answers, question.start, question.box) == (("Normal",), 12, spans[1].box)
    assert "first appear" in question.grounding_question


def test_a_menu_or_a_table_row_is_not_a_label_and_a_value():
    assert not asked(line("File", 10, 20), line("Edit", 10, 20, x=220))
    assert not asked(line("Total", 10, 20), line("17", 10, 20, x=240), line("23", 10, 20, x=340))


def test_the_line_under_a_heading():
    spans = line("Agenda", 10, 20, size=50), line("• Budget", 10, 20, y=180)
    assert asked(*spans) == {('What does the line directly under "Agenda" say?', "Budget")}


def test_a_heading_over_two_columns_has_no_one_line_under_it():
    columns = line("Left", 10, 20, y=180), line("Right", 10, 20, x=260, y=180)
    assert not asked(line("Comparisons", 10, 20, size=50), *columns)


def test_a_phrase_asks_for_the_word_that_is_hardest_to_guess():
    assert asked(line("The ferry leaves from Tromsø every morning.", 10, 20)) == {
        ('Which word comes right after "The ferry leaves from"?', "Tromsø")
    }


def test_a_twin_quotes_the_whole_line_whose_start_is_its_target():
    (question,), _ = written(screen_of(line("Please add contributions to this page", 10, 20)))
    assert '"Please add contributions to this page"' in question.grounding_question


def test_a_word_at_the_frames_edge_may_be_cut():
    assert not asked(line("where all humans can wor", 10, 20, x=915))


@pytest.mark.parametrize(
    "span",
    [
        line("C-c l s^(emacs) or ^C-A-s", 10, 20),
        line("scandic@T410:~/Documents$ erl", 10, 20),
        line("Gate: B12", 10, 20, confidence=0.88),
        line("Gate: B12", 10, 20, size=8),
        line("Gate: B12", 10, 11),
    ],
)
def test_junk_and_glimpses_make_no_question(span):
    assert not asked(span)


def test_text_that_looks_like_a_template_field_stays_text():
    assert asked(line("{subject} {question} leaves from Oslo", 10, 20)) == {
        ('Which word comes right after "leaves from"?', "Oslo")
    }
