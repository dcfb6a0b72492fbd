"""An example as text, for a person to read."""

from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import View
from reeltext.training.instructions.example import Example


def transcript(example: Example, view: View) -> str:
    clips = zip(example.video_ids, example.clip_starts, example.clip_ends, strict=False)
    sources = " + ".join(f"{name} {start:g}-{end:g} s" for name, start, end in clips)
    words = prefix_of(view).text
    lines = [
        f"{example.id}: {'a dialogue' if example.dialogue else 'independent questions'}",
        f"Video: {sources or example.video_ids[0]}",
        f"Frames: {len(view.times)}, from {view.times[0]:g} to {view.times[-1]:g} s. {words}",
    ]
    for prompt, reply in zip(example.prompts, example.replies, strict=True):
        lines += [f"User: {prompt}", f"Assistant: {reply}"]
    return "\n".join(" ".join(line.split()) for line in lines)
