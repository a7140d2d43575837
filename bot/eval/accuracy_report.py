"""Shows the results on questions with known answers, as tables and as a plot."""

from collections.abc import Sequence
from html import escape

from engine.evaluation.statistics import Estimate, Row
from engine.evaluation.trials import PROBES
from engine.text.parts import Part, part

LEFT = 270
WIDTH = 420
LINE = 28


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


def plot(rows: Sequence[Row]) -> str:
    """Draws an SVG with a dot and its interval for each figure."""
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
    shapes = []
    y = 0
    for title, figures in panels.items():
        if not (known := [(label, estimate) for label, estimate in figures if estimate]):
            continue
        y += LINE + 8
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{title}</text>')
        for tick in range(0, 101, 25):
            x = LEFT + WIDTH * tick / 100
            shapes.append(
                f'<path d="M{x},{y + 8} v{LINE * len(known)}" stroke="#ddd"/>'
                f'<text x="{x}" y="{y}" text-anchor="middle" fill="#666">{tick}%</text>'
            )
        for label, estimate in known:
            y += LINE
            low, value, high = (LEFT + WIDTH * each for each in (estimate.low, estimate.value, estimate.high))
            shapes.append(f'<text x="{LEFT - 12}" y="{y}" text-anchor="end">{escape(label)}</text>')
            shapes.append(
                f'<path d="M{low:.1f},{y - 4} H{high:.1f}" stroke="#2f62c9" stroke-width="2"/>'
                f'<circle cx="{value:.1f}" cy="{y - 4}" r="5" fill="#2f62c9"/>'
            )
    box = f"0 0 {LEFT + WIDTH + 30} {y + LINE}"
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="{box}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg {frame}><rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>\n"])
