"""The writers of questions and dynamics references for a study that names a designer."""

from collections.abc import Iterator, Mapping, Sequence

from reeltext.models.frame_cache import CachedFrames
from reeltext.models.protocol import UNANSWERED
from reeltext.progress import progress
from reeltext.questions.designer import dynamics
from reeltext.questions.designer.design import VideoDesign
from reeltext.questions.designer.rounds import ask_with_all_pictures, design_questions
from reeltext.questions.designer.survey import Survey
from reeltext.questions.dynamics.candidates import changing_values
from reeltext.questions.inputs import reader_of
from reeltext.questions.quota import question_quota
from reeltext.questions.video_text import VideoText
from reeltext.steps.item_writing import Batch, Written
from reeltext.study.folder import StudyFolder
from reeltext.study.records import DynamicsReference, Question, Video


def survey_of(study: StudyFolder, text: VideoText, key_times: Sequence[float] = ()) -> Survey:
    """The designer's survey of a video, from its key frames.

    Unless a filter chose the frames, those whose text OCR could not read count too.
    """
    wanted = study.settings.questions
    unread = [] if wanted.filter else [sample.time for sample in text.samples if sample.unread]
    frames = CachedFrames(text.file, study.cache)
    return Survey(text, frames, sorted({*key_times, *unread}), question_quota(text.video, wanted))


def designs_of(
    batch: Batch, key_times: Mapping[Video, Sequence[float]]
) -> dict[Video, VideoDesign]:
    """A design for each of those videos that could be read, with its moments chosen."""
    designs, study = {}, batch.study
    with progress(f"{batch.domain}: choosing moments", len(key_times)) as advance:
        for video, times in key_times.items():
            if (text := batch.text_of(video)).samples:
                designs[video] = VideoDesign(survey_of(study, text, times), study.settings)
            advance(1)
    return designs


def write_questions(
    batch: Batch, key_times: Mapping[Video, Sequence[float]]
) -> Iterator[Written[Question]]:
    """Have the designer write the questions of a batch of videos.

    `key_times` has only the videos whose key frames are final, so that no moment moves.
    """
    designs = designs_of(batch, key_times)
    design_questions(list(designs.values()), batch.study.settings, batch.ask, batch.domain)
    for video in batch.videos:
        if design := designs.get(video):
            reader = reader_of(batch.study, design.survey.text) if design.is_finished else None
            yield Written(video, *design.result(reader), finished=design.is_finished)
        else:
            yield Written(video, [], finished=False)


def clips_of(batch: Batch) -> dict[Video, list[tuple[Survey, dynamics.Clip]]]:
    """The candidate clips of each video that could be read."""
    clips, study = {}, batch.study
    for video in batch.videos:
        if (text := batch.text_of(video)).samples:
            survey = survey_of(study, text)
            quota = dynamics.clip_quota(survey.quota)
            values = changing_values(text, study.settings, reader_of(study, text), quota=quota)
            chosen = dynamics.choose_clips(values, quota, study.settings)
            clips[video] = [(survey, clip) for clip in chosen]
    return clips


def write_dynamics(batch: Batch) -> Iterator[Written[DynamicsReference]]:
    settings, clips = batch.study.settings, clips_of(batch)
    designer = settings.questions.designer
    assert designer
    jobs = [job for own in clips.values() for job in own]
    requests = [dynamics.clip_request(*job, settings) for job in jobs]
    label = f"{batch.domain}, judging changing values"
    outcomes = iter(ask_with_all_pictures(batch.ask, designer, requests, label))
    for video in batch.videos:
        answers = [(job, next(outcomes).answer) for job in clips.get(video, ())]
        found = (dynamics.read_reference(each.reply, *job, designer) for job, each in answers)
        references = sorted(filter(None, found), key=lambda one: (one.start, one.question))
        is_waiting = any(answer.status in UNANSWERED for _job, answer in answers)
        yield Written(video, references, finished=video in clips and not is_waiting)
