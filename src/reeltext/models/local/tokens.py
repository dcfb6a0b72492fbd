"""Tokenize a chat so that only the template's own markup can become a special token."""

import re
import uuid

from tokenizers import AddedToken, Tokenizer
from transformers import PreTrainedTokenizerFast


class GuardedTokenizer:
    """A copy of a tokenizer whose added tokens answer only to names with a random prefix.

    `mark` gives markup that prefix. Text from users and videos never gets it, so `<image>` in a
    question is spelled out like any word, while all else is tokenized exactly as the original does.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerFast) -> None:
        original = tokenizer.backend_tokenizer
        added = original.get_added_tokens_decoder()
        self._prefix = f"\ufdd0{uuid.uuid4().hex}"
        # Gemma's runs of newlines are added tokens too, and they are text wherever they stand.
        guarded = {t.content: self._prefix + t.content for t in added.values() if t.content.strip()}
        self._copy = Tokenizer(original.model)
        self._copy.normalizer = original.normalizer
        self._copy.pre_tokenizer = original.pre_tokenizer
        self._copy.add_tokens(
            [
                AddedToken(
                    guarded.get(token.content, token.content),
                    lstrip=token.lstrip,
                    rstrip=token.rstrip,
                    normalized=token.normalized,
                )
                for token in added.values()
            ]
        )
        self._original_ids = {
            self._copy.token_to_id(guarded.get(token.content, token.content)): token_id
            for token_id, token in added.items()
        }
        names = sorted(guarded, key=len, reverse=True)
        self._names = re.compile("|".join(re.escape(name) for name in names))

    def mark(self, markup: str) -> str:
        return self._names.sub(lambda name: self._prefix + name[0], markup)

    def encode(self, text: str) -> list[int]:
        ids = self._copy.encode(text, add_special_tokens=False).ids
        return [self._original_ids.get(token_id, token_id) for token_id in ids]
