"""A scripted model, for logic and faults."""

from reeltext.files import write_text
from reeltext.models.protocol import Answer, Usage
from reeltext.models.registry import RegisteredModel

_FILE = 'provider = "openai-compatible"\nmodel = "{name}"\nbase_url = "http://127.0.0.1:9/v1"\n'


class Scripted:
    """`script(prompt text, frame times)` gives a reply or an Answer."""

    def __init__(self, script=lambda text, _times: text, most_frames=1000, usd=0.0, worst_usd=0.0):
        self.script, self.most_frames = script, most_frames
        self.usd, self.worst_usd = usd, worst_usd
        self.groups, self.asked = [], []

    def fits(self, group):
        longest = max(len(prompt.text) for prompt in group.prompts)
        return len(group.prefix.times) <= self.most_frames and longest < 2000

    def estimate(self, group):
        return [Usage(10, prompt.max_tokens, self.worst_usd) for prompt in group.prompts]

    def answer(self, groups):
        for group in groups:
            self.groups.append(group)
            for prompt in group.prompts:
                reply = self.script(prompt.text, group.prefix.times)
                self.asked.append(prompt.text)
                if not isinstance(reply, Answer):
                    reply = Answer("ok", reply, usage=Usage(10, 1, self.usd))
                yield {prompt.key: reply}


class Cast(dict):
    """The scripted models of one test, by name."""

    def __init__(self, monkeypatch):
        real = RegisteredModel.open
        monkeypatch.setattr(
            RegisteredModel, "open", lambda entry: self.get(entry.name) or real(entry)
        )

    def add(self, study, name, model=None, more="", references="false"):
        """With `references` None, the file leaves its floor and ceiling to the default."""
        self[name] = model = model or Scripted()
        prices = "[prices]\ninput = 1\noutput = 1\n" if model.usd else ""
        more = f"references = {references}\n{more}" if references else more
        write_text(study.models / f"{name}.toml", f"{_FILE.format(name=name)}{more}\n{prices}")
        return model
