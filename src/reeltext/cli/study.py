"""Commands that make a study and take it through the pipeline."""

from pathlib import Path
from typing import Annotated

import typer

from reeltext.cli import options
from reeltext.cli.options import DEFAULT_STUDY, AsJson, Domains, Models, StudyDir, Tags, Tasks
from reeltext.errors import ReeltextError
from reeltext.models import DEFAULT_MODEL as DEFAULT_MODEL


def demo(
    study: Annotated[Path, typer.Option(metavar="DIR", help="The demo's folder.")] = Path("demo"),
    as_json: AsJson = False,
) -> None:
    """Render sample videos and run everything on them."""
    from reeltext.admin.demo import DEMO_MODELS, prepare_demo

    run([str(prepare_demo(study))], list(DEMO_MODELS), study=study, as_json=as_json)


def run(
    sources: options.Sources,
    models: Models = None,
    tasks: Tasks = None,
    domain: options.NewDomain = None,
    preset: options.PresetName = None,
    devices: options.Devices = None,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    base_url: options.BaseUrl = None,
    force: options.Force = False,
    rewrite: options.Rewrite = False,
    designer: options.Designer = None,
    checker: options.Checker = None,
) -> None:
    """Add videos, then build, evaluate and report. Creates the study if need be."""
    from reeltext.admin.creation import create_study
    from reeltext.admin.designers import name_designers, waits_for_items
    from reeltext.evaluation.choices import chosen_models, chosen_tasks
    from reeltext.models.naming import at_address, is_reference
    from reeltext.study.folder import StudyFolder

    chosen_tasks(tasks)
    if rewrite and (study / "study.toml").exists():
        StudyFolder(study, rewrite=True)
    opened = create_study(study, preset)
    named = models or opened.registry.registered() or [DEFAULT_MODEL]
    *names, designer, checker = at_address([*named, designer or "", checker or ""], base_url)
    for name in chosen_models(opened, names):  # A missing key or server is found before the build.
        if is_reference(name):
            opened.registry.register(name)
    name_designers(opened, designer, checker)
    add(sources, domain, study=study)
    build(devices=devices, study=study, force=force, rewrite=rewrite)
    if waits_for_items(opened.root):
        return  # The build has said what to do next.
    evaluate(names, tasks, devices=devices, study=study, as_json=as_json, force=force)


def init(preset: options.PresetName = None, study: StudyDir = DEFAULT_STUDY) -> None:
    """Create a study, with example model files."""
    from reeltext.admin.creation import create_study
    from reeltext.progress import say

    say(f"The study is in {create_study(study, preset).root}. Next: `reeltext add SOURCE`.")


def add(
    sources: options.Sources,
    domain: options.NewDomain = None,
    split: options.NewSplit = None,
    study: StudyDir = DEFAULT_STUDY,
) -> None:
    """Add files, folders, URLs or a manifest to the study's manifest."""
    from reeltext.progress import say
    from reeltext.study.folder import StudyFolder
    from reeltext.study.manifest import add_sources

    say(f"Added {len(add_sources(StudyFolder(study), sources, domain, split))} to the manifest.")


def build(
    domains: Domains = None,
    devices: options.Devices = None,
    study: StudyDir = DEFAULT_STUDY,
    force: options.Force = False,
    rewrite: options.Rewrite = False,
    designer: options.Designer = None,
    checker: options.Checker = None,
    base_url: options.BaseUrl = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Read the videos, print what models would cost, ask none."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch and read the videos, and write questions and references."""
    from reeltext.admin.build_costs import build_costs
    from reeltext.admin.designers import name_designers
    from reeltext.cli.output import print_rows
    from reeltext.evaluation.choices import chosen_domains
    from reeltext.models.naming import at_address
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.pipeline import Pipeline

    designer, checker = at_address([designer or "", checker or ""], base_url)
    opened = StudyFolder(study, rewrite=rewrite)
    chosen = chosen_domains(opened, domains)
    opened = name_designers(opened, designer, checker, save=not dry_run)
    pipeline = Pipeline(StudyFolder(study), devices=_device_names(devices), force=force)
    if dry_run:
        pipeline.read_videos(chosen)
        print_rows(build_costs(opened, chosen, rewrite=rewrite), as_json=as_json)
    else:
        pipeline.build(chosen, rewrite=rewrite)


def evaluate(
    models: Models = None,
    tasks: Tasks = None,
    domains: Domains = None,
    sample: Annotated[
        int | None,
        typer.Option(min=1, help="Only this many items a task, the same for all models."),
    ] = None,
    budget: Annotated[
        float | None, typer.Option(min=0, metavar="USD", help="The largest sample that this buys.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print requests, tokens and cost; ask nothing.")
    ] = False,
    devices: options.Devices = None,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    base_url: options.BaseUrl = None,
    tags: Tags = None,
    swept: Annotated[
        list[str] | None,
        typer.Option("--sweep", metavar="KEY=A,B", help="A row for each value. May be repeated."),
    ] = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="A row with this setting. May be repeated."
        ),
    ] = None,
    repeats: Annotated[
        int, typer.Option(min=1, help="Ask this many times, with sampling, for a mean and spread.")
    ] = 1,
    force: options.Force = False,
) -> None:
    """Ask models what they have not yet answered, score them, and report."""
    from reeltext.cli.output import print_rows
    from reeltext.evaluation.choices import evaluation_scope
    from reeltext.evaluation.costs import CostModel
    from reeltext.evaluation.sweeps import parse_grid
    from reeltext.steps.freshness import keep_joined
    from reeltext.study.folder import StudyFolder

    opened, grid = StudyFolder(study), parse_grid(swept or (), fixed or ())
    scope = evaluation_scope(opened, models, tasks, domains, base_url, tags, grid, repeats)
    if dry_run:
        keep_joined(opened)
        print_rows(CostModel(opened, *scope).dry_run(sample, budget), as_json=as_json)
        return
    from reeltext.workflows.together import Evaluation

    stopped = Evaluation(opened, *scope).run(sample, budget, _device_names(devices), force=force)
    _show_results(study, as_json, tags)
    if stopped:
        raise ReeltextError(" ".join(stopped))


def report(
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    tags: Tags = None,
    force: options.Force = False,
) -> None:
    """Apply reviews, rescore the stored answers, and write the leaderboard and the report."""
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.pipeline import Pipeline

    Pipeline(StudyFolder(study), force=force).report()
    _show_results(study, as_json, tags)


def _device_names(devices: str | None) -> list[str]:
    return [] if devices is None else [name.strip().lower() for name in devices.split(",")]


def _show_results(root: Path, as_json: bool, tags: list[str] | None) -> None:
    from reeltext.cli.output import print_standings
    from reeltext.evaluation.choices import chosen_tags
    from reeltext.evaluation.results import leaderboard
    from reeltext.evaluation.results.summary import LEADERBOARD
    from reeltext.progress import say
    from reeltext.study.folder import StudyFolder

    study = StudyFolder(root)
    if chosen := chosen_tags(study, tags):
        say(f"Over the items tagged {', '.join(chosen)}. The report has all, and its own filter.")
    standings = leaderboard.standings(study, chosen) if chosen else study.read(LEADERBOARD)
    print_standings(standings, as_json=as_json)
    if not standings:
        say("Nothing is scored yet. `reeltext status` shows what there is to ask, and what failed.")
    say(f"Report: {study.report / 'index.html'}")
