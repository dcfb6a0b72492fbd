from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import LlamaTokenizer

from reeltext.models.local.families import family_of
from reeltext.models.local.frames import NO_VIEW, turn_of
from reeltext.models.local.layout import TEXT, ChatTokenizer
from reeltext.models.local.tokens import GuardedTokenizer
from reeltext.models.local.weights import locate
from tests.support.asking_locally import group
from tests.support.still_frames import blotches

VIDEO = blotches(2)
WORDS = st.lists(st.sampled_from([" ", "\n", "W", "h", "at", "the", "<"]), max_size=6).map("".join)


@pytest.fixture(scope="module")
def chat_tokenizer(tiny):
    return ChatTokenizer(family_of(tiny("smolvlm")))


@given(WORDS, WORDS, WORDS)
def test_the_prefix_does_not_depend_on_the_prompts_and_no_text_is_lost(
    chat_tokenizer, lead, one, other
):
    both, alone = (
        chat_tokenizer.lay_out(group(VIDEO, [0, lead], q)) for q in ([one, other], [other])
    )
    assert (both.ids, both.endings[1]) == (alone.ids, alone.endings[0])
    text = chat_tokenizer.family.tokenizer.decode(
        both.ids + both.endings[0], skip_special_tokens=True
    )
    assert text == f"User: {turn_of([lead, one], NO_VIEW)[0]}\nAssistant:"


def test_a_frames_tiles_and_markers_share_its_number(chat_tokenizer):
    layout = chat_tokenizer.lay_out(group(VIDEO, [0, "and", 1, "then "], slices=6))
    assert [number for number, _ in groupby(layout.frames)] == [TEXT, 0, TEXT, 1, TEXT]


def test_neighbouring_texts_do_not_run_together():
    assert turn_of(["One.", "Two.\n", "Three"], NO_VIEW) == ["One.\nTwo.\nThree"]


def test_a_sentencepiece_tokenizer_keeps_its_spacing_around_markup():
    pieces = ["<unk>", "<s>", "</s>", "▁", "a", "b", "▁a", *"<>/s"]
    tokenizer = LlamaTokenizer(
        vocab={piece: i for i, piece in enumerate(pieces)}, merges=[("▁", "a")]
    )
    guarded, text = GuardedTokenizer(tokenizer), "a b</s>a </s> a"
    assert guarded.encode(guarded.mark(text)) == tokenizer.encode(text, add_special_tokens=False)
    assert tokenizer.eos_token_id not in guarded.encode(text)


@pytest.mark.parametrize("slices", [1, 4])
def test_the_real_smolvlm_gets_the_tokens_of_its_own_chat_template(slices):
    family = family_of(locate("HuggingFaceTB/SmolVLM2-256M-Video-Instruct", None))
    video, lead, question = blotches(2, (768, 432)), "At 0s and 30s.\n", "Which gate?"
    asked = group(video, [0, 1, lead], [question], max_side=768, slices=slices)
    layout = ChatTokenizer(family).lay_out(asked)
    content = [{"type": "image"}, {"type": "image"}, {"type": "text", "text": lead + question}]
    chat = [{"role": "user", "content": content}]
    own = family.processor(
        text=family.processor.apply_chat_template(chat, add_generation_prompt=True),
        images=video.pictures,
        do_image_splitting=slices > 1,
        size={"longest_edge": 1024},
    )
    assert layout.ids + layout.endings[0] == list(own["input_ids"][0])
