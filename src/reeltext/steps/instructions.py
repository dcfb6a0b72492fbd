"""The steps that write the instruction sets."""

from reeltext.training.instructions.sets import training_examples

__all__ = ["training_examples"]
