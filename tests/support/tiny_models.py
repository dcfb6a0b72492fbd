"""Tiny random models of the real architectures, with real processors around a toy tokenizer.

`tiny_smolvlm(folder)` saves one and returns the folder, for `LocalModel` or a model's file.
Replies are gibberish that depends on the frames, their order and the question.
"""

import json
import string
import zlib

import numpy as np
import torch
import transformers as hf
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

TEXT = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 2048,
}
VISION = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
}
GEMMA4_VISION = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "position_embedding_size": 256,
}
HYBRID = {
    "num_hidden_layers": 3,
    "layer_types": ["linear_attention", "full_attention", "linear_attention"],
    "head_dim": 32,
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
}
CHAT_ML = ["<|im_end|>", "<|im_start|>", "<|endoftext|>"]


def template(opening, image, closing):
    item = "{% if part.type == 'text' %}{{ part.text }}{% else %}" + image + "{% endif %}"
    asked = opening + "{% for part in message.content %}" + item + "{% endfor %}" + closing
    return in_turns(asked, " {{ message.content[0].text }}")


def in_turns(asked, replied):
    return (
        "{% for message in messages %}{% if message.role == 'system' %}"
        "system\n{{ message.content[0].text }}{{ eos_token + '\\n' }}"
        "{% elif message.role == 'user' %}" + asked + "{% else %}"
        + replied + "{{ eos_token + '\\n' }}{% endif %}{% endfor %}"
    )  # fmt: skip


def toy_tokenizer(specials, start=None, **named):
    """Letters, and merges that cross the end of a prefix. The first special token ends a reply."""
    merges = [("Ċ", "Ċ"), ("Ġ", "W"), ("ĠW", "h"), ("a", "t"), ("t", "h"), ("th", "e")]
    pieces = [*string.printable[:94], "Ġ", "Ċ", *("".join(merge) for merge in merges)]
    backend = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, merges))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(specials)
    if start:
        backend.post_processor = processors.TemplateProcessing(
            f"{start} $A", special_tokens=[(start, backend.token_to_id(start))]
        )
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        eos_token=specials[0],
        pad_token=specials[0],
        bos_token=start,
        extra_special_tokens=named or None,
    )


def text_config(tokenizer, **more):
    ends = {"eos_token_id": tokenizer.eos_token_id, "bos_token_id": None, "pad_token_id": None}
    return TEXT | ends | {"vocab_size": len(tokenizer)} | more


def random_tensors(shapes, tokenizer, seed=0):
    """Seeded by name, and large enough that attention is sharp and positions matter."""
    tensors = {}
    for name, shape in shapes.items():
        noise = np.random.RandomState(zlib.crc32(name.encode()) + seed).standard_normal(shape)
        if len(shape) == 1:
            noise = noise / 10 + name.endswith("weight")
        elif "embed_tokens" not in name:
            noise *= 1.5 / np.sqrt(np.prod(shape[1:]))
        if "q_norm" in name:  # Qwen3 would undo the scale of its queries.
            noise *= 2
        if "A_log" in name:  # Linear attention would forget the frames within a few tokens.
            noise -= 4
        if "layer_scalar" in name:
            noise += 1
        if "lm_head" in name:
            noise[tokenizer.eos_token_id] *= 1.5
            noise[tokenizer.eos_token_id + 1 :] = 0
        tensors[name] = torch.from_numpy(noise).float()
    return tensors


def save(folder, config, processor, seed=0):
    config.tie_word_embeddings = False
    network = hf.AutoModelForImageTextToText.from_config(config)
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    network.load_state_dict(random_tensors(shapes, processor.tokenizer, seed))
    network.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def _idefics_like(name, folder, seed, context, **processors):
    tiles = [f"<row_{row}_col_{column}>" for row in range(1, 7) for column in range(1, 7)]
    marks = ["<|im_start|>", "<image>", "<fake_token_around_image>", "<global-img>", *tiles]
    tokenizer = toy_tokenizer(["<end_of_utterance>", *marks])
    config = getattr(hf, f"{name}Config")(
        text_config=text_config(tokenizer, model_type="llama", max_position_embeddings=context),
        vision_config=VISION,
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=tokenizer.pad_token_id,
        scale_factor=2,
    )
    processor = getattr(hf, f"{name}Processor")(
        image_processor=getattr(hf, f"{name}ImageProcessor")(
            size={"longest_edge": 96}, max_image_size={"longest_edge": 32}
        ),
        tokenizer=tokenizer,
        image_seq_len=4,
        chat_template=template("<|im_start|>User: ", "<image>", "<end_of_utterance>\nAssistant:"),
        **processors,
    )
    return save(folder, config, processor, seed)


def tiny_smolvlm(folder, seed=0, context=2048):
    """A whole frame is 7 tokens, and text about one a letter."""
    videos = hf.SmolVLMVideoProcessor()
    return _idefics_like("SmolVLM", folder, seed, context, video_processor=videos)


def tiny_unadapted(folder):
    """Idefics3, which has no adapter."""
    return _idefics_like("Idefics3", folder, 0, 2048)


def _qwen(name, folder, vision, videos, processing=None, chat=None, **text):
    names = ["vision_start", "vision_end", "image_pad", "video_pad"]
    tokenizer = toy_tokenizer([*CHAT_ML, *(f"<|{name}|>" for name in names)])
    ids = {
        f"{name.removesuffix('_pad')}_token_id": tokenizer.convert_tokens_to_ids(f"<|{name}|>")
        for name in names
    }
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    config = getattr(hf, f"{name}Config")(
        text_config=text_config(tokenizer, rope_parameters=rope, **text),
        vision_config={"depth": 2, "num_heads": 2, "patch_size": 8} | vision,
        **ids,
    )
    processor = getattr(hf, f"{processing or name}Processor")(
        image_processor=hf.Qwen2VLImageProcessor(
            patch_size=8, size={"shortest_edge": 256, "longest_edge": 4096}
        ),
        video_processor=videos(patch_size=8),
        tokenizer=tokenizer,
        chat_template=(chat or template)(
            "<|im_start|>user\n",
            "<|vision_start|><|{{ part.type }}_pad|><|vision_end|>",
            "<|im_end|>\n<|im_start|>assistant\n",
        ),
    )
    return save(folder, config, processor)


def tiny_qwen2_vl(folder):
    vision = {"embed_dim": 16, "hidden_size": 32}
    return _qwen("Qwen2VL", folder, vision, hf.Qwen2VLVideoProcessor)


def tiny_qwen2_5_vl(folder):
    vision = {"hidden_size": 16, "intermediate_size": 32, "out_hidden_size": 32}
    vision |= {"window_size": 32, "fullatt_block_indexes": [1]}
    return _qwen("Qwen2_5_VL", folder, vision, hf.Qwen2VLVideoProcessor)


def tiny_qwen3_vl(folder):
    vision = {"hidden_size": 16, "intermediate_size": 32, "out_hidden_size": 32}
    vision |= {"num_position_embeddings": 16, "deepstack_visual_indexes": [0, 1]}
    return _qwen("Qwen3VL", folder, vision, hf.Qwen3VLVideoProcessor, head_dim=8)


def trimming_turns(opening, image, closing):
    """Like `template`, but it strips the white space around a whole turn, as Qwen3.5's does."""
    return template(opening + "{% filter trim %}", image, "{% endfilter %}" + closing)


def tiny_qwen3_5(folder, name="Qwen3_5", **more):
    vision = {"hidden_size": 16, "intermediate_size": 32, "out_hidden_size": 32}
    vision |= {"num_position_embeddings": 16}
    videos = hf.Qwen3VLVideoProcessor
    return _qwen(name, folder, vision, videos, "Qwen3VL", trimming_turns, **HYBRID, **more)


def tiny_qwen3_5_moe(folder):
    experts = {"num_experts": 3, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
    return tiny_qwen3_5(folder, "Qwen3_5Moe", shared_expert_intermediate_size=16, **experts)


def tiny_minicpmv4_6(folder):
    named = {"image": "<|image_pad|>", "video": "<|video_pad|>"}
    for name in ("image", "slice", "image_id"):
        named |= {f"{name}_start": f"<{name}>", f"{name}_end": f"</{name}>"}
    named = {f"{name}_token": token for name, token in named.items()}
    tokenizer = toy_tokenizer([*CHAT_ML, *named.values()], **named)
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    config = hf.MiniCPMV4_6Config(
        text_config=text_config(
            tokenizer, model_type="qwen3_5_text", rope_parameters=rope, **HYBRID
        ),
        vision_config=VISION | {"patch_size": 4},
        insert_layer_id=0,
        image_token_id=tokenizer.image_token_id,
        video_token_id=tokenizer.video_token_id,
    )
    sizes = {"scale_resolution": 32, "patch_size": 4}
    processor = hf.MiniCPMV4_6Processor(
        image_processor=hf.MiniCPMV4_6ImageProcessor(**sizes),
        video_processor=hf.MiniCPMV4_6VideoProcessor(**sizes),
        tokenizer=tokenizer,
        chat_template=trimming_turns(
            "<|im_start|>user\n",
            "<|{{ part.type }}_pad|>{{ '\\n' }}",
            "<|im_end|>\n<|im_start|>assistant\n",
        ),
    )
    return save(folder, config, processor)


def _gemma4(name, folder, vision, **text):
    """Its window is shorter than a frame."""
    named = {"boi": "<|image>", "eoi": "<image|>", "image": "<|image|>", "audio": "<|audio|>"}
    named |= {"boa": "<|audio>", "eoa": "<audio|>"}
    named = {f"{name}_token": token for name, token in named.items()}
    marks = ["<turn|>", "<bos>", "<|turn>", "<|video|>", *named.values()]
    tokenizer = toy_tokenizer(marks, "<bos>", **named)
    text = {
        "sliding_window": 40,
        "layer_types": ["sliding_attention", "full_attention"],
        "head_dim": 8,
        "global_head_dim": 16,
        "final_logit_softcapping": 5.0,
        "max_position_embeddings": 8192,
        "pad_token_id": 0,
    } | text
    kinds = ("image", "video", "audio")
    config = getattr(hf, f"{name}Config")(
        text_config=text_config(tokenizer, **text),
        vision_config=vision | {"patch_size": 4},
        **{f"{kind}_token_id": tokenizer.convert_tokens_to_ids(f"<|{kind}|>") for kind in kinds},
    )
    turn = template("<|turn>user{{ '\\n' }}", "<|{{ part.type }}|>", "<turn|>\n<|turn>model\n")
    turn = turn.replace("eos_token", "'<turn|>'")
    processor = getattr(hf, f"{name}Processor")(
        feature_extractor=getattr(hf, f"{name}AudioFeatureExtractor")(),
        image_processor=getattr(hf, f"{name}ImageProcessor")(patch_size=4),
        video_processor=getattr(hf, f"{name}VideoProcessor")(patch_size=4),
        tokenizer=tokenizer,
        chat_template="{{ bos_token }}" + turn.replace("part.text", "part.text | trim"),
    )
    return save(folder, config, processor)


def tiny_gemma4(folder):
    """Like E2B: it embeds tokens for each layer, and its later layers reuse earlier keys."""
    layers = {"num_hidden_layers": 4, "layer_types": ["sliding_attention", "full_attention"] * 2}
    by_layer = {"hidden_size_per_layer_input": 4, "vocab_size_per_layer_input": 128}
    return _gemma4("Gemma4", folder, GEMMA4_VISION, num_kv_shared_layers=2, **layers, **by_layer)


def tiny_gemma4_large(folder):
    """Like 31B: frames attend both ways, and in full attention the keys are the values."""
    full = {"attention_k_eq_v": True, "num_global_key_value_heads": 1}
    more = {"use_bidirectional_attention": "vision", "hidden_size_per_layer_input": 0}
    return _gemma4("Gemma4", folder, GEMMA4_VISION, **full, **more)


def tiny_gemma4_unified(folder):
    vision = {"mm_embed_dim": 16, "output_proj_dims": 16, "mm_posemb_size": 64}
    return _gemma4("Gemma4Unified", folder, vision)


def _llava(name, folder, tokenizer, towers, images, sizes, chat, **processing):
    grids = [[32 * rows, 32 * columns] for rows in (1, 2, 3) for columns in (1, 2, 3)]
    config = getattr(hf, f"{name}Config")(
        text_config=text_config(tokenizer, model_type=towers[1]),
        vision_config=VISION | {"model_type": towers[0]},
        image_token_index=tokenizer.convert_tokens_to_ids("<image>"),
        video_token_index=tokenizer.convert_tokens_to_ids("<video>"),
        image_grid_pinpoints=grids,
    )
    processor = getattr(hf, f"{name}Processor")(
        image_processor=images(image_grid_pinpoints=grids, **sizes),
        video_processor=getattr(hf, f"{name}VideoProcessor")(**sizes),
        tokenizer=tokenizer,
        vision_feature_select_strategy=config.vision_feature_select_strategy,
        chat_template=template(chat[0], "<{{ part.type }}>{{ '\\n' }}", chat[1]),
        **processing,
    )
    return save(folder, config, processor)


def tiny_llava_next_video(folder):
    return _llava(
        "LlavaNextVideo",
        folder,
        toy_tokenizer(["</s>", "<s>", "<image>", "<video>"], start="<s>"),
        ("clip_vision_model", "llama"),
        hf.LlavaNextImageProcessor,
        {"size": {"shortest_edge": 32}, "crop_size": {"height": 32, "width": 32}},
        ("USER: ", " ASSISTANT:"),
        patch_size=8,
        num_additional_image_tokens=1,
    )


def tiny_llava_onevision(folder):
    return _llava(
        "LlavaOnevision",
        folder,
        toy_tokenizer([*CHAT_ML, "<image>", "<video>"]),
        ("siglip_vision_model", "qwen2"),
        hf.LlavaOnevisionImageProcessor,
        {"size": {"height": 32, "width": 32}},
        ("<|im_start|>user ", "<|im_end|><|im_start|>assistant\n"),
        num_image_tokens=16,
    )


def tiny_internvl(folder, context=2048):
    """With dynamic RoPE, as InternVL 3 is published."""
    named = {"start_image": "<img>", "end_image": "</img>", "context_image": "<IMG_CONTEXT>"}
    named = {f"{name}_token": token for name, token in (named | {"video": "<video>"}).items()}
    tokenizer = toy_tokenizer([*CHAT_ML, *named.values()], **named)
    rope = {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 100.0}
    config = hf.InternVLConfig(
        text_config=text_config(
            tokenizer, model_type="qwen2", rope_parameters=rope, max_position_embeddings=context
        ),
        vision_config=VISION,
        image_token_id=tokenizer.context_image_token_id,
        image_seq_length=4,
    )
    processor = hf.InternVLProcessor(
        image_processor=hf.GotOcr2ImageProcessor(size={"height": 32, "width": 32}),
        video_processor=hf.InternVLVideoProcessor(),
        tokenizer=tokenizer,
        image_seq_length=4,
        chat_template=template(
            "<|im_start|>user\n",
            "{{ '<video>' if part.type == 'video' else '<IMG_CONTEXT>' }}{{ '\n' }}",
            "<|im_end|>\n<|im_start|>assistant\n",
        ),
    )
    return save(folder, config, processor)


def tiny_gemma3(folder):
    """Its window is shorter than a prefix, and its template trims each text."""
    named = {"boi_token": "<start_of_image>", "eoi_token": "<end_of_image>"}
    named["image_token"] = "<image_soft_token>"
    marks = ["<end_of_turn>", "<bos>", "<start_of_turn>", *named.values()]
    tokenizer = toy_tokenizer(marks, "<bos>", **named)
    layers = {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
    config = hf.Gemma3Config(
        text_config=text_config(tokenizer, head_dim=8, query_pre_attn_scalar=16, **layers),
        vision_config=VISION | {"vision_use_head": False},
        mm_tokens_per_image=16,
        **{f"{name}_index": tokenizer.convert_tokens_to_ids(t) for name, t in named.items()},
    )
    turn = template(
        "<start_of_turn>user{{ '\n' }}", "<start_of_image>", "<end_of_turn>\n<start_of_turn>model\n"
    )
    processor = hf.Gemma3Processor(
        image_processor=hf.Gemma3ImageProcessor(size={"height": 32, "width": 32}),
        tokenizer=tokenizer,
        image_seq_length=16,
        chat_template="{{ bos_token }}" + turn.replace("part.text", "part.text | trim"),
    )
    return save(folder, config, processor)


def tiny_llava(folder):
    """LLaVA 1.5, whose only adapter is the example in the docs."""
    tokenizer = toy_tokenizer(["</s>", "<s>", "<image>"], start="<s>")
    config = hf.LlavaConfig(
        text_config=text_config(tokenizer, model_type="llama"),
        vision_config=VISION | {"model_type": "clip_vision_model"},
        image_token_index=tokenizer.convert_tokens_to_ids("<image>"),
    )
    processor = hf.LlavaProcessor(
        image_processor=hf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32),
        tokenizer=tokenizer,
        patch_size=8,
        vision_feature_select_strategy=config.vision_feature_select_strategy,
        num_additional_image_tokens=1,
        chat_template=template("USER: ", "<image>{{ '\\n' }}", " ASSISTANT:"),
    )
    return save(folder, config, processor)


def tiny_minicpmv(folder):
    """Written as the makers publish theirs, naming remote code that is not there."""
    from reeltext.models.local.families.minicpmv_network import MiniCpmVConfig, MiniCpmVNetwork

    tokenizer = toy_tokenizer([*CHAT_ML, "<unk>", "<image>", "</image>", "<slice>", "</slice>"])
    tokenizer.chat_template = in_turns(
        "<|im_start|>user\n{{ message.content }}<|im_end|>\n<|im_start|>assistant{{ '\\n' }}",
        "{{ message.content }}",
    )
    tokenizer.save_pretrained(folder)
    config = text_config(tokenizer, hidden_size=256, rope_theta=1e6, tie_word_embeddings=False) | {
        "model_type": "minicpmv",
        "version": 2.6,
        "auto_map": {"AutoConfig": "configuration_minicpm.MiniCPMVConfig"},
        "query_num": 4,
        "drop_vision_last_layer": False,
        "slice_config": {"max_slice_nums": 9, "patch_size": 8, "scale_resolution": 48},
        "vision_config": VISION | {"model_type": "siglip", "image_size": 560},
    }
    (folder / "config.json").write_text(json.dumps(config))
    network = MiniCpmVNetwork(MiniCpmVConfig.from_published(config), placeholder=0)
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    save_file(random_tensors(shapes, tokenizer), folder / "model.safetensors")
    return folder
