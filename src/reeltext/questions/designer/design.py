"""One video's questions while they are designed: its requests, its drafts and its funnel."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reeltext.asking.request import Request
from reeltext.files import content_key
from reeltext.questions.designer import checks, proposals
from reeltext.questions.designer.checks import Verdict
from reeltext.questions.designer.evidence import Evidence, find_evidence, lines_showing
from reeltext.questions.designer.moments import Moment, choose_moments
from reeltext.questions.designer.pictures import Pictures
from reeltext.questions.designer.proposals import Draft
from reeltext.questions.designer.rivals import Rivals
from reeltext.questions.designer.survey import Survey
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.funnel import Funnel
from reeltext.questions.twins import TOLERANCE_SECONDS, appears_then
from reeltext.study.records import FunnelCount, Question
from reeltext.study.settings import Settings
from reeltext.text.likeness import letters
from reeltext.text.personal import holds_personal_data
from reeltext.text.span import Span
from reeltext.text.timeline import refine

_MAX_ANSWER_CHARACTERS = 90
_MAX_QUESTION_CHARACTERS = 400
_MAX_REPAIR_RIVALS = 2


@dataclass(frozen=True)
class Candidate:
    """A draft on its way to the checker, with what the timeline knows of it."""

    draft: Draft
    evidence: Evidence | None
    rivals: Sequence[float]


class VideoDesign:
    """Makes one video's requests, and takes in their replies. It asks nothing itself."""

    def __init__(self, survey: Survey, settings: Settings) -> None:
        self.survey, self._settings = survey, settings
        self._pictures, self._rivals = Pictures(survey), Rivals(survey)
        self.moments = choose_moments(survey)
        blind = ["blind_gate"] if settings.questions.blind_gate else []
        self.funnel = Funnel("questions", ["attempted", "written", "gates", "check", *blind])
        self.is_finished = True
        """False once a request has failed or is pending."""
        self._admitted: list[Candidate] = []
        self._kept: list[tuple[Question, Evidence | None]] = []

    def proposal_request(self, moment: Moment) -> Request:
        wanted = self._settings.questions
        return proposals.proposal_request(self.survey, self._pictures, moment, wanted)

    def check_request(self, candidate: Candidate) -> Request:
        return checks.check_request(self._pictures, candidate.draft, candidate.rivals)

    def repair_request(self, candidate: Candidate, verdict: Verdict) -> Request:
        fault, rivals = f"{verdict.fault}. {verdict.detail}", verdict.fitting_rivals
        return proposals.repair_request(
            self._pictures,
            candidate.draft,
            fault.strip(),
            rivals[:_MAX_REPAIR_RIVALS],
            self._settings.questions,
        )

    def candidate(self, draft: Draft, also_against: Sequence[float] = ()) -> Candidate:
        evidence = find_evidence(self.survey.text, draft.answer, draft.time)
        return Candidate(draft, evidence, self._rivals.of(draft, evidence, also_against))

    def admit(self, draft: Draft, also_against: Sequence[float] = ()) -> Candidate | None:
        """The draft as a candidate, unless it is unfit whatever a checker would say."""
        candidate = self.candidate(draft, also_against)
        if reason := _unfit(draft) or self._surplus(candidate):
            self.funnel.drop("gates", reason)
            return None
        self._admitted.append(candidate)
        return candidate

    def withdraw(self, candidate: Candidate) -> None:
        """Make room for the repair of a candidate that failed."""
        self._admitted.remove(candidate)

    def verdict(self, candidate: Candidate, reply: str) -> Verdict:
        draft, evidence, text = candidate.draft, candidate.evidence, self.survey.text

        def shows_answer(time: float) -> bool:
            is_within = evidence is not None and evidence.start <= time < evidence.end
            return is_within or time in draft.times or bool(lines_showing(text, draft.answer, time))

        shown = [*draft.times, *candidate.rivals, *(tile.time for tile in self._pictures.overview)]
        return checks.read_verdict(reply, draft, shown, shows_answer)

    def keep(self, candidate: Candidate, verdict: Verdict) -> None:
        draft, evidence, text = candidate.draft, candidate.evidence, self.survey.text
        wanted = self._settings.questions
        models = (text.reader, wanted.filter, wanted.designer, wanted.checker, wanted.blind_gate)
        question = Question(
            id="q-" + content_key(text.video.key, draft.question, draft.answer)[:16],
            video_id=text.video.video_id,
            generator="designer",
            made_by=tuple(dict.fromkeys(filter(None, models))),
            doubt=verdict.detail or (None if evidence else "OCR did not read this answer."),
            question=draft.question,
            answers=(draft.answer,),
            time=draft.time,
            kind=draft.kind,
            scene=draft.scene or None,
            second_time=draft.second_time,
            rivals=tuple(candidate.rivals),
        )
        if evidence:
            has_twin = verdict.twin_fits and _has_fair_twin(draft, evidence)
            question = replace(
                question,
                start=evidence.start,
                end=evidence.end,
                box=evidence.box,
                role=evidence.role,
                grounding_question=draft.twin if has_twin else None,
            )
        self._kept.append((question, evidence))

    def result(self, reader: FrameReader | None = None) -> tuple[list[Question], list[FunnelCount]]:
        """The questions in order of time, and their funnel. A reader checks the twins' times."""
        questions = [
            self._with_twin_timed(question, evidence.first_line, reader)
            if reader and evidence and question.grounding_question
            else question
            for question, evidence in self._kept
        ]
        questions.sort(key=lambda question: (question.time, question.id))
        return questions, self.funnel.rows(self.survey.text.video.video_id, len(questions))

    def _with_twin_timed(self, question: Question, line: Span, reader: FrameReader) -> Question:
        """The question with its start at the very frame; with no twin, if the frames doubt that."""
        text = self.survey.text
        exact = refine(line, text.file, text.video.duration, 1 / self._settings.timeline.fps)
        is_fair = TOLERANCE_SECONDS < exact.start <= (question.time or 0.0)
        if is_fair and appears_then(reader, [line], (exact.start, exact.end)):
            return replace(question, start=exact.start)
        return replace(question, grounding_question=None)

    def _surplus(self, candidate: Candidate) -> str | None:
        draft = candidate.draft
        for other in (each.draft for each in self._admitted):
            if letters(other.question) == letters(draft.question):
                return "that question is already asked"
            if letters(other.answer) == letters(draft.answer) and other.times == draft.times:
                return "that text is already asked about"
        return "the quota is full" if len(self._admitted) >= self.survey.quota else None


def _unfit(draft: Draft) -> str | None:
    if any(map(holds_personal_data, (draft.question, draft.answer, draft.twin, draft.scene))):
        return "it holds personal data"
    if not (letters(draft.question) and letters(draft.answer)):
        return "it lacks a question or an answer"
    if len(draft.answer) > _MAX_ANSWER_CHARACTERS or len(draft.question) > _MAX_QUESTION_CHARACTERS:
        return "it is too long"
    if re.search(rf"(?<!\w){re.escape(draft.answer)}(?!\w)", draft.question, re.IGNORECASE):
        # "a" or "2" may be in the question by chance, and the checker judges those.
        return "it gives its answer away" if len(letters(draft.answer)) > 2 else None
    return None


def _has_fair_twin(draft: Draft, evidence: Evidence) -> bool:
    # Text that is there from the start has no first appearance worth asking about.
    is_new = evidence.is_first and evidence.start >= TOLERANCE_SECONDS
    return is_new and bool(draft.twin) and draft.kind != "two_moments"
