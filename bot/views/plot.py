"""Draws a chart with matplotlib. Only the drawing thread of `chart.py` imports this."""

import io
import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise

import matplotlib
from matplotlib import dates, font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import MaxNLocator
from rich.cells import cell_len

from engine.record.verdict import Chart
from jobs.service import Drawing

WIDTH = 5  # inches. A phone shows about 72 pixels of each, so a point of type is a pixel there.
HEIGHT = 3.6
DOTS_PER_INCH = 200
FONT = "DejaVu Sans"  # it comes with matplotlib
# Colours of Okabe and Ito's palette for colour-blind readers. Each series differs in its pattern too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#555555")
DASHES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D")
HATCHES = ("", "////", "....", "xxxx")
MOST_MARKED_POINTS = 25
MOST_NAMES_BELOW = 10
MOST_NAMES_BESIDE = 20
CELLS_ACROSS = 40  # of text, in the picture's width
STYLE = {
    "font.size": 11,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "axes.axisbelow": True,
    "grid.color": "#dddddd",
    "legend.frameon": False,
    "hatch.color": "white",
}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d{3}){1,4})(\.\d+)?(e-\d+)?")
_DATE = re.compile(r"\d{4}-\d\d(-\d\d.*)?")


def plot(chart: Chart) -> Drawing:
    with drawn(chart) as (figure, words):
        figure.savefig(png := io.BytesIO(), format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    return Drawing(png.getvalue(), words)


@contextmanager
def drawn(chart: Chart) -> Iterator[tuple[Figure, str]]:
    """Yields the chart's figure, and the words that must stand under it because no font has their letters."""
    labels = _Labels([chart.title, chart.x_name, *chart.series, *chart.x])
    with style.context(["default", STYLE | {"font.family": labels.fonts}]):
        figure = Figure((WIDTH, HEIGHT), layout="constrained")
        axes = figure.subplots()
        if title := labels.title(chart.title):
            figure.suptitle(title, fontsize=12.5, x=0.02, horizontalalignment="left")
        names = [labels.of(name, CELLS_ACROSS) for name in chart.series]
        if chart.kind == "bar" and not (_numbers(chart.x) or _days(chart.x)):
            handles = _bars_beside_names(figure, axes, chart, labels)
        else:
            handles = _along_the_bottom(figure, axes, chart, labels)
        in_a_row = sum(cell_len(name) + 7 for name in names) <= CELLS_ACROSS + 7
        columns = len(names) if in_a_row else 1
        figure.legend(handles, names, loc="outside lower center", ncols=columns, columnspacing=1)
        more_lines = title.count("\n") + len(names) // columns - 1
        figure.set_figheight(figure.get_figheight() + 0.22 * more_lines)
        _thin_out(figure, axes)
        yield figure, " · ".join(labels.undrawn)


class _Labels:
    """Fits texts into the picture. One that no font can draw is replaced by a number, and listed in `undrawn`."""

    def __init__(self, texts: list[str]) -> None:
        self.fonts = [FONT]
        self.undrawn: list[str] = []
        self._numbered = 0
        self._missing = _lacking(font_manager.findfont(FONT), set("".join(map(_one_line, texts))))
        for font in _installed_fonts() if self._missing else ():
            with suppress(OSError, RuntimeError):  # it was removed since matplotlib listed it
                if (missing := _lacking(font.fname, self._missing, font.index)) != self._missing:
                    self.fonts.append(font.name)
                    self._missing = missing
            if not self._missing:
                break

    def title(self, text: str) -> str:
        text = _one_line(text)
        if self._missing.intersection(text):
            self.undrawn.append(text)
            return ""
        return _wrapped(text, CELLS_ACROSS)

    def of(self, text: str, cells: int) -> str:
        text = _one_line(text)
        if not self._missing.intersection(text):
            return _shortened(text, cells)
        self._numbered += 1
        self.undrawn.append(f"({self._numbered}) {_shortened(text, 2 * CELLS_ACROSS)}")
        return f"({self._numbered})"


@cache
def _installed_fonts() -> list[font_manager.FontEntry]:
    """Lists the machine's regular fonts, those without serifs first."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # matplotlib's cache never learns of new fonts; some it cannot use
            manager.addfont(path)
    fonts = []
    for font in manager.ttflist:
        # These have a glyph for a letter that is not that letter: a box, or one of TeX's symbols.
        misleading = "lastresort" in font.name.lower().replace(" ", "") or matplotlib.get_data_path() in font.fname
        if font.style == "normal" and font.weight in (400, "normal") and not misleading:
            fonts.append(font)
    return sorted(fonts, key=lambda font: (not re.search("Sans|Gothic", font.name), font.name))


def _lacking(path: str, letters: set[str], face: int = 0) -> set[str]:
    font = FT2Font(path, face_index=face)
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(unicodedata.normalize("NFC", text).split())))


def _wrapped(text: str, cells: int) -> str:
    return textwrap.fill(text, max(1, cells * len(text) // max(1, cell_len(text))))


def _shortened(text: str, cells: int) -> str:
    """Cuts out the middle, since names that begin alike tend to differ at the end."""
    if cell_len(text) <= cells:
        return text
    half = (cells - 1) * len(text) // cell_len(text) // 2
    return f"{text[:half]}…{text[-half:]}"


def _numbers(x: list[str]) -> list[float]:
    """Reads the values as numbers. Empty unless all are numbers, and all differ."""
    if not all(map(_NUMBER.fullmatch, x)):
        return []
    numbers = [float(each.replace(",", "")) for each in x]
    return numbers if len(set(numbers)) == len(x) else []


def _days(x: list[str]) -> list[float]:
    """Reads ISO months, dates or times as days since 1970. Empty unless all are such, and all differ."""
    if not all(map(_DATE.fullmatch, x)):
        return []
    try:
        times = [datetime.fromisoformat(f"{each}-01" if len(each) == len("2027-01") else each) for each in x]
    except ValueError:
        return []
    days = [each.replace(tzinfo=each.tzinfo or UTC).timestamp() / 86_400 for each in times]
    return days if len(set(days)) == len(x) else []


def _with_separators(value: float, _: object) -> str:
    return f"{value + 0:,.13g}"


def _along_the_bottom(figure: Figure, axes: Axes, chart: Chart, labels: _Labels) -> list[Artist]:
    axes.set_xlabel(labels.of(chart.x_name, CELLS_ACROSS - 6))
    axes.yaxis.set_major_formatter(_with_separators)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    if x := _numbers(chart.x):
        whole = all(each.is_integer() for each in x)
        years = whole and min(x) >= 1900 and max(x) <= 2100
        axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole))
        axes.xaxis.set_major_formatter("{x:.0f}" if years else _with_separators)
    elif x := _days(chart.x):
        _mark_dates(axes, chart, x)
    else:
        x = list(range(len(chart.x)))
        named = range(0, len(x), math.ceil(len(x) / MOST_NAMES_BELOW))
        names = [labels.of(chart.x[at], 18) for at in named]
        if max(map(cell_len, names)) * len(names) > CELLS_ACROSS - 6:
            axes.set_xticks(named, names, rotation=50, horizontalalignment="right", rotation_mode="anchor")
            figure.set_figheight(HEIGHT + 0.06 * max(map(cell_len, names)))
        else:
            axes.set_xticks(named, names)
    return _bars(axes, chart, x, upright=True) if chart.kind == "bar" else _lines(axes, chart, x)


def _mark_dates(axes: Axes, chart: Chart, days: list[float]) -> None:
    """Labels the bottom with dates in figures, which are the same in every language."""
    locator = dates.AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
    formatter = dates.AutoDateFormatter(locator)  # type: ignore[no-untyped-call]
    formatter.scaled |= dict.fromkeys((1 / 24, 1 / 1_440), "%H:%M\n%Y-%m-%d")
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(formatter)
    if len(days) <= 3:  # or it would mark the hours between three days
        axes.set_xticks(days, [each.replace(" ", "\n") for each in chart.x])


def _lines(axes: Axes, chart: Chart, x: list[float]) -> list[Artist]:
    handles: list[Artist] = []
    for number, values in enumerate(chart.series.values()):
        marker = MARKERS[number] if len(x) <= MOST_MARKED_POINTS else ""
        across, up = zip(*sorted(zip(x, values, strict=True)), strict=True)
        handles += axes.plot(across, up, color=COLOURS[number], linestyle=DASHES[number], marker=marker, linewidth=2)
    return handles


def _bars(axes: Axes, chart: Chart, x: list[float], *, upright: bool) -> list[Artist]:
    """Draws bars from zero, with the series side by side."""
    count = len(chart.series)
    thickness = 0.8 * min(later - earlier for earlier, later in pairwise(sorted(x))) / count
    draw = axes.bar if upright else axes.barh
    handles: list[Artist] = []
    for number, values in enumerate(chart.series.values()):
        places = [each + thickness * (number - (count - 1) / 2) for each in x]
        bars = draw(places, values, thickness, color=COLOURS[number], hatch=HATCHES[number])
        for bar in bars:
            bar.set_snap(False)  # or one that is thinner than a pixel vanishes
        handles.append(bars[0])
    (axes.axhline if upright else axes.axvline)(0, color="black", linewidth=0.8)
    return handles


def _bars_beside_names(figure: Figure, axes: Axes, chart: Chart, labels: _Labels) -> list[Artist]:
    """Draws the bars lying down, which leaves room for long names."""
    axes.set_ylabel(labels.of(chart.x_name, CELLS_ACROSS - 16))
    named = range(0, len(chart.x), math.ceil(len(chart.x) / MOST_NAMES_BESIDE))
    cells = 36 if len(named) <= MOST_NAMES_BESIDE / 2 else 18
    names = [_wrapped(labels.of(chart.x[at], cells), 18) for at in named]
    lines = max(name.count("\n") + 1 for name in names)
    row = max(0.2 * lines + 0.05, 0.1 * len(chart.series))
    figure.set_figheight(max(HEIGHT, 1.3 + row * len(named)))
    axes.set_yticks(named, names)
    axes.set_ylim(len(chart.x) - 0.4, -0.6)  # the first at the top
    axes.xaxis.set_major_formatter(_with_separators)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    return _bars(axes, chart, list(range(len(chart.x))), upright=False)


def _thin_out(figure: Figure, axes: Axes) -> None:
    """Keeps only every second or third label along the bottom, if they would touch."""
    figure.draw_without_rendering()
    low, high = axes.get_xlim()
    shown = [each for each in axes.get_xticklabels() if low <= each.get_position()[0] <= high]
    if any(each.get_rotation() for each in shown):
        return
    boxes = [each.get_window_extent().padded(4) for each in shown]
    step = 1
    while any(left.overlaps(right) for left, right in pairwise(boxes[::step])):
        step += 1
    kept = shown[::step]
    axes.set_xticks([each.get_position()[0] for each in kept], [each.get_text() for each in kept])
