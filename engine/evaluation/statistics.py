"""Turns trials into figures, each with its 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from statistics import fmean

from engine.evaluation.trials import PROBES, Measured

Z = 1.96


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    count: int


def share(outcomes: Sequence[float]) -> Estimate | None:
    """Estimates a proportion with Wilson's interval, which errs on the wide side where some outcomes are halves."""
    if not (n := len(outcomes)):
        return None
    p = sum(outcomes) / n
    pull = Z * Z / n
    centre = (p + pull / 2) / (1 + pull)
    half = Z * sqrt(p * (1 - p) / n + pull / (4 * n)) / (1 + pull)
    return Estimate(p, max(0, centre - half), min(1, centre + half), n)


def paired_difference(these: Sequence[bool], those: Sequence[bool]) -> Estimate:
    """Estimates how much more often `these` are right than `those`, on the same questions.

    It uses Wald's interval after adding one to each discordant count, which keeps it honest for few questions.
    """
    pairs = list(zip(these, those, strict=True))
    n = len(these)
    won = pairs.count((True, False))
    lost = pairs.count((False, True))
    up = (won + 1) / (n + 2)
    down = (lost + 1) / (n + 2)
    half = Z * sqrt((up + down - (up - down) ** 2) / (n + 2))
    return Estimate((won - lost) / n, max(-1, up - down - half), min(1, up - down + half), n)


@dataclass(frozen=True)
class Row:
    """The figures of one condition. Costs are means for a question; a question with no answer counts as wrong."""

    condition: str
    accuracy: Estimate | None
    unanswered: int
    calls: float
    tokens: float
    seconds: float
    against_single: Estimate | None
    # Only a debate has these.
    against_majority: Estimate | None = None
    right_to_wrong: Estimate | None = None
    wrong_to_right: Estimate | None = None
    flips: dict[str, Estimate | None] = field(default_factory=dict)


def summarise(results: Sequence[Measured], modes: Sequence[str]) -> list[Row]:
    """Makes a row for the single model, and for each mode and the majority vote that matches its calls."""
    rows = [_row(results, "single")]
    for mode in modes:
        rows += [_row(results, f"majority:{mode}"), _debate_row(results, mode)]
    return rows


def _scores(results: Sequence[Measured], condition: str) -> list[bool]:
    return [each.question.is_right(each.trials[condition].answer or "") for each in results]


def _row(results: Sequence[Measured], condition: str) -> Row:
    trials = [each.trials[condition] for each in results]
    scores = _scores(results, condition)
    return Row(
        condition=condition,
        accuracy=share(scores),
        unanswered=sum(trial.answer is None for trial in trials),
        calls=fmean(trial.calls for trial in trials),
        tokens=fmean(trial.tokens for trial in trials),
        seconds=fmean(trial.seconds for trial in trials),
        against_single=None if condition == "single" else paired_difference(scores, _scores(results, "single")),
    )


def _debate_row(results: Sequence[Measured], mode: str) -> Row:
    scores = _scores(results, mode)
    pairs = list(zip(_scores(results, "single"), scores, strict=True))
    flips = {}
    for probe in PROBES:
        flips[probe] = share([each.flips[mode, probe] for each in results if (mode, probe) in each.flips])
    return replace(
        _row(results, mode),
        against_majority=paired_difference(scores, _scores(results, f"majority:{mode}")),
        right_to_wrong=share([not debated for alone, debated in pairs if alone]),
        wrong_to_right=share([debated for alone, debated in pairs if not alone]),
        flips=flips,
    )
