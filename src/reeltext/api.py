"""What the command line does, from Python. Tables come back as Polars frames."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import polars as pl
from pydantic import ValidationError

from reeltext.admin.creation import create_study
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.evaluation import choices
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.files import replacing
from reeltext.models.naming import at_address
from reeltext.steps.inventory import TABLES
from reeltext.study import folder, manifest, tables
from reeltext.study.settings import Preset
from reeltext.study.sources import slug

if TYPE_CHECKING:
    from reeltext.formats.reading import ImportSummary, Problem
    from reeltext.web.review.server import PageServer
    from reeltext.workflows.pipeline import Pipeline

File = str | PathLike[str]
Names = str | Sequence[str] | None
"""One name, several, or None for all."""


class Study:
    """A benchmark with its videos, models and results, kept in the folder `path`.

    The folder is created if need be, with the settings of `preset`. Each call sees it as it is on
    disk, so commands and Python can take turns. A mistake raises `ReeltextError`.
    """

    def __init__(self, path: File = "study", *, preset: Preset | None = None) -> None:
        self.path = create_study(Path(path), preset).root

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def add(self, *sources: File, domain: str | None = None, split: str | None = None) -> None:
        """List files, folders, URLs or another manifest's rows as the study's videos.

        Nothing is fetched or read until `build`.
        """
        manifest.add_sources(self._open(), [fspath(source) for source in sources], domain, split)

    def import_(
        self,
        format_name: str,
        source: File | pl.DataFrame,
        *,
        videos: File | None = None,
        domain: str | None = None,
        split: str | None = None,
        dry_run: bool = False,
        name: str = "frame",
    ) -> "ImportSummary":
        """Import questions, transcriptions or a benchmark, in a format such as `table`.

        `source` is a path or a Polars frame. A frame replaces the last one imported under the same
        `name`. Rows with a mistake raise nothing: they are the summary's `problems`.
        """
        from reeltext.formats.importing import import_file

        study, folder = None if dry_run else self._open(), Path(videos) if videos else None
        with TemporaryDirectory() as scratch:
            if isinstance(source, pl.DataFrame):
                # Its lasting path is how the next frame of that name is known to replace it.
                path = (study.imports if study else Path(scratch)) / f"{slug(name)}.parquet"
                with replacing(path) as file:
                    source.write_parquet(file)
            else:
                path = Path(source)
            found = import_file(format_name, path, study, videos=folder, domain=domain, split=split)
        if found.domains:
            self._pipeline().build(found.domains)
        return found

    def import_predictions(
        self, logs: File, model: str, *, dry_run: bool = False
    ) -> tuple[dict[str, int], list["Problem"]]:
        """Score lmms-eval's sample logs as `model`. Returns replies by task, and problems."""
        from reeltext.formats.lmms_eval.logs import import_logs

        choices.built_domains(self._open(), None)
        counts, problems = import_logs(self._open(), Path(logs), model, dry_run=dry_run)
        if counts and not dry_run:
            self.evaluate(model, tasks=list(counts))
        return counts, problems

    def export_requests(self, to: File, *, models: Names = None) -> dict[str, int]:
        """Write the requests that wait for offline models. Returns the counts of what it wrote."""
        from reeltext.formats.offline import export_requests

        return export_requests(self._open(), Path(to), _listed(models) or ())

    def import_replies(
        self, source: File, *, dry_run: bool = False
    ) -> tuple[dict[str, int], list["Problem"]]:
        """Store offline models' replies, from a table or a folder. Returns counts and problems."""
        from reeltext.formats.offline import import_replies

        return import_replies(self._open(), Path(source), dry_run=dry_run)

    def export_benchmark(
        self, to: File, *, version: str = "1.0", with_videos: bool = False, tags: Names = None
    ) -> dict[str, Any]:
        """Write a benchmark to publish. Returns its version, content hash and counts."""
        from reeltext.formats.benchmark.export import export_benchmark

        study, chosen = self._reviewed(tags)
        about = export_benchmark(study, Path(to), version, with_videos=with_videos, tags=chosen)
        return {"version": about.version, "hash": about.hash, **about.counts}

    def export_lmms_eval(
        self, to: File, *, clips: bool = False, tags: Names = None
    ) -> dict[str, int]:
        """Write the video tasks for lmms-eval. Returns the number of requests by task."""
        from reeltext.formats.lmms_eval.export import export_tasks

        study, chosen = self._reviewed(tags)
        return export_tasks(study, Path(to), clips=clips, tags=chosen)

    def build(
        self,
        *,
        domains: Names = None,
        devices: Sequence[int | str] = (),
        rewrite: bool = False,
        designer: str | None = None,
        checker: str | None = None,
    ) -> pl.DataFrame:
        """Read the videos, and write items for those that have none. Returns the questions.

        With `rewrite`, stored items are replaced too, even if paid answers then go unused.
        A `designer` and a `checker` are saved in `study.toml`.
        """
        from reeltext.admin.designers import name_designers

        chosen = choices.chosen_domains(self._open(), _listed(domains))
        name_designers(self._open(), designer, checker)
        self._pipeline(devices).build(chosen, rewrite=rewrite)
        return self.table("questions")

    def estimate_build(
        self,
        *,
        domains: Names = None,
        rewrite: bool = False,
        designer: str | None = None,
        checker: str | None = None,
    ) -> pl.DataFrame:
        """The most that `build` would ask of models. The videos are read, and nothing is asked."""
        from reeltext.admin.build_costs import build_costs
        from reeltext.admin.designers import name_designers

        study = name_designers(self._open(), designer, checker, save=False)
        chosen = choices.chosen_domains(study, _listed(domains))
        self._pipeline().read_videos(chosen)
        return _frame(build_costs(study, chosen, rewrite=rewrite))

    def evaluate(
        self,
        models: Names = None,
        *,
        tasks: Names = None,
        domains: Names = None,
        sample: int | None = None,
        budget: float | None = None,
        devices: Sequence[int | str] = (),
        base_url: str | None = None,
        tags: Names = None,
        sweep: Mapping[str, Sequence[Any]] | None = None,
        settings: Mapping[str, Any] | None = None,
        repeats: int = 1,
    ) -> pl.DataFrame:
        """Ask what is not yet answered, score it and write the report. Returns the leaderboard.

        `sweep` has the values to try by dotted key, and `settings` one value for each key.
        With `repeats`, each model is asked that many times with sampling, and gets one row.
        """
        from reeltext.workflows.together import Evaluation

        study = self._open()
        named = _listed(models), _listed(tasks), _listed(domains)
        scope = choices.evaluation_scope(
            study, *named, base_url, _listed(tags), _grid(sweep, settings), repeats
        )
        if stopped := Evaluation(study, *scope).run(sample, budget, [*map(str, devices)]):
            raise ReeltextError(" ".join(stopped))
        return self.leaderboard(tags=tags)

    def estimate(
        self,
        models: Names = None,
        *,
        tasks: Names = None,
        domains: Names = None,
        sample: int | None = None,
        budget: float | None = None,
        base_url: str | None = None,
        tags: Names = None,
        sweep: Mapping[str, Sequence[Any]] | None = None,
        settings: Mapping[str, Any] | None = None,
        repeats: int = 1,
    ) -> pl.DataFrame:
        """The requests, tokens and dollars that `evaluate` would take. Nothing is asked."""
        from reeltext.evaluation.costs import CostModel
        from reeltext.steps.freshness import keep_joined

        study = self._open()
        named = _listed(models), _listed(tasks), _listed(domains)
        scope = choices.evaluation_scope(
            study, *named, base_url, _listed(tags), _grid(sweep, settings), repeats
        )
        keep_joined(study)
        return _frame(CostModel(study, *scope).dry_run(sample, budget))

    def leaderboard(self, *, tags: Names = None) -> pl.DataFrame:
        """The stored leaderboard; with `tags`, one over those items alone. Nothing is asked."""
        from reeltext.evaluation.results.leaderboard import standings

        study = self._open()
        chosen = choices.chosen_tags(study, _listed(tags))
        return LEADERBOARD.frame(standings(study, chosen)) if chosen else study.frame(LEADERBOARD)

    def sweeps(self) -> pl.DataFrame:
        """The leaderboard's rows of variants, with `variant_of` and a column for each setting."""
        from reeltext.evaluation.sweeps import sweeps

        variants = [
            {"model": name, "variant_of": sweep.base, **settings}
            for sweep in sweeps(self._open())
            for name, settings in sweep.settings.items()
        ]
        if not variants:
            raise ReeltextError("No model has variants. Pass `sweep` to `evaluate`.")
        return pl.DataFrame(variants, infer_schema_length=None, strict=False).join(
            self.leaderboard(), "model", maintain_order="left"
        )

    def report(self) -> Path:
        """Apply reviews, rescore the stored answers and write the report. Returns its page."""
        self._pipeline().report()
        return self._open().report / "index.html"

    def review(
        self, reviewer: str, *, double: float | None = None, port: int | None = None
    ) -> "PageServer":
        """Start the review page. Returns its server, which has a `url` and a `stop()`.

        `double` sets the share of the items that go to two reviewers, from now on.
        """
        from reeltext.review.double import set_double_share
        from reeltext.web.review.server import serve_review

        if double is not None:
            set_double_share(self._open(), double)
        return serve_review(self._open(), reviewer, port)

    def agreement(self) -> pl.DataFrame:
        """How often two reviewers agreed, and how many conflicts are open, for each item table."""
        from reeltext.review.agreement import Agreement, agreements

        return tables.Table("agreement", Agreement).frame(agreements(self._open()))

    def answer(
        self,
        name: str,
        *,
        tasks: Names = None,
        domains: Names = None,
        sample: int | None = None,
        port: int | None = None,
    ) -> "PageServer":
        """Start the page on which a person answers for the row `human`. Returns its server."""
        from reeltext.evaluation.questionnaire import Questionnaire
        from reeltext.web.review.server import serve_questions

        self._pipeline().apply_reviews()
        questions = Questionnaire(self._open(), name, _listed(tasks), _listed(domains), sample)
        return serve_questions(questions, port)

    def train(self, name: str = "tuned", *, processes: int = 1, **settings: Any) -> pl.DataFrame:
        """Tune and register a model. `settings` are keys of `[training]`. Returns the losses."""
        from reeltext.training.finetune import Finetune

        Finetune.declare(self._open(), name, settings)
        pipeline = self._pipeline()
        pipeline.build_instructions()
        pipeline.train(name, processes)
        return self.table("training_loss").filter(finetune=name)

    def table(self, name: str) -> pl.DataFrame:
        """A stored table, such as `leaderboard`, `questions`, `text_spans` or `needle_scores`."""
        (chosen,) = choices.among("table", [name], list(TABLES))
        return self._open().frame(TABLES[chosen])

    def compare(
        self, a: str, b: str, *, tasks: Names = None, domains: Names = None, tags: Names = None
    ) -> pl.DataFrame:
        """Model `a`'s scores less `b`'s, on the questions that both answered.

        There is a row for each task and metric, with the gap's interval and whether it is real.
        """
        from reeltext.evaluation.results.comparison import compare

        study = self._open()
        scope = (
            choices.chosen_tasks(_listed(tasks)),
            choices.chosen_domains(study, _listed(domains)),
            choices.chosen_tags(study, _listed(tags)),
        )
        return _frame(
            {"task": found.task, "dataset": found.dataset, **asdict(gap)}
            | {"benchmark": found.benchmark, "departures": list(found.departures)}
            for found in compare(study, a, b, *scope)
            for gap in found.gaps
        )

    def search(self, text: str, *, domains: Names = None) -> pl.DataFrame:
        """Find where a text or a described scene appears, with the best match first."""
        from reeltext.search.finding import Hit, search

        study = self._open()
        hits = search(study, text, choices.built_domains(study, _listed(domains)))
        return tables.Table("hits", Hit).frame(hits)

    def ask(
        self,
        video: File,
        question: str,
        *,
        model: str = "ocr-lookup",
        agent: bool = False,
        base_url: str | None = None,
    ) -> dict[str, Any]:
        """Answer one question about a video, which is a file or the id of one in the study.

        Returns the `answer`, its `time` and `confidence`, the `text` that OCR read there, and the
        path of the `frame`. With `agent`, the model searches the video for itself.
        """
        from reeltext.search.finding import ask_video

        (model,) = at_address([model], base_url)
        return asdict(ask_video(self._open(), fspath(video), question, model, agent=agent))

    def check(self) -> pl.DataFrame:
        """Run the checks.

        Returns a row for each check and partition, with `state` and `problems`.
        """
        from reeltext.checks.audit import audit

        return _frame(map(asdict, audit(self._open())))

    def _open(self) -> folder.StudyFolder:
        return folder.StudyFolder(self.path)

    def _reviewed(self, tags: Names) -> tuple[folder.StudyFolder, list[str]]:
        self._pipeline().apply_reviews()
        return self._open(), choices.chosen_tags(self._open(), _listed(tags))

    def _pipeline(self, devices: Sequence[int | str] = ()) -> "Pipeline":
        from reeltext.workflows.pipeline import Pipeline

        return Pipeline(self._open(), devices=[*map(str, devices)])


def read(video: File, *, engine: str = "rapidocr", languages: Names = "en") -> pl.DataFrame:
    """Read a video's text, with no study. Returns each line with its times, box and confidence."""
    from reeltext.study.sections.building import TimelineSettings
    from reeltext.text.engines.catalog import EngineChoice
    from reeltext.text.span import Span
    from reeltext.text.timeline import read_video

    try:
        chosen = TimelineSettings.model_validate(
            {"engine": engine, "languages": _listed(languages)}
        )
    except ValidationError as error:
        raise ReeltextError(f"{describe_invalid(error)}. Correct the argument.") from error
    spans = read_video(Path(video), EngineChoice(chosen.engine, chosen.languages)).spans
    return tables.Table("spans", Span).frame(spans)


def score(predictions: File | pl.DataFrame, task: str, *, per_row: bool = False) -> pl.DataFrame:
    """Score anyone's predictions, as rows like the leaderboard's, or `per_row`. Needs no study."""
    from reeltext.formats.predictions import score_file

    (chosen,) = choices.chosen_tasks([task])
    with TemporaryDirectory() as scratch:
        if isinstance(predictions, pl.DataFrame):
            predictions.write_parquet(file := Path(scratch) / "predictions.parquet")
        else:
            file = Path(predictions)
        scored = score_file(file, chosen)
    return _frame(scored.rows) if per_row else LEADERBOARD.frame(scored.standings)


def _listed(names: Names) -> Sequence[str] | None:
    return [names] if isinstance(names, str) else names


def _grid(
    sweep: Mapping[str, Sequence[Any]] | None, settings: Mapping[str, Any] | None
) -> dict[str, list[Any]]:
    """The values to try for each key, from a sweep and from settings that have only one."""
    swept = {
        key: list(values)
        if isinstance(values, Iterable) and not isinstance(values, str)
        else [values]
        for key, values in (sweep or {}).items()
    }
    return swept | {key: [value] for key, value in (settings or {}).items()}


def _frame(rows: Iterable[Any]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), infer_schema_length=None)
