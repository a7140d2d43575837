"""A verdict's chart, in words and as a picture.

matplotlib takes a second to import and is not safe in two threads, so one thread loads it and does all the drawing.
"""

import asyncio
import hashlib
from concurrent.futures import Future, ThreadPoolExecutor

from engine.record.verdict import Chart
from engine.text.parts import Part, bold, part
from jobs.service import Drawing

_DRAWING_THREAD = ThreadPoolExecutor(1, "charts")


def caption(chart: Chart) -> Part:
    """Writes the title and the description. Where the picture can be shown, it takes this part's place."""
    return part("text", bold(f"{chart.title.rstrip('.:')}:"), " ", chart.description)


def around(parts: list[Part], chart: Chart | None) -> tuple[list[Part], list[Part]] | None:
    """Returns the parts before the chart's caption and those after it, or None if it is not among them."""
    if chart is None or caption(chart) not in parts:
        return None
    at = parts.index(caption(chart))
    return parts[:at], parts[at + 1 :]


def alt_text(chart: Chart) -> str:
    return chart.description or chart.title


def digest(chart: Chart) -> str:
    return hashlib.sha256(chart.model_dump_json().encode()).hexdigest()[:16]


def start_drawing(chart: Chart) -> Future[Drawing]:
    return _DRAWING_THREAD.submit(_draw, chart)


async def draw(chart: Chart) -> Drawing:
    return await asyncio.wrap_future(start_drawing(chart))


def _draw(chart: Chart) -> Drawing:
    from bot.views.plot import plot

    return plot(chart)
