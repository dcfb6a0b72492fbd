"""A running `reeltext ui`, used through the GraphQL calls that its pages make."""

import json
import re
import urllib.request

import dagster as dg

from reeltext.formats.offline import export_requests, import_replies
from reeltext.workflows.home import open_instance
from tests.support.services import wait_until

_LAUNCH = """mutation($params: ExecutionParams!) { launchRun(executionParams: $params) {
  __typename ... on LaunchRunSuccess { run { id } }
  ... on RunConfigValidationInvalid { errors { message } } ... on PythonError { message } } }"""
_BACKFILL = """mutation($params: LaunchBackfillParams!) {
  launchPartitionBackfill(backfillParams: $params) {
    __typename ... on LaunchBackfillSuccess { backfillId } ... on PythonError { message } } }"""
_TERMINATE = "mutation($id: String!) { terminateRun(runId: $id) { __typename } }"
_ASSETS = """{ assetNodes { assetKey { path } isMaterializable partitionStats { numFailed }
  assetChecksOrError { ... on AssetChecks {
    checks { name executionForLatestMaterialization { status } } } } } }"""


class Ui:
    def __init__(self, study, address):
        self.study, self.address, self.instance = study, address, open_instance(study)
        wait_until(self._assets)

    def call(self, query, **variables):
        body = json.dumps({"query": query, "variables": variables}).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.address}/graphql", body, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            (result,) = json.load(reply)["data"].values()
        return result

    def launch(self, job, partition=None, **config):
        """The launchpad's button. Returns the run once it has ended."""
        selector = {"repositoryLocationName": "reeltext", "repositoryName": "__repository__"}
        tags = [{"key": "dagster/partition", "value": partition}] if partition else []
        params = {"selector": selector | {"jobName": job}, "executionMetadata": {"tags": tags}}
        result = self.call(_LAUNCH, params=params | {"runConfigData": config})
        assert "run" in result, result
        return self.ended(result["run"]["id"])

    def backfill(self, assets=None, partition=None):
        """The button "Materialize all", unless it is given less. Returns the backfill's id."""
        every = (node["assetKey"] for node in self._assets() if node["isMaterializable"])
        params = {"assetSelection": [{"path": [name]} for name in assets] if assets else [*every]}
        params |= {"partitionNames": [partition]} if partition else {"allPartitions": True}
        result = self.call(_BACKFILL, params=params)
        assert "backfillId" in result, result
        return result["backfillId"]

    def terminate(self, run):
        self.call(_TERMINATE, id=run.run_id)

    def checks(self):
        """Each check's status as the asset graph shows it, or None if it shows none."""
        return {
            check["name"]: (check["executionForLatestMaterialization"] or {}).get("status")
            for node in self._assets()
            for check in node["assetChecksOrError"]["checks"]
        }

    def red_assets(self):
        """The assets that have a failed partition."""
        nodes = (node for node in self._assets() if node["partitionStats"])
        return {
            node["assetKey"]["path"][0] for node in nodes if node["partitionStats"]["numFailed"]
        }

    def runs(self, partition):
        """Those of a partition, the latest first."""
        return self.instance.get_runs(dg.RunsFilter(tags={"dagster/partition": partition}))

    def first_run(self, partition):
        """The first run of a partition, once it has ended."""
        return self.ended(wait_until(lambda: self.runs(partition))[-1].run_id)

    def ended(self, run_id):
        wait_until(lambda: self.instance.get_run_by_id(run_id).is_finished)
        return self.instance.get_run_by_id(run_id)

    def log(self, run):
        return "\n".join(event.message for event in self.instance.all_logs(run.run_id))

    def failure(self, run):
        """The message that the UI shows for a run's one failed step."""
        (event,) = self.instance.all_logs(run.run_id, dg.DagsterEventType.STEP_FAILURE)
        return event.dagster_event.step_failure_data.user_failure_data.description

    def process_id(self, run):
        return int(re.search(r"Started process for run \(pid: (\d+)\)", self.log(run))[1])

    def metadata(self, asset):
        """That of an asset's latest materialization."""
        event = self.instance.get_latest_materialization_event(dg.AssetKey(asset))
        return {name: each.value for name, each in event.asset_materialization.metadata.items()}

    def _assets(self):
        return self.call(_ASSETS)


def reply_to_waiting(study, folder, reply):
    """Export a study's waiting requests, and import the same reply to each."""
    export_requests(study, folder)
    ids = [json.loads(line)["id"] for line in (folder / "requests.jsonl").open()]
    lines = (json.dumps({"id": each, "reply": reply}) for each in ids)
    (folder / "replies.jsonl").write_text("\n".join(lines))
    import_replies(study, folder)
