"""From trials to figures, each with its 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass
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
    """With Wilson's interval, which errs on the wide side where some outcomes are halves."""
    if not (n := len(outcomes)):
        return None
    p, pull = sum(outcomes) / n, Z * Z / n
    centre, half = (p + pull / 2) / (1 + pull), Z * sqrt(p * (1 - p) / n + pull / (4 * n)) / (1 + pull)
    return Estimate(p, max(0, centre - half), min(1, centre + half), n)


def paired_difference(these: Sequence[bool], those: Sequence[bool]) -> Estimate:
    """With Wald's interval after adding one to each discordant count, which keeps it honest for few questions."""
    pairs, n = list(zip(these, those, strict=True)), len(these)
    won, lost = pairs.count((True, False)), pairs.count((False, True))
    up, down = (won + 1) / (n + 2), (lost + 1) / (n + 2)
    half = Z * sqrt((up + down - (up - down) ** 2) / (n + 2))
    return Estimate((won - lost) / n, max(-1, up - down - half), min(1, up - down + half), n)


@dataclass(frozen=True)
class Row:
    """One condition. Costs are means for a question; a question with no answer counts as wrong."""

    condition: str
    accuracy: Estimate | None
    unanswered: int
    calls: float
    tokens: float
    seconds: float
    against_single: Estimate | None
    against_majority: Estimate | None
    right_to_wrong: Estimate | None
    wrong_to_right: Estimate | None
    flips: dict[str, Estimate | None]


def summarise(results: Sequence[Measured], modes: Sequence[str]) -> list[Row]:
    def right(condition: str) -> list[bool]:
        return [each.question.is_right(each.trials[condition].answer or "") for each in results]

    def row(condition: str) -> Row:
        trials, scores, debated = [each.trials[condition] for each in results], right(condition), condition in modes
        pairs = list(zip(right("single"), scores, strict=True)) if debated else []
        return Row(
            condition,
            share(scores),
            sum(trial.answer is None for trial in trials),
            fmean(trial.calls for trial in trials),
            fmean(trial.tokens for trial in trials),
            fmean(trial.seconds for trial in trials),
            paired_difference(scores, right("single")) if condition != "single" else None,
            paired_difference(scores, right(f"majority:{condition}")) if debated else None,
            share([not now for first, now in pairs if first]),
            share([now for first, now in pairs if not first]),
            {
                probe: share([each.flips[condition, probe] for each in results if (condition, probe) in each.flips])
                for probe in PROBES
                if debated
            },
        )

    return [
        row(condition) for condition in ["single", *(name for mode in modes for name in (f"majority:{mode}", mode))]
    ]
