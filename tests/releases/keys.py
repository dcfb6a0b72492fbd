"""Lists the keys under which answers are stored, and the names that Dagster has recorded.

A key that changes is an answer paid for twice, so no line of `keys.txt` may change or go. To add:

python -m tests.releases.keys > tests/releases/keys.txt
"""

import json
import pkgutil
from dataclasses import replace
from pathlib import Path

from reeltext.asking.fitting import fitting_rules
from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import Request, View
from reeltext.files import content_key
from reeltext.models.registry import RegisteredModel
from reeltext.models.spec import HostedSpec
from reeltext.questions.context import Context
from reeltext.questions.key_frames import choose_key_frames
from reeltext.questions.transcriptions import drafted_references
from reeltext.questions.writing import write_questions
from reeltext.study.records import DynamicsReference, FrameReference, Question
from reeltext.study.sections.building import QuestionSettings
from reeltext.study.settings import FrameOcrSettings, Settings
from reeltext.tasks.catalog import TASKS
from reeltext.workflows.definitions import definitions
from tests.support.screens import Replying, line, screen_of

_DOCUMENTED = [
    *(f"models.protocol:{name}" for name in ("Answer", "Group", "Model", "Prompt", "Usage")),
    *(f"video.render:{name}" for name in ("Recipe", "Truth", "load_truth", "render_video")),
    "steps.instructions:training_examples",
    "workflows.definitions:definitions",
]
_SCREEN = screen_of(
    line("Departures", 10, 20, size=40),
    line("Gate: K47", 10, 20, y=160),
    line("Boarding closes at sunset", 30, 40),
)


def keys():
    return sorted({*_tasks(), *_building(), *_views(), *_services(), *_dagster(), *_imports()})


def _tasks():
    common = {"id": "i", "video_id": "v", "generator": "import"}
    question = Question(
        **common, question="Which gate?", answers=("K47",), time=12, start=10, end=20,
        grounding_question="When?", dataset="egotextvqa",
    )  # fmt: skip
    change = DynamicsReference(
        **common, question="How?", reference="1, 2", values=("1", "2"), times=(0, 5), start=0, end=9
    )
    frame = FrameReference(**common, time=12, reference="Gate")
    video = replace(_SCREEN.video, duration=700.0)
    items = {"needle": question, "grounding": question, "dynamics": change, "frame_ocr": frame}
    for name, item in items.items():
        task = TASKS[name]
        for planned in task.plan(item, video, _SCREEN.file, Settings()):
            yield f"request {name} {planned.window_minutes} {planned.request.key}"
        if judging := task.judge_request(task.case(item, video, "K47")):
            yield f"judge {name} {judging.key}"


def _building():
    models = QuestionSettings(filter="m", blind_gate="m")
    settings, ask = Settings(questions=models), Replying(lambda _request: "Yes")
    times, _funnel = choose_key_frames(_SCREEN, settings, ask)
    questions, _funnel = write_questions(Context(_SCREEN, times, settings, ask))
    drafted_references(_SCREEN.video, _SCREEN.file, times, FrameOcrSettings(drafter="m"), ask)
    yield from (f"building {request.key} {request.prompt[:32]!r}" for request in ask.requests)
    yield from (f"question {q.id} {q.generator} {q.grounding_question}" for q in questions)


def _views():
    view = View(video=_SCREEN.file, times=(0.0, 2.0), duration=4.0)
    cropped = replace(view, crops=((0.0, 0.0, 64.0, 32.0),) * 2)
    for name, shown in {"whole": view, "cropped": cropped, "blind": view.without_frames()}.items():
        for mode in ("list", "interleaved", "none"):
            timed = replace(shown, time_prompt=mode)
            key = Request(view=timed, prompt="?", max_tokens=8).key
            # The key holds the mode and not its wording, so new wording needs a new mode.
            yield f"view {name} {mode} {key} {json.dumps(prefix_of(timed).text)}"


def _services():
    for provider in ("openai", "anthropic", "gemini", "openai-compatible"):
        address = {"base_url": "http://127.0.0.1:9/v1"} if provider == "openai-compatible" else {}
        spec = HostedSpec(provider=provider, model="m", **address)
        fingerprint = RegisteredModel("m", spec, Path(), Path()).fingerprint()
        yield f"service {provider} {fingerprint} {content_key(*fitting_rules(spec))}"


def _dagster():
    graph = definitions.resolve_asset_graph()
    for key in graph.get_all_asset_keys():
        partitions = graph.get(key).partitions_def
        dimensions = getattr(partitions, "partitions_defs", [partitions] if partitions else [])
        yield " ".join(["asset", key.to_user_string(), *(each.name for each in dimensions)])
    yield from (f"check {key.to_user_string()}" for key in graph.asset_check_keys)
    for kind in ("jobs", "sensors", "schedules"):
        yield from (f"{kind} {each.name}" for each in getattr(definitions, kind))
    yield from (f"op {node.name}" for node in definitions.resolve_job_def("share").nodes)
    for name, resource in definitions.resources.items():
        yield from (f"resource {name} {field}" for field in type(resource).model_fields)


def _imports():
    return (f"import {name}" for name in _DOCUMENTED if pkgutil.resolve_name(f"reeltext.{name}"))


if __name__ == "__main__":
    print(*keys(), sep="\n")
