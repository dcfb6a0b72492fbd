"""Frame OCR (VideoDB's benchmark): write out all the text of one frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from reeltext.asking.request import Request, View
from reeltext.metrics.answers import final_answer
from reeltext.metrics.error_rates import error_rate, tidy, word_f1
from reeltext.metrics.unicode import comparable, words_of
from reeltext.models.protocol import FrameSource
from reeltext.study.records import FrameReference, Video
from reeltext.study.settings import Settings
from reeltext.study.tables import FRAME_REFERENCES
from reeltext.tasks.rows import Scored
from reeltext.tasks.task import Case, Metric, Planned, Task


@dataclass(frozen=True, kw_only=True)
class FrameOcrCase(Case):
    reference: str
    category: str | None = None

    @property
    def references(self) -> tuple[str, ...]:
        return (self.reference,)


@dataclass(frozen=True, kw_only=True)
class FrameOcrResult:
    cer: float | None = None
    wer: float | None = None
    accuracy: float | None = None
    word_f1: float | None = None
    cer_videodb: float | None = None
    wer_videodb: float | None = None
    accuracy_videodb: float | None = None
    chance_cer: float | None = None
    chance_wer: float | None = None
    chance_accuracy: float | None = None
    chance_word_f1: float | None = None
    chance_cer_videodb: float | None = None
    chance_wer_videodb: float | None = None
    chance_accuracy_videodb: float | None = None


@dataclass(frozen=True, kw_only=True)
class FrameOcrScore(FrameOcrResult, FrameOcrCase, Scored):
    pass


class FrameOcr(Task[FrameReference, FrameOcrCase, FrameOcrResult]):
    name = "frame_ocr"
    title = "Frame OCR"
    about = "Write out all the text of one frame."
    items = FRAME_REFERENCES
    case_type = FrameOcrCase
    score_row = FrameOcrScore
    metrics = (
        Metric("accuracy", top=None, limits=(-inf, 100)),
        Metric("cer", top=None, limits=(0, inf), lower_is_better=True),
        Metric("wer", top=None, limits=(0, inf), lower_is_better=True),
        Metric("word_f1"),
        Metric("accuracy_videodb", top=None, limits=(-inf, 100)),
        Metric("cer_videodb", top=None, limits=(0, inf), lower_is_better=True),
        Metric("wer_videodb", top=None, limits=(0, inf), lower_is_better=True),
    )
    axis = "category"

    def plan(
        self, item: FrameReference, video: Video, pixels: FrameSource, settings: Settings
    ) -> list[Planned]:
        chosen = settings.frame_ocr
        view = View(video=pixels, times=(item.time,), max_side=chosen.size, slices=chosen.slices)
        blank = not item.reference.strip()
        request = Request(
            view=view, prompt=chosen.prompt, max_tokens=chosen.max_tokens, may_be_empty=blank
        )
        return [Planned(request)]

    def case(self, item: FrameReference, video: Video, reply: str | None) -> FrameOcrCase:
        text = reply and final_answer(reply, [item.reference], verbatim=True)
        return FrameOcrCase(prediction=text, reference=item.reference, category=item.category)

    def score(self, case: FrameOcrCase, strangers: Sequence[FrameOcrCase]) -> FrameOcrResult:
        """The chance level is that of an empty reply: without the frame, no guess does better."""
        chance = {f"chance_{name}": value for name, value in _rates("", case.reference).items()}
        return FrameOcrResult(**_rates(case.prediction, case.reference), **chance)


def _rates(prediction: str | None, reference: str) -> dict[str, float]:
    cer = wer = their_cer = their_wer = 1.0
    f1 = 0.0
    if prediction is not None:
        answer = final_answer(prediction, [reference], verbatim=True)
        text, truth = tidy(comparable(answer)), tidy(comparable(reference))
        words, true_words = words_of(text), words_of(truth)
        cer, wer = error_rate(text, truth), error_rate(words, true_words)
        f1 = word_f1(words, true_words)
        # VideoDB's code compares code points and splits at spaces. It gives error 1 to every
        # reply on a frame without text, even an empty one.
        if truth := tidy(reference):
            their_cer = error_rate(tidy(answer), truth)
            their_wer = error_rate(tidy(answer).split(), truth.split())
    return {
        "cer": cer,
        "wer": wer,
        "accuracy": (1 - cer) * 100,
        "word_f1": f1,
        "cer_videodb": their_cer,
        "wer_videodb": their_wer,
        "accuracy_videodb": (1 - their_cer) * 100,
    }
