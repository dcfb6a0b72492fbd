"""Frame OCR (VideoDB's benchmark): write out all the text of one frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, nextafter
from typing import Any

from reeltext.asking.request import Request, View
from reeltext.metrics.answers import final_answer
from reeltext.metrics.error_rates import error_rate, tidy, word_f1
from reeltext.metrics.unicode import comparable, words_of
from reeltext.models.protocol import FrameSource
from reeltext.study.records import FrameReference, Video
from reeltext.study.settings import Settings
from reeltext.study.tables import FRAME_REFERENCES
from reeltext.tasks.panel import ScorePanel, by_domain
from reeltext.tasks.rows import Scored
from reeltext.tasks.task import Case, Metric, Planned, Task

_UNDER_HALF = nextafter(0.5, 0)
_RATES = (
    Metric(
        "accuracy",
        top=None,
        usual_top=100,
        limits=(-inf, 100),
        title="accuracy, %",
        decimals=2,
        right_from=nextafter(50, inf),
        about="100 times (1 less the CER), which is negative if a reply adds much",
    ),
    Metric(
        "cer",
        top=None,
        usual_top=1,
        limits=(0, inf),
        lower_is_better=True,
        title="CER",
        right_from=_UNDER_HALF,
        about="character error rate: the edits that mend the reply, per true character",
    ),
    Metric(
        "wer",
        top=None,
        usual_top=1,
        limits=(0, inf),
        lower_is_better=True,
        title="WER",
        right_from=_UNDER_HALF,
        about="word error rate: the edits that mend the reply, per true word",
    ),
)


@dataclass(frozen=True, kw_only=True)
class FrameOcrCase(Case):
    """A reply, with the frame's true text."""

    reference: str
    category: str | None = None

    @property
    def references(self) -> tuple[str, ...]:
        return (self.reference,)


@dataclass(frozen=True, kw_only=True)
class FrameOcrResult:
    """The scores of one transcription, by our rules and by VideoDB's."""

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
    """A row of `frame_ocr_scores`."""


class FrameOcr(Task[FrameReference, FrameOcrCase, FrameOcrResult]):
    """VideoDB's frame OCR."""

    name = "frame_ocr"
    title = "Frame OCR"
    about = "Write out all the text of one frame."
    items = FRAME_REFERENCES
    case_type = FrameOcrCase
    score_row = FrameOcrScore
    metrics = (
        *_RATES,
        Metric(
            "word_f1",
            title="word F1",
            about="how many words the reply and the true text share, in any order, from 0 to 1",
        ),
        *(replace(metric, name=f"{metric.name}_videodb") for metric in _RATES),
    )
    axis = "category"
    evidence_side = 960
    left_out = "They are OCR's own readings, which test nobody until they are reviewed."
    order = 4

    def plan(
        self, item: FrameReference, video: Video, pixels: FrameSource, settings: Settings
    ) -> list[Planned]:
        chosen = settings.frame_ocr
        view = View(video=pixels, times=(item.time,), max_side=chosen.size, slices=chosen.slices)
        blank = not item.reference.strip()
        room = max(chosen.max_tokens, item.reply_tokens)
        request = Request(view=view, prompt=chosen.prompt, max_tokens=room, may_be_empty=blank)
        return [Planned(request)]

    def case(self, item: FrameReference, video: Video, reply: str | None) -> FrameOcrCase:
        text = reply and final_answer(reply, [item.reference], verbatim=True)
        return FrameOcrCase(prediction=text, reference=item.reference, category=item.category)

    def score(self, case: FrameOcrCase, strangers: Sequence[FrameOcrCase]) -> FrameOcrResult:
        """Score a transcription. Chance is an empty reply, which no blind guess beats."""
        chance = {f"chance_{name}": value for name, value in _rates("", case.reference).items()}
        return FrameOcrResult(**_rates(case.prediction, case.reference), **chance)

    def protocol(self, settings: Settings) -> dict[str, Any]:
        building = {"drafter", "frames_per_video"}
        return {self.name: settings.frame_ocr.model_dump(mode="json", exclude=building)}

    def is_miss(self, result: FrameOcrResult) -> bool | None:
        return None if result.cer is None else result.cer > _UNDER_HALF

    def panels(self) -> Sequence[ScorePanel]:
        return (
            ScorePanel(
                title="Error rates by VideoDB's rules",
                about="As in VideoDB's code, a frame without text counts as wrong "
                "whatever the reply.",
                metrics=("cer_videodb", "wer_videodb", "accuracy_videodb"),
                source="VideoDB, Table 1",
                published="videodb",
            ),
            ScorePanel(
                title="By category",
                about="The mean over each category's frames.",
                by="category",
                chart="bars",
                source="VideoDB, Figures 3 to 7",
            ),
            by_domain(),
        )


TASK = FrameOcr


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
