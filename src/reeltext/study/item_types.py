"""The kinds of item that the builder writes, each with its review form."""

from collections.abc import Mapping
from typing import Any

from reeltext.study import records
from reeltext.study.table import Field, ItemType

_EMPTY_CLIP = "The clip is empty. Make it end after it starts."
_CLIP = Field("start", "Clip starts at", "time"), Field("end", "Clip ends at", "time")


def _question_problem(item: Mapping[str, Any]) -> str | None:
    if None not in (item["start"], item["time"]) and item["start"] > item["time"]:
        return "The text first appears after its time on screen. Correct either."
    return None


def _values_problem(item: Mapping[str, Any]) -> str | None:
    if len(item["values"]) != len(item["times"]):
        counts = f"{len(item['values'])} values and {len(item['times'])} times"
        return f"There are {counts}. Give each value one time."
    if (times := [item["start"], *item["times"], item["end"]]) != sorted(times):
        return "The times are out of order. Make them ascend, within the clip."
    return _EMPTY_CLIP if item["start"] == item["end"] else None


def _caption_problem(item: Mapping[str, Any]) -> str | None:
    if len(item["questions"]) != len(item["replies"]):
        counts = f"{len(item['questions'])} questions and {len(item['replies'])} replies"
        return f"There are {counts}. Give each question one reply."
    return _EMPTY_CLIP if item["start"] >= item["end"] else None


QUESTIONS = ItemType(
    "questions",
    records.Question,
    title="Questions",
    fields=(
        Field("question", "Question", "text"),
        Field("answers", "Answers", "texts"),
        Field("time", "On screen at", "time", required=False),
        Field("start", "First appears at", "time", required=False),
        Field("second_time", "Second moment", "time", required=False),
        Field("grounding_question", "Grounding question", "text", required=False),
    ),
    truth="answers",
    problem=_question_problem,
)
DYNAMICS_REFERENCES = ItemType(
    "dynamics_references",
    records.DynamicsReference,
    title="Dynamics",
    fields=(
        Field("question", "Question", "text"),
        Field("values", "Values", "texts"),
        Field("times", "Times", "times"),
        Field("reference", "Reference", "text"),
        *_CLIP,
    ),
    truth="values",
    problem=_values_problem,
)
FRAME_REFERENCES = ItemType(
    "frame_references",
    records.FrameReference,
    title="Transcriptions",
    fields=(
        Field("reference", "Transcription", "text", required=False, blank=""),
        Field("time", "Frame at", "time"),
        Field("category", "Category", "text", required=False),
    ),
    truth="reference",
)
CLIP_CAPTIONS = ItemType(
    "clip_captions",
    records.ClipCaption,
    title="Captions",
    fields=(
        Field("caption", "Caption", "text"),
        Field("questions", "Questions", "texts", required=False),
        Field("replies", "Replies", "texts", required=False),
        *_CLIP,
    ),
    truth="caption",
    problem=_caption_problem,
)
