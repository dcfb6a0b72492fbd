"""MiniCPM-V 2.6's network at a chosen shape, with random weights made on the device."""

from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from reeltext.models.local.families.minicpmv import PLACEHOLDER, MiniCpmV
from reeltext.models.local.families.minicpmv_network import MiniCpmVConfig, MiniCpmVNetwork
from reeltext.models.local.hardware import Hardware
from reeltext.models.local.loaded import Loaded

_PUBLISHED: dict[str, Any] = {
    "vocab_size": 151_666,
    "hidden_size": 3584,
    "intermediate_size": 18_944,
    "num_hidden_layers": 28,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
    "max_position_embeddings": 32_768,
    "rope_theta": 1e6,
    "tie_word_embeddings": False,
    "drop_vision_last_layer": False,
    "vision_config": {
        "hidden_size": 1152,
        "intermediate_size": 4304,
        "num_hidden_layers": 27,
        "num_attention_heads": 16,
        "image_size": 980,
        "patch_size": 14,
    },
}
_TINY = _PUBLISHED | {
    "vocab_size": 1024,
    "hidden_size": 256,
    "intermediate_size": 256,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 256,
    "query_num": 4,
    "slice_config": {"scale_resolution": 56},
    "vision_config": _PUBLISHED["vision_config"]
    | {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1},
}
SHAPES = {"minicpm-v-2.6": _PUBLISHED, "tiny": _TINY}

_STOPS = ["<|im_end|>", "<|endoftext|>"]
_MARKS = ["<|im_start|>", PLACEHOLDER, "<image>", "</image>", "<slice>", "</slice>"]
_CHAT = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant{{ '\\n' }}"
)


class RandomMiniCpmV(MiniCpmV):
    """Reads no files. Each byte of text is a token."""

    def __init__(self, shape: str) -> None:
        super().__init__(Path(shape))
        self.config = MiniCpmVConfig.from_published(SHAPES[shape])

    @cached_property
    def tokenizer(self) -> Any:
        alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
        backend = Tokenizer(models.BPE({byte: i for i, byte in enumerate(alphabet)}, []))
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        backend.decoder = decoders.ByteLevel()
        backend.add_special_tokens(_STOPS + _MARKS)
        return PreTrainedTokenizerFast(
            tokenizer_object=backend, eos_token=_STOPS[0], chat_template=_CHAT
        )


def random_model(shape: str, hardware: Hardware) -> Loaded:
    """It never stops by itself, so every reply runs to its limit."""
    family = RandomMiniCpmV(shape)
    placeholder = family.tokenizer.convert_tokens_to_ids(PLACEHOLDER)
    network = MiniCpmVNetwork.unfilled(family.config, placeholder)
    device, dtype = hardware.device, hardware.dtype
    torch.manual_seed(0)
    tensors = {
        name: _randomize(name, blank.new_empty(blank.shape, device=device, dtype=dtype))
        for name, blank in network.state_dict().items()
    }
    tensors["llm.lm_head.weight"][family.stop_ids(network)] = 0
    return Loaded(family, network.fill(tensors).to(device).eval(), hardware)


def _randomize(name: str, tensor: torch.Tensor) -> torch.Tensor:
    """Scaled so that activations have about unit size at any width."""
    if tensor.ndim > 1:
        return tensor.normal_(std=1 if "embed_tokens" in name else tensor[0].numel() ** -0.5)
    # Equal biases on queries and keys make near tokens count for more, as in a trained model.
    # Otherwise thousands of frame tokens would drown the question, and any logits would match.
    return tensor.fill_(name.endswith(("weight", "q_proj.bias", "k_proj.bias")))
