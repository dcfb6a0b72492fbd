"""A small study to review, and its page served on a thread."""

from contextlib import contextmanager
from dataclasses import replace

from reeltext.review.decisions import apply_decisions
from reeltext.review.session import ReviewSession
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.records import DynamicsReference, FrameReference, Question, Video, VideoSpan
from reeltext.video.write import write_video
from reeltext.web.review.server import serve_review
from tests.support.still_frames import sign

SIZE = (320, 180)
BOX = (80.0, 60.0, 240.0, 120.0)
VIDEO = Video(
    video_id="port",
    source="port.mp4",
    path="port.mp4",
    status="ok",
    key="key-of-port",
    duration=40.0,
    width=SIZE[0],
    height=SIZE[1],
)
SIGNS = {0: "Gate B12", 10: "Agent 007", 20: "Dock B120", 30: "To B12"}


def question(name, text, answer, start, **more):
    placed = {"time": start + 2.0, "start": float(start), "end": start + 10.0, "box": BOX}
    fields = {"video_id": "port", "generator": "template:label", **placed, **more}
    return Question(id=name, question=text, answers=(answer,), **fields)


GATE = question("gate", "Which gate is named?", "B12", 0)
AGENT = question("agent", "What is the agent's number?", "007", 10)
DOCK = question("dock", "Which dock is named?", "B120", 20, doubt="OCR did not confirm it")
SCORE = DynamicsReference(
    id="score",
    video_id="port",
    generator="template:counter",
    question="How does the score change?",
    reference="1, then 2",
    values=("1", "2"),
    times=(0.0, 10.0),
    start=0.0,
    end=20.0,
    box=BOX,
)
FRAME = FrameReference(id="frame", video_id="port", generator="draft", time=12, reference="007")


def small_study(root, questions=(GATE, AGENT, DOCK), *, with_video=False):
    study = StudyFolder.create(root)
    study.manifest_file.write_text(f"source,domain\n{root / VIDEO.path},travel\n")
    if with_video:
        frames = [(float(time), sign(text, SIZE)) for time, text in SIGNS.items()]
        write_video(root / VIDEO.path, frames, SIZE, fps=0.1)
    spans = (
        VideoSpan(
            video_id="port", text=text, start=t, end=t + 10, time=t + 2, box=BOX, confidence=1
        )
        for t, text in SIGNS.items()
    )
    study.write(tables.TEXT_SPANS, spans, domain="travel")
    rebuild(study, questions)
    rebuild(study, [SCORE], tables.DYNAMICS_REFERENCES)
    rebuild(study, [FRAME], tables.FRAME_REFERENCES)
    return study


def line(text, start, end, box=BOX, role=None):
    placed = {"start": start, "end": end, "time": (start + end) / 2, "box": box}
    return VideoSpan(video_id="port", text=text, confidence=1, role=role, **placed)


def rebuild(study, items=(GATE, AGENT, DOCK), table=tables.QUESTIONS, video=VIDEO):
    """Build a table from `items` as the pipeline does, and return its rows by id."""
    study.write(tables.VIDEOS, [video], domain="travel")
    named = [replace(item, video_id=video.video_id) for item in items]
    study.write(table, apply_decisions(study, table, named, study.usable_videos()), domain="travel")
    return {row.id: row for row in study.read(table)}


def entries_of(study):
    """What a reviewer who arrives now would see, by id."""
    session = ReviewSession(study, "visitor")
    with session.open():
        return {entry.item.id: entry for entry in session.entries.by_handle.values()}


def decide(study, action, item=None, reviewer="Ada", **fields):
    session = ReviewSession(study, reviewer)
    with session.open():
        handles = (h for h, entry in session.entries.by_handle.items() if entry.item.id == item)
        entry = next(map(session.find, handles), None)
        draw_up = {
            "keep": lambda: session.keep(entry, fields),
            "reject": lambda: session.reject(entry),
            "add": lambda: session.add(entry.form, entry.video, fields),
            "undo": session.undo,
        }
        decision = draw_up[action]()
        session.save([decision])
    return decision


@contextmanager
def served(study, reviewer="Ada"):
    with serve_review(study, reviewer) as server:
        yield server.url
