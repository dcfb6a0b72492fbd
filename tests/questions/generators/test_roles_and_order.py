from reeltext.questions.verifiers.one_answer import OTHER_TEXT
from tests.support.screens import Replying, centred, filmed, line, screen_of, written

CUES = ["Where did it go", "Over the fence", "Not again", "Ask the neighbour", "You go first"]


def asked(screen, **questions):
    kept, dropped = written(screen, builder=2, **questions)
    return {question.question: question.answers[0] for question in kept}, dropped


def cues(seconds):
    return [centred(cue, seconds * n, seconds * (n + 1), y=600) for n, cue in enumerate(CUES)]


def test_subtitles_are_asked_for_by_their_turn():
    found, _ = asked(filmed(*cues(3), centred("Well then", 15, 18, y=600)))
    assert found["What does the first subtitle say?"] == CUES[0]
    assert found["What does the last subtitle say?"] == "Well then"
    assert found["What does the fourth subtitle say?"] == CUES[3]


def test_subtitles_that_may_fall_between_samples_are_not_counted():
    found, _ = asked(filmed(*cues(1)))
    assert found[f'What does the subtitle after "{CUES[2]}" say?'] == CUES[3]
    assert all("after" in question for question in found)


def test_a_headline_in_two_rows_is_one_answer_with_a_twin():
    rows = ["STORM CLOSES ALL OF THE NORTHERN", "PORTS UNTIL FRIDAY AT THE LEAST"]
    screen = filmed(*(line(row, 5, 20, y=560 + 44 * n, size=40) for n, row in enumerate(rows)))
    (question,), _ = written(screen, builder=2)
    assert (question.question, question.answers) == ("What is the headline?", (" ".join(rows),))
    assert (question.kind, question.role, question.start, question.end) == ("role", "title", 5, 20)
    assert question.answers[0] in question.grounding_question


def test_a_score_that_changes_is_pinned_by_the_clock():
    found, _ = asked(
        filmed(
            *(line(f"9:{59 - n}", n, n + 1, x=500, y=40) for n in range(20)),
            line("HOME 38", 2, 12, x=60, y=40),
            line("HOME 40", 12, 20, x=60, y=40),
            line("VISITORS 51", 0, 20, x=260, y=40),
            seconds=25,
        ),
        per_video=30,
    )
    home = {q: answer for q, answer in found.items() if q.startswith('What is the score of "HOME"')}
    assert set(home.values()) == {"38", "40"}
    for question, answer in home.items():
        assert answer == ("38" if int(question[-3:-1]) > 47 else "40")
    assert found["Whose score is on the left of the scoreboard, as it names them?"] == "HOME"
    assert found["Whose score is on the right of the scoreboard, as it names them?"] == "VISITORS"


def test_a_form_that_two_texts_have_is_asked_by_place_or_not_at_all():
    one = line("Sale ends 12 March 2031", 0, 5, y=300)
    assert asked(screen_of(one))[0]["What date is shown on screen?"] == "12 March 2031"
    found, dropped = asked(screen_of(one, line("Sale ends 19 April 2031", 50, 55, y=300)))
    assert not [question for question in found if "date" in question]
    assert dropped[OTHER_TEXT] == 2
    found, _ = asked(screen_of(one, line("Filmed 19 April 2030", 0, 5, x=900, y=650)))
    assert found["What date is shown at the bottom right?"] == "19 April 2030"


def test_a_list_gives_its_first_and_last_item():
    items = (line(f"• {name}", 3, 9, y=200 + 60 * n) for n, name in enumerate(CUES[:3]))
    found, _ = asked(screen_of(line("Questions:", 3, 9, y=130), *items))
    assert found['What is the last item listed under "Questions"?'] == CUES[2]


def test_at_most_a_third_of_the_quota_quotes_the_screen_and_none_asks_for_a_next_word():
    fast = (centred(f"Cue {chr(65 + n) * 4}", n, n + 1, y=600) for n in range(20))
    assert len(asked(filmed(*fast), per_video=9)[0]) == 3
    assert not asked(screen_of(line("we shall measure everything twice", 5, 20, y=400, size=20)))[0]


def test_in_a_document_any_number_may_quote():
    gates = (
        line(f"Gate {n + 100}: {n + 5000}", 5 * n, 5 * n + 5, y=400, size=20) for n in range(20)
    )
    assert sum('"' in question for question in asked(screen_of(*gates), per_video=9)[0]) == 9


def test_a_documents_sentence_is_asked_for_to_its_end():
    found, _ = asked(screen_of(line("We shall measure all of it twice.", 5, 20, y=400, size=20)))
    assert found == {'How does the sentence that begins "We shall measure all" end?': "of it twice"}


def test_the_blind_gate_holds_for_every_kind():
    ask = Replying(lambda _request: CUES[0])
    found, dropped = asked(filmed(*cues(3)), ask=ask, blind_gate="m")
    assert CUES[0] not in found.values()
    assert dropped["answered with no frames"] == 1
