"""From videos to the items of a benchmark, one domain at a time."""

import dagster as dg

from reeltext.assets.checks import check_specs, checked
from reeltext.assets.partitions import DOMAINS
from reeltext.assets.preview import Result, previewed
from reeltext.ingest import timeline
from reeltext.ingest import videos as ingest
from reeltext.resources.models import ModelClients
from reeltext.resources.study import StudyStore
from reeltext.steps import questions as writing
from reeltext.steps import references
from reeltext.steps.shots import find_shots

Context = dg.AssetExecutionContext


@dg.asset(
    partitions_def=DOMAINS,
    group_name="timeline",
    check_specs=check_specs("videos", DOMAINS),
)
def videos(context: Context, store: StudyStore) -> Result:
    """One row a video: probed, hashed, and given a status."""
    study, domain = store.open(), context.partition_key
    table = ingest.ingest(study, domain)
    return previewed(table, checked("videos", study, domain))


@dg.asset(partitions_def=DOMAINS, group_name="timeline", deps=[videos])
def frames(context: Context, store: StudyStore) -> Result:
    """One row a second of video: how much changed, and whether it was read."""
    return previewed(timeline.index_frames(store.open(), context.partition_key))


@dg.asset(partitions_def=DOMAINS, group_name="timeline", deps=[frames])
def text_spans(context: Context, store: StudyStore) -> Result:
    """One row a line of text, for as long as it stays on screen."""
    return previewed(timeline.read_text(store.open(), context.partition_key))


@dg.asset(partitions_def=DOMAINS, group_name="timeline", deps=[text_spans])
def shots(context: Context, store: StudyStore) -> Result:
    """One row a stretch between two cuts. This is where the pictures are indexed."""
    return previewed(find_shots(store.open(), context.partition_key))


@dg.asset(partitions_def=DOMAINS, group_name="items", deps=[text_spans])
def key_frames(context: Context, store: StudyStore, models: ModelClients) -> Result:
    """One row a frame that has good text and differs from its neighbours."""
    study = store.open()
    ask = models.runner(study).ask
    return previewed(writing.select_key_frames(study, context.partition_key, ask))


@dg.asset(partitions_def=DOMAINS, group_name="items", deps=[key_frames, shots])
def draft_questions(context: Context, store: StudyStore, models: ModelClients) -> Result:
    """One row a generated question that passed the verifiers, with its grounding twin."""
    study = store.open()
    ask = models.runner(study).ask
    return previewed(writing.draft_questions(study, context.partition_key, ask))


@dg.asset(
    partitions_def=DOMAINS,
    group_name="items",
    deps=[draft_questions],
    check_specs=check_specs("questions", DOMAINS),
)
def questions(context: Context, store: StudyStore) -> Result:
    """One row a question: drafts and imports, with reviewers' decisions applied."""
    study, domain = store.open(), context.partition_key
    table = writing.finish_questions(study, domain)
    return previewed(table, checked("questions", study, domain))


@dg.asset(partitions_def=DOMAINS, group_name="items", deps=[text_spans])
def dynamics_references(context: Context, store: StudyStore) -> Result:
    """One row a value that changes in place over a clip."""
    return previewed(references.find_dynamics(store.open(), context.partition_key))


@dg.asset(partitions_def=DOMAINS, group_name="items", deps=[key_frames])
def frame_references(context: Context, store: StudyStore, models: ModelClients) -> Result:
    """One row a frame with all its text: exact, imported or drafted."""
    study = store.open()
    ask = models.runner(study).ask
    return previewed(references.collect_frame_references(study, context.partition_key, ask))


ITEMS = [questions, dynamics_references, frame_references]
ALL = [videos, frames, text_spans, shots, key_frames, draft_questions, *ITEMS]
