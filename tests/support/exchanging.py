"""Studies of imported items alone, made without the pipeline, for tests of exports."""

import shutil

from reeltext.evaluation.trials import plan_trials, with_reworded
from reeltext.formats.benchmark.load import import_benchmark
from reeltext.ingest.videos import ingest
from reeltext.review.decisions import write_reviewed
from reeltext.steps.joining import join_videos
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, add_entries, domains
from reeltext.tasks.catalog import ITEM_TYPES, TASKS


def settled(study):
    """The study as it is on disk, with its item tables written from its imports."""
    study = StudyFolder(study.root)
    for domain in domains(study):
        for table in ITEM_TYPES.values():
            write_reviewed(study, domain, table, [])
        join_videos(study, domain)
    return study


def study_of(root, sources, items, preset="quick"):
    """`sources` are paths or URLs by video id."""
    study = StudyFolder.create(root, preset)
    rows = (ManifestRow(source=str(at), id=name, build=False) for name, at in sources.items())
    add_entries(study, list(rows))
    ingest(study, "general")
    for table in ITEM_TYPES.values():
        if own := [item for item in items if type(item) is table.row]:
            study.write_import("own", table, own)
    return settled(study)


def imported(root, folder, videos=None):
    """The study at `root` once it has imported the benchmark, and the import's summary."""
    study = StudyFolder.create(root)
    summary = import_benchmark(folder, study, videos)
    return settled(study), summary


def copy_of(study, root):
    return StudyFolder(shutil.copytree(study.root, root))


def request_keys(study):
    """Every request that a model would be sent, by task and item."""
    return {
        (name, trial.item.published_id, trial.request.key)
        for name, task in TASKS.items()
        for domain in domains(study)
        for trial in with_reworded(plan_trials(study, task, domain))
    }
