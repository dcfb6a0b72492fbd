"""The requests of offline models that wait for a reply, with their pictures.

They lie in `cache/waiting/`, since the step that asked puts them there again whenever it runs.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from reeltext.asking.fitting import Batch
from reeltext.asking.store import AnswerStore, log_name
from reeltext.files import append_record, content_key, read_records, replacing
from reeltext.models.frame_cache import jpegs_at
from reeltext.models.protocol import Frame, Prefix
from reeltext.models.registry import RegisteredModel
from reeltext.study.folder import StudyFolder


@dataclass(frozen=True)
class Receipt:
    """All that is needed to store the reply to one request."""

    fingerprint: str
    """The model's, which names its folder of answers."""
    log: str
    key: str
    times: tuple[float, ...]
    fit: str
    wants_json: bool

    @property
    def id(self) -> str:
        """The request's id in an export.

        It starts with a letter, so spreadsheets keep it as text.
        """
        return "r-" + content_key(self.fingerprint, self.key)[:16]


@dataclass(frozen=True, kw_only=True)
class WaitingRequest:
    """One request, as whoever answers it needs it."""

    receipt: Receipt
    model: str
    purpose: str
    """What it is asked for, such as `talks, needle`."""
    system_prompt: str | None
    pictures: tuple[str, ...]
    """File names within `WaitingRequests.pictures`, in the order in which they are shown."""
    captions: tuple[str, ...]
    """The text that stands before each picture."""
    prompt: str
    """The text after the last picture."""
    schema: Mapping[str, Any] | None
    max_tokens: int


_REQUESTS = TypeAdapter(list[WaitingRequest])


class WaitingRequests:
    """A study's waiting requests, in one list for each step and partition that asks."""

    def __init__(self, study: StudyFolder) -> None:
        self._study = study
        self._folder = study.cache / "waiting"
        self.pictures = self._folder / "pictures"

    def withdraw(self, asker: str) -> None:
        """Forget what a step asked, as it is about to ask for what it needs now."""
        (self._folder / f"{asker}.jsonl").unlink(missing_ok=True)

    def add(
        self,
        asker: str,
        entry: RegisteredModel,
        batch: Batch,
        keys: Mapping[str, str],
        purpose: str,
    ) -> None:
        """Put a batch's requests aside for export, with their pictures.

        `keys` has the key under which each prompt's reply is to be stored.
        """
        prefix, view, fingerprint = batch.group.prefix, batch.view, entry.fingerprint()
        pictures = self._saved_pictures(prefix)
        *captions, lead_in = _texts_around_frames(prefix)
        requests = [
            WaitingRequest(
                receipt=Receipt(
                    fingerprint,
                    log_name(view),
                    keys[prompt.key],
                    view.times,
                    batch.fit,
                    wants_json=prompt.schema is not None,
                ),
                model=entry.name,
                purpose=purpose,
                system_prompt=entry.spec.system_prompt,
                pictures=pictures,
                captions=tuple(captions),
                prompt=lead_in + prompt.text,
                schema=prompt.schema,
                max_tokens=prompt.max_tokens,
            )
            for prompt in batch.prompts
        ]
        append_record(self._folder / f"{asker}.jsonl", _REQUESTS.dump_python(requests, mode="json"))

    def unanswered(self, asker: str = "*") -> list[WaitingRequest]:
        """Each request that has no reply yet, once, unless its model has left the study.

        `asker` narrows this to what one step asked.
        """
        store_of = cache(lambda fingerprint: AnswerStore(self._study.paid / fingerprint))
        is_known = cache(lambda model: any(self._study.registry.valid([model])))
        by_id = {
            request.receipt.id: request
            for request in self._listed(asker)
            if is_known(request.model)
            and not store_of(request.receipt.fingerprint).has(
                request.receipt.log, request.receipt.key
            )
        }
        return list(by_id.values())

    def counts(self, asker: str = "*") -> dict[str, int]:
        """The number of unanswered requests of each model."""
        return dict(Counter(request.model for request in self.unanswered(asker)))

    def notice(self, asker: str = "*") -> str | None:
        """What is waiting and what to do next, or None if nothing is."""
        if not (counts := self.counts(asker)):
            return None
        listed = ", ".join(f"{count} for {model}" for model, count in counts.items())
        return (
            f"Requests are waiting for replies: {listed}. Run `reeltext export requests DIR`, "
            "have them answered, run `reeltext import replies DIR`, and then repeat the command "
            "that asked them. Where `reeltext ui` is running, it goes on by itself."
        )

    def _listed(self, asker: str) -> Iterator[WaitingRequest]:
        for file in sorted(self._folder.glob(f"{asker}.jsonl")):
            for record in read_records(file):
                yield from _REQUESTS.validate_python(record)

    def _saved_pictures(self, prefix: Prefix) -> tuple[str, ...]:
        """The names of a prefix's frames. Requests that share a frame share its file."""
        if not (video := prefix.video):
            return ()
        names = {t: f"{content_key(video.key, prefix.max_side, t)[:20]}.jpg" for t in prefix.times}
        if missing := sorted(t for t, name in names.items() if not (self.pictures / name).exists()):
            for time, jpeg in zip(missing, jpegs_at(video, missing, prefix.max_side), strict=True):
                with replacing(self.pictures / names[time]) as scratch:
                    scratch.write_bytes(jpeg)
        return tuple(names[time] for time in prefix.times)


def _texts_around_frames(prefix: Prefix) -> list[str]:
    """The text before each frame, and then that after the last."""
    texts = [""]
    for part in prefix.parts:
        if isinstance(part, Frame):
            texts.append("")
        else:
            texts[-1] += part
    return texts
