"""How many tokens each provider makes of an image. Where a rule is unsure, it errs high."""

from math import ceil


def patches(_model: str, width: int, height: int) -> int:
    """One token for each 28 pixels square, as in Qwen2-VL and many open models after it."""
    return ceil(width / 28) * ceil(height / 28)


def anthropic(model: str, width: int, height: int) -> int:
    """The most tokens of an image for Claude, without the shrinking that varies by model."""
    return max(patches(model, width, height), ceil(width * height / 750))


def openai(model: str, width: int, height: int) -> int:
    """The tokens of an image for an OpenAI model.

    GPT-4o and its kin count 512-pixel tiles; later models count weighted 32-pixel patches.
    """
    scale = min(1.0, 2048 / max(width, height), 768 / min(width, height))
    tiled = 85 + 170 * ceil(round(width * scale) / 512) * ceil(round(height * scale) / 512)
    if "gpt-4o" in model:
        return tiled
    weight = 2.46 if "nano" in model else 1.72 if "mini" in model else 1.2
    if "gpt-5" in model:  # As billed, which is less than OpenAI's guide says.
        weight = 1.5 if "nano" in model else 1.2
    return max(tiled, ceil(weight * ceil(width / 32) * ceil(height / 32)))


def gemini(model: str, width: int, height: int) -> int:
    """The tokens of an image for Gemini: by tiles in Gemini 2, and at a flat rate in Gemini 3."""
    side = min(max(min(width, height) / 1.5, 256), 768)
    tiles = 0 if max(width, height) <= 384 else ceil(width / side) * ceil(height / side)
    tiled = 258 * (tiles + 1)
    return tiled if "gemini-2" in model else 1120 if "gemini-3" in model else max(tiled, 1120)


def gemini_video(_model: str, _width: int, _height: int) -> int:
    """A video's frame at high resolution, whatever its size: 280 tokens, and its time stamp."""
    return 280 + 8


def billed(model: str, tokens: int) -> int:
    """GPT-4o mini bills an image at 33⅓ times the room that it takes in the context."""
    return ceil(tokens * 33.34) if "gpt-4o-mini" in model else tokens
