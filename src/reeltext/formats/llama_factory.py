"""Writes the instruction set for LLaMA-Factory: a data file a stage, and the frames."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from math import ceil, prod
from pathlib import Path
from statistics import mode

from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.files import write_text
from reeltext.formats.destination import claim_folder, remove_other_pictures, save_frames
from reeltext.formats.withholding import PERSONAL_DATA
from reeltext.models.hosted.image_tokens import patches
from reeltext.models.hosted.sizing import text_tokens
from reeltext.progress import progress, say
from reeltext.study.folder import StudyFolder
from reeltext.text.personal import holds_personal_data
from reeltext.training.instructions.example import STAGES, Example
from reeltext.training.instructions.sets import training_examples

_SETTINGS = "llama_factory.yaml"
_LAYOUT = {
    "formatting": "sharegpt",
    "tags": {
        "role_tag": "role",
        "content_tag": "content",
        "user_tag": "user",
        "assistant_tag": "assistant",
    },
}
# The first character of a media marker, a tokenizer's special token or a template's slot.
_MARKUP = re.compile(r"<(?=/?(?:video|image|audio|slice|unk|s|\w+_\w+)>|[|｜])|\{(?=\{\w+\}\})")
_JOINER = "\N{WORD JOINER}"
_DEFAULT_FPS = 2.0
_ROUNDING_SECONDS = 0.101
_MAX_VIDEO_PIXELS, _PATCH_PIXELS = 25_165_824, 32
"""Qwen3-VL's budget for all the frames of a video, which LLaMA-Factory has no key to raise."""
_MIN_FRAME_TOKENS, _MARKER_TOKENS, _TURN_TOKENS = 256, 16, 64


def export_instructions(study: StudyFolder, folder: Path) -> dict[str, int]:
    """Returns the number of records by dataset.

    Each question has a record of its own, as in evaluation. Only a dialogue keeps its turns.
    """
    examples = _without_personal_turns(training_examples(study))
    if any(view.time_prompt == "interleaved" for _, view in examples):
        raise ReeltextError(
            'LLaMA-Factory puts no text between the frames of a video. Set time_prompt to "list".'
        )
    claim_folder(folder, _SETTINGS)
    datasets: dict[str, list[dict[str, object]]] = {_name(stage): [] for stage in STAGES.values()}
    pixels = max(view.max_side for _, view in examples) ** 2
    fps = _commonest_rate([view for _, view in examples])
    as_images = [not (_stamps_hold(view, fps) and _fits_as_video(view)) for _, view in examples]
    media = ["videos", "images"] if any(as_images) else ["videos"]
    write_text(
        folder / _SETTINGS,
        "# Add these to your training file. Its defaults would shrink small text out of sight,\n"
        "# cut the questions off, and stamp frames with the wrong times.\n"
        "# Train from this folder, or write its path as dataset_dir.\n"
        f"dataset_dir: .\nvideo_max_pixels: {pixels}\n"
        f"image_max_pixels: {pixels}\nvideo_fps: {fps:.10f}\n"
        f"cutoff_len: {max(_most_tokens(*pair) for pair in examples)}\n",
    )
    pictures: set[str] = set()
    with progress("Saving the frames", len(examples)) as advance:
        for (example, view), apart in zip(examples, as_images, strict=True):
            frames = save_frames(view, folder)
            pictures.update(frames)
            own: dict[str, object] = {"images": frames} if apart else {"videos": [frames]}
            marker = "<image>" * len(frames) if apart else "<video>"
            datasets[_name(example.stage)] += (
                {"messages": messages, **{kind: own.get(kind, []) for kind in media}}
                for messages in _conversations(example, view, marker)
            )
            advance(1)
    remove_other_pictures(folder, pictures)
    for name, records in datasets.items():
        if records:
            write_text(folder / f"{name}.json", json.dumps(records, ensure_ascii=False, indent=1))
        else:
            (folder / f"{name}.json").unlink(missing_ok=True)
    counts = {name: len(records) for name, records in datasets.items() if records}
    layout = {**_LAYOUT, "columns": {column: column for column in ["messages", *media]}}
    info = {name: {"file_name": f"{name}.json", **layout} for name in counts}
    write_text(folder / "dataset_info.json", json.dumps(info, indent=1))
    texts = {text for example, _ in examples for text in (*example.prompts, *example.replies)}
    if changed := sum(as_text(text) != text for text in texts):
        say(f"{changed} texts hold what looks like <video>, which got an invisible U+2060 in it.")
    return counts


def as_text(text: str) -> str:
    """The text with its markers broken invisibly, since LLaMA-Factory cannot escape them."""
    return _MARKUP.sub(lambda mark: mark[0] + _JOINER, text)


def _without_personal_turns(examples: list[tuple[Example, View]]) -> list[tuple[Example, View]]:
    """The examples without turns that hold personal data. A dialogue with one is dropped whole."""
    kept, withheld = [], 0
    for example, view in examples:
        turns = list(zip(example.prompts, example.replies, strict=True))
        clean = [turn for turn in turns if not any(map(holds_personal_data, turn))]
        if example.dialogue and len(clean) < len(turns):
            clean = []
        withheld += len(turns) - len(clean)
        if clean:
            prompts, replies = zip(*clean, strict=True)
            kept.append((replace(example, prompts=prompts, replies=replies), view))
    if not kept:
        raise ReeltextError(f"Every training example holds {PERSONAL_DATA}. None is exported.")
    if withheld:
        say(f"Withheld {withheld} turns that hold {PERSONAL_DATA}, or share a dialogue with one.")
    return kept


def _fits_as_video(view: View) -> bool:
    """Whether Qwen3-VL would leave its frames their size. Images have a budget each."""
    width, height = view.pixels.size if view.pixels else (0, 0)
    zoom = min(1, view.max_side / max(width, height, 1))
    frame = prod(_PATCH_PIXELS * ceil(zoom * side / _PATCH_PIXELS) for side in (width, height))
    return 2 * ceil(len(view.times) / 2) * frame <= _MAX_VIDEO_PIXELS


def _commonest_rate(views: list[View]) -> float:
    """Frames a second, among the views that tell the model their times."""
    timed = (view.times for view in views if view.time_prompt != "none")
    rates = [(len(times) - 1) / times[-1] for times in timed if len(times) > 1 and times[-1]]
    return mode(rates) if rates else _DEFAULT_FPS


def _stamps_hold(view: View, fps: float) -> bool:
    """Whether Qwen's time stamps would be true. It is told that frame i lies at i / fps."""
    errors = (abs(place / fps - time) for place, time in enumerate(view.times))
    return view.time_prompt == "none" or max(errors, default=0) <= _ROUNDING_SECONDS


def _most_tokens(example: Example, view: View) -> int:
    """A high guess for any family, since an example over `cutoff_len` loses its end."""
    frame = max(patches("", view.max_side, view.max_side), _MIN_FRAME_TOKENS) + _MARKER_TOKENS
    texts = (prefix_of(view).text, *example.prompts, *example.replies)
    return len(view.times) * frame + sum(text_tokens(text) + _TURN_TOKENS for text in texts)


def _name(stage: int) -> str:
    return f"reeltext_stage{stage}"


def _conversations(example: Example, view: View, marker: str) -> Iterator[list[dict[str, str]]]:
    time_prompt = prefix_of(view).text
    turns = list(zip(example.prompts, example.replies, strict=True))
    for together in [turns] if example.dialogue else [[turn] for turn in turns]:
        messages = [
            {"role": role, "content": as_text(text)}
            for turn in together
            for role, text in zip(("user", "assistant"), turn, strict=True)
        ]
        messages[0]["content"] = f"{marker}{time_prompt}{messages[0]['content']}"
        yield messages
