"""Qwen3.5 to 3.8: Qwen3-VL's frames and positions, on a decoder that is mostly linear attention."""

from reeltext.models.local.families.qwen import StampedQwen

ADAPTERS = {"qwen3_5": StampedQwen, "qwen3_5_moe": StampedQwen}
