"""How often a leaderboard claims what is not so, and finds what is, on simulated answers.

Each report goes through the leaderboard's own code, with ten videos of twenty questions.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from reeltext.evaluation.results.figures import verdict
from reeltext.evaluation.results.leaderboard import standings_of, with_guessing
from reeltext.evaluation.results.summary import Standing
from reeltext.tasks.baseline import GUESSER
from reeltext.tasks.built_in.needle import NeedleScore
from reeltext.tasks.catalog import TASKS

VIDEOS = np.repeat(np.arange(10), 20)
"""The video of each question."""
_NEEDLE = TASKS["needle"]
_GUESS_RATE, _STRANGER_RATE = 0.06, 0.002
"""A word from the screen is right more often than another question's answer is."""


def measure_verdicts(reports: int, seed: int) -> dict[str, float]:
    """The share of reports that make each claim."""
    draw = np.random.default_rng(seed)

    def boards(*rates: float) -> list[list[Standing]]:
        tables = (table(dict(enumerate(answers(draw, rates)))) for _ in range(reports))
        return [list(leaderboard(scores).values()) for scores in tables]

    def best(board: Sequence[Standing]) -> Standing:
        return next(row for row in board if row.model == "0")

    one_ahead = boards(0.6, *[0.4] * 7)
    return {
        "any_gap_among_eight_equal": fmean(any(r.beats for r in b) for b in boards(*[0.5] * 8)),
        "guessing_above_chance": fmean(guess_is_above_chance(draw) for _ in range(reports)),
        "true_gap_found_between_two": fmean(bool(best(b).beats) for b in boards(0.6, 0.4)),
        "true_gap_found_among_eight": fmean(bool(best(b).beats) for b in one_ahead),
        "true_gaps_found_of_seven": fmean(len(best(b).beats) for b in one_ahead),
    }


def guess_is_above_chance(draw: np.random.Generator) -> bool:
    """Whether `random`, or a model that guesses as it does, is called above chance."""
    guesses = draw.random((2, len(VIDEOS))) < _GUESS_RATE
    scores = table({GUESSER: guesses[0], "guesser": guesses[1]}, chance=_STRANGER_RATE)
    return "better" in map(verdict, leaderboard(scores).values())


def answers(
    draw: np.random.Generator, rates: Sequence[float], videos: NDArray[np.int_] = VIDEOS
) -> NDArray[np.bool_]:
    """Right or wrong, by model and item. Videos differ, and suit some models better."""
    count = videos.max() + 1
    shift = draw.normal(0, 0.1, count)[videos] + draw.normal(0, 0.15, len(videos))
    liking = draw.normal(0, 0.05, (len(rates), count))[:, videos]
    chances: NDArray[np.float64] = np.array(rates)[:, None] + shift + liking
    return draw.random(chances.shape) < chances


def table(
    models: Mapping[object, ArrayLike], chance: float = 0.0, videos: NDArray[np.int_] = VIDEOS
) -> pl.DataFrame:
    """Needle scores from each model's answers, which are by item, or by replicate and item."""
    row = NeedleScore(id="", video_id="", source_hash="", prediction="", answers=("a",))
    runs = pl.concat(
        pl.DataFrame({"anls": run, "source_hash": videos.astype(str)}).with_columns(
            id=pl.int_range(len(run)).cast(pl.String),
            model=pl.lit(str(name)),
            role=pl.lit("baseline" if name == GUESSER else "protocol"),
            replicate=pl.lit(replicate, pl.Int64),
        )
        for name, own in models.items()
        for replicate, run in enumerate(np.atleast_2d(own).astype(float))
    )
    blank = _NEEDLE.scores.frame([row])[[0] * runs.height]
    return blank.with_columns(
        *runs.get_columns(),
        domain=pl.lit("d"),
        status=pl.lit("ok"),
        missed=runs["anls"] == 0,
        chance_anls=pl.lit(chance),
    )


def leaderboard(scores: pl.DataFrame) -> dict[str, Standing]:
    """The overall rows, by model."""
    rows = standings_of({"needle": with_guessing(_NEEDLE, scores)})
    return {row.model: row for row in rows if row.overall}
