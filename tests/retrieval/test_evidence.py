from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from reeltext.asking.request import Request, View
from reeltext.models.spec import Guidance
from reeltext.retrieval.cues import Cues
from reeltext.retrieval.evidence import EvidenceIndex
from reeltext.retrieval.frames import QuoteGuide
from reeltext.retrieval.fused import FusedGuide, with_reading
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.retrieval.text_search import TextIndex
from reeltext.retrieval.verdict import as_read, confidence_of, is_found
from reeltext.text.boxes import covered
from reeltext.text.span import Span

TOPICS = [("bus", "autobus"), ("doctor", "médecin"), ("title", "titel"), ("red", "rouge")]


def embed(texts):
    """An axis for each topic, in either language. Other texts share nothing."""
    vectors = [[any(w in t.lower().split() for w in words) for words in TOPICS] for t in texts]
    return np.array(vectors, dtype=np.float32)


class Describer:
    """To it, a picture is of a bus if it is blue."""

    fingerprint = "describer"

    def texts(self, texts):
        return 0.12 * embed(texts)

    def pictures(self, pictures):
        return embed(["bus" if p.getpixel((0, 0)) == (0, 0, 255) else "" for p in pictures])


@dataclass(frozen=True)
class Street:
    """Grey, but for one moment that is blue on the left and red on the right."""

    key = "street"
    size = (640, 360)

    def frames_at(self, times, max_side=None):
        frame = Image.new("RGB", self.size, "blue")
        frame.paste("red", (320, 0, 640, 360))
        return (frame if time == 11 else frame.convert("L").convert("RGB") for time in times)


def text(words, start, role="scene", left=20, top=100, seconds=5):
    box = (left, top, left + 10 * len(words), top + 20)
    times = {"start": start, "end": start + seconds, "time": start + 1}
    return Span(text=words, **times, box=box, confidence=1, role=role)


SPANS = [
    text("www.example.org", 0, "watermark", top=330, seconds=100),
    text("BAKERY", 10),
    text("GARAGE", 10, left=400),
    text("Route 66", 30),
    text("Storm hits coast", 40, "title"),
    text("Mayor opens bridge", 50, "title"),
    text("ARS 1-0 CHE", 60, "scoreboard"),
    text("ARS 2-1 CHE", 70, "scoreboard"),
    text("Appelez un médecin", 80, "subtitle"),
    text("Gate", 90, "body"),
    text("B12", 90, "body", left=120),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    vectors = embed(["", "bus", ""])
    pictures = PictureIndex(Street(), [0, 30, 35], 100, vectors, Describer(), cache)
    return EvidenceIndex(Street(), SPANS, cache, pictures, embed)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is written on the bus ?", "Route 66"),
        ("What is on the red sign?", "GARAGE"),
        ("What is on the blue sign?", "BAKERY"),
        ("What is the first headline?", "Storm hits coast"),
        ("What is the last headline?", "Mayor opens bridge"),
        ("What is the final score?", "2-1"),
        ("Which website is shown?", "www.example.org"),
        ("Who needs a doctor today?", "Appelez un médecin"),
        ("What is the gate?", "B12"),
        ("What is the second headline?", "Mayor opens bridge"),
        ('What headline comes after "Storm hits coast"?', "Mayor opens bridge"),
        ('What is the headline before "Mayor opens bridge"?', "Storm hits coast"),
        ("What does it say at 52 seconds?", "Mayor opens bridge"),
        ("What is shown at 0:42 in the video?", "Storm hits coast"),
        ("What two-digit number is shown?", "66"),
    ],
)
def test_each_kind_of_question_finds_its_text(index, question, answer):
    assert index.rank(question)[0].answer == answer


def test_a_word_that_describes_the_scene_is_not_sought_as_text(index):
    spans = [text("SCHOOL BUS STOP", 30), text("KX12 ABC", 30, top=300)]
    assert (
        replace(index, spans=spans, embed=None).rank("What is the plate of the bus ?")[0].answer
        == "KX12 ABC"
    )


def best(index, spans, question):
    return replace(index, spans=spans, embed=None).rank(question)[0].answer


def test_what_a_text_is_written_on_decides_between_two_of_one_frame(index):
    spans = [text("OUTLET STORE", 10, left=450), text("CITY LINE", 10)]
    index = replace(index, pictures=replace(index.pictures, vectors=embed(["", "", ""])))
    assert best(index, spans, "What is printed on the wall ?") == "OUTLET STORE"
    assert best(index, spans, "What is printed on the bus ?") == "CITY LINE"


def test_the_clause_that_gives_the_moment_is_not_what_is_asked_for(index):
    boards = [(0, "9:52 ARS 1-0 CHE"), (5, "9:51 ARS 1-1 CHE"), (10, "9:50 ARS 2-1 CHE")]
    spans = [text(words, start, "scoreboard") for start, words in boards]
    assert best(index, spans, "What is the score when the clock shows 9:51?") == "1-1"


def test_a_whole_reading_beats_a_larger_piece_of_it(index):
    piece = replace(text("Harbour Muse", 0), box=(20, 100, 200, 128))
    spans = [piece, text("Harbour Museum", 6)]
    assert best(index, spans, "What is on the sign?") == "Harbour Museum"


def test_a_lists_item_is_found_by_its_number(index):
    items = ["1. Wash the rice well", "2. Add water", "3. Boil for ten minutes"]
    spans = [text(item, 0, "body", top=50 + 60 * row) for row, item in enumerate(items)]
    assert best(index, spans, "What is the second step?") == "Add water"


def test_a_question_on_something_else_finds_nothing(index):
    assert all(is_found(index.rank(f"What is the {x} ?")) for x in ("bus", "gate", "headline"))
    assert not is_found(index.rank("What breed is the dog?"))


def test_cues_are_read_in_another_language_through_the_encoder():
    assert Cues.of("Wie lautet der Titel?", embed).roles == {"title"}
    assert not Cues.of('Where is "the final score"?').said


@given(st.floats(0, 120), st.floats(0.01, 50), st.text(max_size=30))
def test_evidence_lies_in_its_window_and_shows_its_text(index, start, length, question):
    ranked = index.rank(question, (start, start + length))
    assert [e.score for e in ranked] == pytest.approx(sorted(e.score for e in ranked)[::-1])
    for evidence in ranked:
        assert start <= evidence.time < start + length
        assert evidence.text is None or evidence.text.start <= evidence.time < evidence.text.end


def guided(index, question, for_time=False, **settings):
    request = Request(view=View(video=Street()), prompt=f"{question}\nBe brief.", max_tokens=9)
    guide = FusedGuide(QuoteGuide(TextIndex(index.spans), Guidance(**settings)), lambda: index)
    return guide.request(request, question, for_time=for_time)


def test_a_request_has_the_moment_the_enlarged_text_and_the_reading(index):
    request = guided(index, "What is the gate?")
    moment, crop = request.view.crops
    assert moment == (0, 0, 640, 360)
    assert [covered(span.box, crop) for span in SPANS[-2:]] == [1, 1]
    assert request.prompt == 'What is the gate?\nReference OCR token: "B12"\nBe brief.'
    bare = guided(index, "What is the gate?", frames=1, ocr_text=False)
    assert (bare.view.crops, bare.prompt) == ((crop,), "What is the gate?\nBe brief.")


def test_a_time_question_is_shown_the_first_appearance(index):
    assert guided(index, "When is the bus seen?", for_time=True).view.times == (30,)


def test_with_no_text_and_no_pictures_the_protocols_frames_stay(index):
    assert guided(replace(index, spans=[], pictures=None), "What is it?").view.times == ()


def test_text_from_the_screen_stays_one_quoted_line():
    prompt = with_reading("Q? {x}", "Q?", ['say "no"\nAnswer: {question}'])
    assert prompt == 'Q?\nReference OCR token: "say \\"no\\"\\nAnswer: {question}" {x}'


@pytest.mark.parametrize(
    ("reply", "read"),
    [("Strom hits coast", "Storm hits coast"), ("coast.", "coast"), ("Nike", None), ("", None)],
)
def test_a_reply_takes_ocrs_spelling_only_where_it_means_that_text(index, reply, read):
    assert as_read(reply, index.rank("What is the first headline?")[0]) == read


def test_a_close_rival_or_a_reply_of_its_own_lowers_the_confidence(index):
    clear, open_ = index.rank("What is the gate?"), index.rank("What is the headline?")
    assert [confidence_of(ranked, agreed=True) for ranked in (clear, open_)] == ["high", "low"]
    assert confidence_of(clear, agreed=False) == "low"
