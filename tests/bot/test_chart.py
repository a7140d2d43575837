"""How a chart is drawn. A letter that no font has would raise a warning, which fails a test."""

import subprocess
import sys
from itertools import combinations

import pytest
from matplotlib.text import Text

from bot.discord import renderer as discord_renderer
from bot.slack import renderer as slack_renderer
from bot.views import plot
from bot.views.chart import caption, draw
from bot.views.posts import Post
from engine.record.verdict import Chart
from engine.text.parts import part

LONG = "A name that goes on for far longer than any picture is wide, number"


def chart(x, kind="line", series=None, title="Cost"):
    series = series or {"cost": [1_000_000 + 9_000 * number for number in range(len(x))]}
    return Chart(title=title, description="It rises.", kind=kind, x_name="when", x=x, series=series, source="L1")


def texts(figure):
    (axes,) = figure.axes
    figure.draw_without_rendering()
    shown = [*figure.texts, *figure.legends[0].texts, axes.xaxis.label, axes.yaxis.label]
    for axis in (axes.xaxis, axes.yaxis):
        low, high = sorted(axis.get_view_interval())
        shown += [
            tick.label1 for tick in axis.get_major_ticks(len(axis.get_majorticklocs())) if low <= tick.get_loc() <= high
        ]
    return [each for each in shown if each.get_text()]


@pytest.mark.parametrize(
    ("x", "gaps"),
    [
        (["10", "1,000", "20"], [10, 980]),
        (["2027-01", "2027-02", "2027-04"], [31, 59]),
        (["2027-01-01", "2027-01-02 12:00:00", "2027-01-09"], [1.5, 6.5]),
        (["May", "June", "2027-13"], [1, 1]),
    ],
)
def test_numbers_and_dates_are_spaced_truthfully(x, gaps):
    with plot.drawn(chart(x)) as (figure, _):
        first, second, third = figure.axes[0].lines[0].get_xdata()
    assert [second - first, third - second] == gaps


def test_bars_begin_at_zero_and_only_years_have_no_separator():
    with plot.drawn(chart(["2025", "2026", "2027"], "bar")) as (figure, _):
        assert {"0", "1,000,000", "2026"} <= set(map(Text.get_text, texts(figure)))


def test_a_models_words_stay_words():
    series = {"_own": [1, 2, 3], r"$\nope{ or $5": [3, 2, 1]}
    with plot.drawn(chart(["$a^$", "b", "c"], series=series, title="$5^ or ^$9")) as (figure, _):
        assert {*series, "$a^$", "$5^ or ^$9"} <= set(map(Text.get_text, texts(figure)))


@pytest.mark.parametrize(
    ("kind", "x"),
    [
        ("bar", [f"{LONG} {number}" for number in range(100)]),
        ("bar", [f"{LONG} {number}" for number in range(10)]),
        ("line", [str(number * 10**9) for number in range(100)]),
        ("line", [f"2027-{month:02}-{day:02}" for month in range(1, 5) for day in range(1, 26)]),
    ],
)
def test_labels_stay_in_the_picture_and_apart(kind, x):
    series = {f"{LONG} {number}": [number * 10**6] * len(x) for number in range(4)}
    with plot.drawn(chart(x, kind, series, title=LONG)) as (figure, _):
        boxes = [each.get_window_extent() for each in texts(figure)]
        assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


async def test_names_that_no_font_can_draw_are_numbered_and_given_under_the_picture(monkeypatch):
    monkeypatch.setattr(plot, "_installed_fonts", list)
    korean = chart(["1", "2", "3"], series={"매출": [1, 2, 3], "비용": [2, 2, 2]}, title="월별 손익")
    drawing = await draw(korean)
    assert drawing.words == "월별 손익 · (1) 매출 · (2) 비용"
    post = Post([part("text", "답"), caption(korean)], chart=korean)
    for renderer in (slack_renderer, discord_renderer):
        (page,) = renderer.pages(post)
        assert drawing.words in str(page.picture.body(drawing, "F00000001"))


def test_matplotlib_is_loaded_on_first_use_and_needs_no_home(tmp_path):
    (home := tmp_path / "not a folder").touch()
    script = (
        "import sys, bot.views.exports, bot.views.chart as c, bot.eval.accuracy_report\n"
        "assert 'matplotlib' not in sys.modules\n"
        "assert c.start_drawing(c.Chart.model_validate_json(sys.argv[1])).result().png"
    )
    command = [sys.executable, "-c", script, chart(["a", "b", "c"]).model_dump_json()]
    subprocess.run(command, env={"HOME": str(home), "TMPDIR": str(tmp_path)}, check=True)
