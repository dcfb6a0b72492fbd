"""The code location that the UI loads. REELTEXT_STUDY names the study."""

import dagster as dg

from reeltext.assets.graph import ASSETS, SOURCE_CHECKS
from reeltext.resources.models import ModelClients
from reeltext.resources.study import named_study
from reeltext.workflows import jobs
from reeltext.workflows.automation import triggers

definitions = dg.Definitions(
    assets=ASSETS,
    asset_checks=SOURCE_CHECKS,
    jobs=[*jobs.OF_ASSETS.values(), jobs.share, jobs.check, jobs.add_videos],
    sensors=[
        triggers.manifest_sensor,
        triggers.model_sensor,
        triggers.results_sensor,
        triggers.checks_sensor,
    ],
    schedules=[triggers.fill_build_gaps, triggers.fill_evaluation_gaps, triggers.fill_result_gaps],
    resources={"store": named_study(), "models": ModelClients()},
    # In one process, a run's steps share a loaded model.
    executor=dg.in_process_executor,
)
