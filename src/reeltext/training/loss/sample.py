"""Chats over one prefix, as one row of tokens with the replies marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from reeltext.models.local.layout import ChatTokenizer, Layout
from reeltext.models.protocol import Group, Prefix, Prompt

Chat: TypeAlias = tuple[tuple[str, str], ...]
"""What the user says and what the assistant replies, turn by turn."""


@dataclass(frozen=True)
class TrainingSample:
    """A prefix and some chats. Each chat sees the prefix, and no other chat."""

    prefix: Prefix
    chats: tuple[Chat, ...]


def sample_of(
    prefix: Prefix, prompts: Sequence[str], replies: Sequence[str], *, dialogue: bool = False
) -> TrainingSample:
    """One chat of all the turns if they are a `dialogue`, and otherwise a chat for each."""
    turns = tuple(zip(prompts, replies, strict=True))
    return TrainingSample(prefix, (turns,) if dialogue else tuple((turn,) for turn in turns))


@dataclass(frozen=True)
class TokenizedSample:
    """A training sample as tokens, each marked with whether it carries loss."""

    prefix: Prefix
    layout: Layout
    chats: list[list[tuple[int, bool]]]
    """For each chat, the tokens after the prefix, and whether the assistant writes each."""

    @property
    def labels(self) -> int:
        return sum(written for chat in self.chats for _, written in chat)

    @property
    def length(self) -> int:
        """The context that it needs. Chats do not add up, since each starts at the prefix's end."""
        return len(self.layout.ids) + max(map(len, self.chats))


def tokenize(chat_tokenizer: ChatTokenizer, sample: TrainingSample) -> TokenizedSample:
    """The sample as tokens. Up to its first reply, a chat has the very tokens of evaluation."""
    openings = tuple(Prompt("", chat[0][0], 0) for chat in sample.chats)
    layout = chat_tokenizer.lay_out(Group(sample.prefix, openings))
    chats = []
    for opening, chat in zip(layout.endings, sample.chats, strict=True):
        tokens = []
        for turn, (prompt, reply) in enumerate(chat):
            asked = chat_tokenizer.later_prompt(prompt) if turn else opening
            tokens += [(token, False) for token in asked]
            tokens += [(token, True) for token in chat_tokenizer.reply(reply)]
        chats.append(tokens)
    return TokenizedSample(sample.prefix, layout, chats)
