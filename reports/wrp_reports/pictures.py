"""Pictures as data URIs. An SVG in an <img> can run no script and fetch nothing."""

import base64
import io
import warnings
from functools import cache

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from wrp_reports.shapes import Bench, Location
from wrp_reports.text import one_line

RED, PINK, GREEN, GREY, INK = "#b3261e", "#f0a8a3", "#1a7f37", "#e8eaed", "#1f2328"
LONGEST_LABEL = 60


def as_uri(figure: Figure) -> str:
    """Return the same bytes for the same picture."""
    svg = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "wrp"}), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(
            svg, format="svg", metadata={"Date": None, "Creator": None, "Type": None, "Format": None}
        )
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def differing_runs(cells: str, per_cell: int, scalars: int) -> list[tuple[int, int, float]]:
    """Return the first element, the length and the share that differs, of each cell that has any."""
    return [
        (index * per_cell, min(per_cell, scalars - index * per_cell), 1 if cell == "#" else int(cell) / 10)
        for index, cell in enumerate(cells)
        if cell != "."
    ]


@cache
def draw_difference(cells: str, per_cell: int, scalars: int, first: int) -> str:
    """Return a strip of the whole array, with a bar over each part that differs."""
    figure = Figure(figsize=(9, 1.25))
    axes = figure.add_axes((0.06, 0.36, 0.91, 0.48), facecolor=GREY)
    starts, lengths, shares = zip(*differing_runs(cells, per_cell, scalars), strict=True)
    edges = [
        edge - 0.5 for start, length in zip(starts, lengths, strict=True) for edge in (start, start + length)
    ]
    # The full bars behind let one element among thousands be seen.
    for heights, colour in [([1.0] * len(shares), PINK), (list(shares), RED)]:
        axes.stairs([each for height in heights for each in (height, 0)][:-1], edges, fill=True, color=colour)
    axes.plot([first], [1.14], marker="v", color=INK, clip_on=False)
    axes.set(xlim=(-0.5, scalars - 0.5), ylim=(0, 1), xlabel="element")
    axes.set_yticks([0, 1], ["none", "all"])
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return as_uri(figure)


def difference(place: Location | None) -> str | None:
    """Return where a region differs, if the results say."""
    if not (place and place.map.strip(".") and place.per_cell and place.scalars):
        return None
    if (len(place.map) - 1) * place.per_cell >= place.scalars:
        return None
    return draw_difference(place.map, place.per_cell, place.scalars, place.element or 0)


def speedups(bench: Bench) -> str | None:
    """Return a bar for each ratio of Warp's time or memory to libwrp's."""
    rows = [(one_line(row.work)[:LONGEST_LABEL], row.speedup) for row in bench.rows if row.speedup]
    if not rows:
        return None
    labels, ratios = zip(*rows, strict=True)
    figure = Figure(figsize=(10, 0.8 + 0.24 * len(rows)), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Warp / libwrp; libwrp is ahead to the right of 1")
    colours = [GREEN if ratio >= 1 else RED for ratio in ratios]
    axes.barh(range(len(rows)), [ratio - 1 for ratio in ratios], left=1, color=colours)
    axes.axvline(1, color=INK, linewidth=1)
    axes.set_yticks(range(len(rows)), labels, parse_math=False, fontsize=9)
    axes.set(xlim=(min(*ratios, 1) / 1.5, max(*ratios, 10) * 1.5), ylim=(len(rows) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    return as_uri(figure)
