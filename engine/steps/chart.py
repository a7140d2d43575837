"""Makes the answer's chart from a tool's result. The writer picks the result and its columns, and types no figure."""

import math
from collections.abc import Mapping
from typing import Literal

from engine.checks.typed import was_typed
from engine.record.tool_results import ToolResult
from engine.record.verdict import Chart
from engine.speakers.schema import Answer, Name, line, several
from engine.text.plain import clip

FEWEST_ROWS = 3
MOST_ROWS = 100
MOST_SERIES = 4


class WantedChart(Answer):
    source: str = line("The id of the tool result.", 12)
    kind: Literal["line", "bar"] = "line"
    x: str = line("The name of the column along the bottom.", 40)
    y: list[Name] = several("The names of the columns to draw, all in one unit.", 1, MOST_SERIES)
    title: str = line("What the chart shows, with the unit.", 70)
    description: str = line("The one thing to see in it, for someone who cannot see it.", 160)


def chart_of(wanted: WantedChart, results: Mapping[str, ToolResult]) -> Chart | None:
    """Returns the chart, or None unless the result is whole and has one plain, computed number for each point."""
    result = results.get(wanted.source)
    if result is None or not result.computed or result.cut or not 0 < len(wanted.y) <= MOST_SERIES:
        return None
    rows = [row for row in map(_cells, result.result.splitlines()) if {wanted.x, *wanted.y} <= row.keys()]
    x = [row[wanted.x] for row in rows]
    if not FEWEST_ROWS <= len(x) <= MOST_ROWS or len(set(x)) < len(x):
        return None
    try:
        series = {name: [float(row[name]) for row in rows] for name in wanted.y}
    except ValueError:
        return None
    if not all(math.isfinite(value) for values in series.values() for value in values):
        return None
    if was_typed(" ".join(row[name] for row in rows for name in wanted.y), result.query):
        return None
    return Chart(
        title=clip(wanted.title, 100),
        description=clip(wanted.description, 300),
        kind=wanted.kind,
        x_name=wanted.x,
        x=x,
        series=series,
        source=result.id,
    )


def _cells(row: str) -> dict[str, str]:
    """Reads a line of the form `month: May | cost: 1200`."""
    pairs = [cell.partition(": ") for cell in row.split(" | ")]
    return {name.strip(): value.strip() for name, _, value in pairs}
