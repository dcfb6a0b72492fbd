"""Every command of the README and of the tutorial, as typed.

OpenAI is the stand-in. So that this takes a minute and not an hour, the study is begun with exact
timelines and no picture encoder, and `smolvlm2-256m` has tiny random weights.
"""

import re
import shlex
import subprocess
import webbrowser

import pytest
import uvicorn

from reeltext.files import write_text
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from reeltext.workflows import services
from tests.support.api_server import KEY, ApiServer
from tests.support.designing import check, proposal
from tests.support.manual import DOCS, examples
from tests.support.studies import configure, overall, reeltext, render

ROOT = DOCS.parent
PAGES = [ROOT / "README.md", ROOT / "benchmarks" / "README.md", *DOCS.glob("*.md")]


def reply_to(asked):
    """It designs one question for each moment, passes every check, and always answers "Club"."""
    if '"readings"' in asked.text:
        return check(("Club", 0))
    if moment := re.search(r"picture at (\S+) s is the moment", asked.text):
        return proposal((f"Which word is shown at {moment[1]}?", "Club"))
    return "Club"


@pytest.fixture
def type_in(tmp_path, monkeypatch, tiny):
    """Runs a page's commands. Returns the study, and the servers that they would have left up."""
    monkeypatch.chdir(tmp_path)
    for seed in range(4):
        render(tmp_path / "videos" / "talks" / f"talk{seed}.mp4", seed)
    study, served = StudyFolder.create(tmp_path / "study"), []
    configure(
        study,
        timeline={"exact": True},
        questions={"picture_encoder": False, "per_video": 2},
        grounding={"frames": 2, "max_tokens": 2},
        needle={"max_frames": 2, "max_tokens": 2},
        frame_ocr={"frames_per_video": 1, "max_tokens": 2},
    )
    weights = f'provider = "transformers"\nmodel = "{tiny("smolvlm")}"\ndevice = "cpu"'
    write_text(study.models / "smolvlm2-256m.toml", weights)
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_, **__: served.append("review"))
    monkeypatch.setattr(webbrowser, "open", lambda *_: True)
    monkeypatch.setattr(services, "become_ui", lambda *_: served.append("ui"))

    def run(page):
        for line in "".join(examples(page, "sh")).splitlines():
            match shlex.split(line, comments=True):
                case ["reeltext", *arguments]:
                    reeltext(None, *arguments)
                case ["make", target]:  # These install, and then run the tests or the real model.
                    subprocess.run(["make", "--dry-run", target], cwd=ROOT, check=True)
                case other:
                    assert other in ([], ["source", ".venv/bin/activate"])
        return StudyFolder(study.root), served

    with ApiServer(reply_to) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.settings("openai")["base_url"])
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield run


@pytest.mark.slow
def test_the_readme(type_in):
    study, served = type_in("../README.md")
    assert {"smolvlm2-256m", "gpt-5.4-mini"} <= overall(study).keys()
    assert {question.generator for question in study.read(QUESTIONS)} == {"designer"}
    assert served == ["review", "ui"]


@pytest.mark.slow
def test_the_tutorial(type_in, tmp_path):
    render(tmp_path / "training-videos" / "talks" / "lesson.mp4", 4)
    study, served = type_in("tutorial.md")
    assert {"smolvlm2-256m", "gpt-5.4-mini", "mine"} <= overall(study).keys()
    assert served == ["review"]
    assert (tmp_path / "my-benchmark" / "benchmark.json").exists()
    assert (tmp_path / "my-model" / "adapter_model.safetensors").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        slugs = {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}
        assert not anchor or anchor in slugs, f"{path}#{anchor}"
