"""What a command would import. Loaded once, before forking, so that faults land in the work."""

import gc

import openai.resources.chat  # noqa: F401
from transformers import (  # noqa: F401
    AutoModelForImageTextToText,
    AutoProcessor,
    LlamaModel,
    SmolVLMForConditionalGeneration,
    SmolVLMProcessor,
)

import reeltext.cli.output
import reeltext.models.local.checkpoint
import reeltext.training.run
import reeltext.video.decode
import reeltext.web.report.training
import reeltext.workflows.together  # noqa: F401
import tests.soak.command  # noqa: F401

gc.freeze()  # Each load of a model collects garbage, which would walk all of this every time.
