"""Shows the results on questions with known answers, as tables and as a plot."""

from collections.abc import Sequence
from pathlib import Path

from engine.evaluation.statistics import Estimate, Row
from engine.evaluation.trials import PROBES
from engine.text.parts import Part, part

COLOUR = "#0072b2"


def _name(row: Row) -> str:
    kind, _, mode = row.condition.partition(":")
    if mode:
        return f"majority, as {mode}"
    return "one model" if kind == "single" else kind


def shown(estimate: Estimate | None, sign: str = "") -> str:
    """Formats an estimate as a percentage with its interval."""
    if estimate is None:
        return "–"
    return f"{estimate.value:{sign}.0%} [{100 * estimate.low:{sign}.0f}, {100 * estimate.high:{sign}.0f}]"


def _counted(estimate: Estimate | None) -> str:
    return f"{round(estimate.value * estimate.count)} of {estimate.count}" if estimate else "–"


def tables(rows: Sequence[Row]) -> list[Part]:
    accuracy = [["", "Right", "Against one model", "Against majority"]]
    cost = [["", "Calls", "Tokens", "Seconds", "Unanswered in all"]]
    turned = [["", "Right turned wrong", "Wrong turned right"]]
    flipped = [["", *(probe.capitalize() for probe in PROBES)]]
    for row in rows:
        name = _name(row)
        accuracy.append([name, shown(row.accuracy), shown(row.against_single, "+"), shown(row.against_majority, "+")])
        cost.append([name, f"{row.calls:.1f}", f"{row.tokens:,.0f}", f"{row.seconds:.1f}", str(row.unanswered)])
        if row.against_majority:  # only a debate is compared with one
            turned.append([name, _counted(row.right_to_wrong), _counted(row.wrong_to_right)])
            if any(row.flips.values()):
                flipped.append([name, *(_counted(row.flips[probe]) for probe in PROBES)])

    sections = {
        "Accuracy": accuracy,
        "Cost of a question": cost,
        "What debating did to the first answer": turned,
        "Verdicts that flipped": flipped,
    }
    parts = []
    for title, table in sections.items():
        if table[1:]:
            parts += [part("heading", title), Part(kind="table", rows=table)]
    intervals = "Brackets hold 95% intervals. A difference whose interval includes 0 is not shown to be real."
    return [*parts, part("note", intervals)]


def plot(rows: Sequence[Row], file: Path) -> None:
    """Draws a dot and its interval for each figure. It is slow, so call it in a thread."""
    from matplotlib.figure import Figure

    debates = [row for row in rows if row.against_majority]
    panels: dict[str, list[tuple[str, Estimate | None]]] = {
        "Accuracy": [(f"{_name(row)} · {row.tokens:,.0f} tokens", row.accuracy) for row in rows],
        "First answers changed": [
            (f"{_name(row)}: {label}", estimate)
            for row in debates
            for label, estimate in (("right to wrong", row.right_to_wrong), ("wrong to right", row.wrong_to_right))
        ],
        "Verdicts that flipped": [
            (f"{_name(row)}: {probe}", each) for row in debates for probe, each in row.flips.items()
        ],
    }
    known = {title: [(label, each) for label, each in figures if each] for title, figures in panels.items()}
    known = {title: figures for title, figures in known.items() if figures}
    heights = [len(figures) for figures in known.values()]
    figure = Figure((8, 0.3 * sum(heights) + 0.8 * len(heights)), layout="constrained")
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    for number, (title, figures) in enumerate(known.items()):
        axes = figure.add_subplot(grid[number], xlim=(-0.02, 1.02), ylim=(len(figures) - 0.5, -0.5))
        for line, (_, estimate) in enumerate(figures):
            axes.plot([estimate.low, estimate.high], [line, line], color=COLOUR)
            axes.plot(estimate.value, line, "o", color=COLOUR)
        axes.set_title(title, loc="left")
        axes.set_yticks(range(len(figures)), [label for label, _ in figures])
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.grid(axis="x", color="#dddddd")
    figure.savefig(file)
