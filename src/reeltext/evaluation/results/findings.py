"""What a board shows, in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reeltext.evaluation.results.boards import Board
from reeltext.evaluation.results.figures import against_chance, counted, figure, metric_of, title_of
from reeltext.evaluation.results.outcomes import OUTCOMES
from reeltext.evaluation.results.summary import RANKED, Standing
from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.tasks.rows import CITING
from reeltext.tasks.task import GROUNDED_ACCURACY

_MAX_MODELS_NAMED = 3
_APART = {"guided": "With text-guided frames", "agent": "Looking for itself"}


def findings(board: Board) -> list[str]:
    """Who leads, whether that is real, whether they beat chance, and why they miss."""
    rankings = {role: ranking for role in RANKED if (ranking := board.ranking(role))}
    if not (ranked := next(iter(rankings.values()), None)):
        return ["No model is scored yet, only baselines."]
    if not board.headline:
        return [board.warning, *_chance(ranked)]
    found = [*_lead(ranked), *_other_gaps(board, ranked[0]), *_chance(ranked), *_cause(ranked[0])]
    for role, (best, *_rest) in list(rankings.items())[1:]:
        found.append(f"{_APART[role]}, ranked apart, {best.model} scores {_score(best)}.")
    return [*found, *_grounded(board), *_origins(board, ranked[0].role)]


def _lead(ranked: Sequence[Standing]) -> Iterator[str]:
    best, *rest = ranked
    basis = f"{_score(best)} on {counted(best.n, 'item')}"
    basis += f" from {counted(best.n_videos, 'video')}" * bool(best.n_videos)
    if not rest:
        yield f"{best.model} scores {basis}."
    elif tied := [row.model for row in rest if row.value == best.value]:
        yield f"{_listed([best.model, *tied])} tie at {basis}."
    else:
        yield f"{best.model} leads with {basis}."
        yield _gap(best, rest[0].model)


def _gap(best: Standing, second: str) -> str:
    if best.gap is None:
        return f"It shares no answered item with {second}, so the lead cannot be tested."
    if best.gap_ci_low is None:
        return f"Its lead over {second} cannot be tested with fewer than {MIN_CLUSTERS} videos."
    if metric_of(best).sign * best.gap <= 0:
        return f"On the items that both answered, it is not ahead of {second}."
    lead = f"Its lead of {figure(best, abs(best.gap))} over {second}"
    if best.gap_real:
        return f"{lead} is real."
    among_many = best.gap_ci_low * (best.gap_ci_high or 0) > 0
    return f"{lead} is unproven: {'among so many comparisons, ' * among_many}it could be luck."


def _other_gaps(board: Board, best: Standing) -> Iterator[str]:
    """A real lead on another metric, where the headline shows none or has another leader."""
    leads = defaultdict(list)
    for metric in board.listed:
        top = next(iter(board.ranking(best.role, metric)), None)
        if top and top.gap_real and (top.model != best.model or not best.gap_real):
            leads[top.model, top.next_model].append(f"“{title_of(metric)}”")
    for (model, second), titles in leads.items():
        yield f"On {_listed(titles)}, {model} leads {second} by a real gap."


def _chance(ranked: Sequence[Standing]) -> Iterator[str]:
    groups = defaultdict(list)
    for row in ranked:
        groups[against_chance(row)].append(row.model)
    level = f", which is {figure(ranked[0], ranked[0].chance)}"
    for words, models in groups.items():
        who = _listed(models) if len(groups) > 1 else _all_of(len(models))
        if words:
            yield f"{who} {'is' if len(models) == 1 else 'are'} {words}{level}."
            level = ""
        elif ranked[0].chance is not None and ranked[0].n_videos:
            yield f"{who} cannot be told from chance with fewer than {MIN_CLUSTERS} videos."


def _cause(best: Standing) -> Iterator[str]:
    if best.main_cause:
        _name, meaning, remedy = OUTCOMES[best.main_cause]
        if best.main_cause == "unreadable" and best.full_size:
            remedy = "It already has the frames at their full size."
        share = (
            f"{best.n_main_cause:,} of {best.model}'s {counted(best.n_missed, 'miss', 'misses')}"
        )
        yield f"In {share}, {meaning}. {remedy}".strip()


def _grounded(board: Board) -> Iterator[str]:
    for role in CITING:
        for best in board.ranking(role, GROUNDED_ACCURACY)[:1]:
            yield (
                f"Where an answer must also point at the right moment, {best.model} scores "
                f"{_score(best)}."
            )


def _origins(board: Board, role: str) -> Iterator[str]:
    tops = (next(iter(board.ranking(role, tag=tag)), None) for tag in board.pooled)
    parts = [
        f"{figure(top, top.value)} on {top.n:,} {top.tag.removeprefix('origin:')} ({top.model})"
        for top in tops
        if top and top.tag
    ]
    if len(parts) > 1:
        yield f"These scores pool items of several origins. Apart, the best is {_listed(parts)}."


def _score(row: Standing) -> str:
    notes = [title_of(metric_of(row)), *["lower is better"] * metric_of(row).lower_is_better]
    if row.ci_low is not None:
        notes.append(f"95% interval {figure(row, row.ci_low)} to {figure(row, row.ci_high)}")
    if row.spread is not None:
        notes.append(f"standard deviation {figure(row, row.spread)} over {row.repeats} runs")
    return f"{figure(row, row.value)} ({'; '.join(notes)})"


def _all_of(count: int) -> str:
    return {1: "It", 2: "Both"}.get(count, f"All {count}")


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MAX_MODELS_NAMED + 1:
        names = [*names[:_MAX_MODELS_NAMED], f"{len(names) - _MAX_MODELS_NAMED} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
