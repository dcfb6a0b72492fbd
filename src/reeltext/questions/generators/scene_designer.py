"""A capable model writes scene questions and their twins, in the study's language."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from reeltext.asking.request import Request
from reeltext.asking.structured import closed_object, parse_reply
from reeltext.models.protocol import Answer
from reeltext.questions.answers import shown
from reeltext.questions.context import Context
from reeltext.questions.draft import FIND_SCENE, Draft, Rejection
from reeltext.questions.generators import designer
from reeltext.questions.key_frames import frame_view
from reeltext.questions.verifiers.gates import answer_in_question, same_picture
from reeltext.questions.video_text import is_readable
from reeltext.text.blocks import Block
from reeltext.text.boxes import same_place

PROMPT = """\
This frame is from a long video. Write one question about its on-screen text, as a viewer would \
ask it who must first find this moment. Reply with one JSON object that has these keys:
"scene": one sentence on what the picture shows at this moment and no other, quoting no text;
"question": a question that points at one text by what it is written on or by its role, and \
that only reading can answer;
"when": a question that asks at what time that text first appears, without quoting it;
"answer": that text as a whole phrase, name or number, exactly as shown and not translated.
Write "scene", "question" and "when" in {language}."""
_MOST_TOKENS = 300


class SceneDesign(designer.Design):
    when: Annotated[str, Field(min_length=4, max_length=300)]
    question: Annotated[str, Field(min_length=4, max_length=300)]
    answer: Annotated[str, Field(max_length=120, pattern=r"\w")]


_SCHEMA = closed_object(**{name: {"type": "string"} for name in SceneDesign.model_fields})


class SceneDesigner(designer.Designer):
    """The designer of the second builder, whose drafts pass the verifiers of scene questions."""

    def _design(self, context: Context, times: Sequence[float]) -> Sequence[Draft | Rejection]:
        requests = [_request(context, time) for time in times]
        label = f"Designing questions for {context.screen.video.video_id}"
        outcomes = context.ask(self._model, requests, label) if requests else []
        return [_draft(context, t, each.answer) for t, each in zip(times, outcomes, strict=True)]


def _request(context: Context, time: float) -> Request:
    screen, settings = context.screen, context.settings
    texts = [block.text for block in screen.blocks_during([(time, time + 1)]) if is_readable(block)]
    prompt = PROMPT.format(language=settings.questions.language)
    return Request(
        view=frame_view(screen.file, time, settings),
        prompt=prompt + designer.ocr_help(texts, settings),
        max_tokens=_MOST_TOKENS,
        schema=_SCHEMA,
    )


def _draft(context: Context, time: float, answer: Answer) -> Draft | Rejection:
    design = parse_reply(answer.reply, SceneDesign)
    if (failure := designer.failure_of(answer)) or not design:
        return Rejection(failure or designer.INVALID)
    screen, scene = context.screen, design.scene.rstrip(".。")
    blocks = screen.blocks_during([(time, time + 1)])
    holding = [block for block in blocks if answer_in_question(block.text, [design.answer])]
    block = min(holding, key=lambda block: len(block.text), default=None)

    def could_mean(other: Block) -> bool:
        """The model's words cannot be followed, so whatever takes the block's place might."""
        assert block
        in_its_place = other.role == block.role and same_place(other.box, block.box)
        return in_its_place and not answer_in_question(other.text, [design.answer])

    wording = FIND_SCENE if context.settings.questions.in_english else "{scene}. {question}"
    return Draft(
        generator="designer",
        kind="scene",
        question=wording.format(scene=scene, question=design.question),
        answer=design.answer,
        twin=wording.format(scene=scene, question=design.when),
        time=block.time if block and block.moving else time,
        line=block,
        scene=scene,
        shown=shown(block, screen) if block else same_picture(screen, time),
        could_mean=could_mean if block else None,
        doubt=None if block else designer.UNCONFIRMED,
    )
