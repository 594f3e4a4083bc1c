"""The look that all plots share. They are made without pyplot, so they need no screen."""

import io
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from uno_env.inputs.checks import printable
from uno_env.inputs.files import write_atomically

COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MOST_PANELS_ACROSS, MOST_LABELS = 3, 16


def new_plot(title: str, size: tuple[float, float] = (7, 4)) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, dpi=110, layout="constrained")
    return figure, _styled(figure.subplots(), title)


def new_panels(title: str, names: list[str]) -> tuple[Figure, list[Axes]]:
    across = min(max(len(names), 1), MOST_PANELS_ACROSS)
    down = max(math.ceil(len(names) / across), 1)
    figure = Figure(figsize=(max(4.5 * across, 7), 1.2 + 3.3 * down), dpi=110, layout="constrained")
    figure.suptitle(literal(title))
    return figure, [_styled(figure.add_subplot(down, across, i + 1), name) for i, name in enumerate(names)]


def _styled(axes: Axes, title: str) -> Axes:
    axes.set_title(literal(title), loc="left", wrap=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)
    return axes


def curve(
    axes: Axes, rates: Mapping[Any, Mapping[str, Any]], color: str, label: str, line: str = "win_rate"
) -> None:
    """At each x, the value of `line` in a band from `low` to `high`."""
    middle, low, high = ([rate[key] for rate in rates.values()] for key in (line, "low", "high"))
    axes.plot(list(rates), middle, color=color, marker=".", label=literal(label))
    axes.fill_between(list(rates), low, high, color=color, alpha=0.2, linewidth=0)


def span(values: Sequence[float]) -> dict[str, float]:
    return {"mean": fmean(values), "low": min(values), "high": max(values)}


def win_rate_axes(axes: Axes, across: str, even_shares: Iterable[float]) -> None:
    for share in even_shares:
        axes.axhline(share, color="grey", linestyle="--", linewidth=1, label="even share")
    axes.set(xlabel=across, ylabel="win rate", ylim=(0, 1), xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def legend_below(figure: Figure) -> None:
    """One entry for each label, whichever panels have it. More than would fit get none."""
    lines = {
        str(line.get_label()): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]
    }
    if 0 < len(lines) <= MOST_LABELS:
        across = max(int(9 * figure.get_figwidth()) // (max(map(len, lines)) + 6), 1)
        figure.legend(lines.values(), lines, loc="outside lower center", ncols=across, frameon=False)


def literal(text: str) -> str:
    """Matplotlib reads `$...$` as mathematics."""
    return printable(text).replace("$", r"\$")


def save(figure: Figure, path: Path) -> None:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format="png")
    write_atomically(path, image.getvalue())
