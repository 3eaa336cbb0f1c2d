"""Draw an explanation."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .base.extras import require

require("plot", "matplotlib")

from matplotlib import dates, pyplot  # noqa: E402
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.ticker import MaxNLocator  # noqa: E402

if TYPE_CHECKING:
    from .explanation import Explanation

_FUTURE_COLOUR = "#d9541e"
_MOST_EFFECTS = 5


def plot_explanation(explanation: Explanation) -> Figure:
    """The image and the reconstruction side by side, above the series and any effects."""
    panels = 3 if explanation.effects else 2
    layout: Any = [["seen", "painted"], ["series", "series"], ["effects", "effects"]]
    figure, axes = pyplot.subplot_mosaic(
        layout[:panels],
        figsize=(10, 1.6 + 2 * panels),
        height_ratios=[2, 3, 2][:panels],
        layout="constrained",
    )
    masked = np.full_like(explanation.reconstruction, np.nan)
    masked[:, : explanation.image.shape[1]] = explanation.image
    _draw_image(axes["seen"], masked, explanation, "What the network saw")
    _draw_image(axes["painted"], explanation.reconstruction, explanation, "What it painted")
    axes["seen"].set_ylabel(
        "step in the period" if explanation.fold == explanation.period else "step in the column"
    )
    times = _draw_series(axes["series"], explanation)
    if explanation.effects:
        axes["effects"].sharex(axes["series"])
        _draw_effects(axes["effects"], explanation, times)
    return figure


def _draw_image(axes: Axes, pixels: np.ndarray, explanation: Explanation, title: str) -> None:
    seen, column = explanation.image.shape[1], explanation.pixels_per_column
    extent = (-seen / column, (pixels.shape[1] - seen) / column, explanation.fold + 0.5, 0.5)
    darkest, lightest = np.quantile(explanation.reconstruction, [0.005, 0.995])
    axes.imshow(
        pixels, "gray", aspect="auto", interpolation="nearest", extent=extent, vmin=darkest, vmax=lightest
    )
    axes.set_xlim(left=max(extent[0], -len(explanation.history) // explanation.fold))  # hides the padding
    axes.axvline(0, color=_FUTURE_COLOUR)
    axes.set_facecolor((_FUTURE_COLOUR, 0.15))
    unit = "periods" if explanation.fold == explanation.period > 1 else f"columns of {explanation.fold}"
    axes.set(title=title, xlabel=f"{'steps' if explanation.fold == 1 else unit} from the forecast's start")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def _draw_series(axes: Axes, explanation: Explanation) -> pd.Index:
    """Returns the times that it shows."""
    history, forecast, times = explanation.history, explanation.forecast, explanation.times
    label = "steps from the forecast's start" if times is None else times.name or "time"
    if times is None:
        times = pd.RangeIndex(-len(history), len(forecast))
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if isinstance(times, pd.DatetimeIndex):
        times = times.tz_localize(None)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(dates.AutoDateLocator()))
    # The whole context would squeeze the forecast into a sliver.
    shown = min(len(history), max(5 * len(forecast), 4 * explanation.period, 48))
    past, future = times[len(history) - shown : len(history)], times[len(history) :]
    axes.plot(past, history[-shown:], color="0.2", linewidth=1.1, label="history")
    axes.plot(future, forecast, color=_FUTURE_COLOUR, marker="." if len(future) < 4 else "", label="forecast")
    for coverage, (lower, upper) in explanation.bands.items():
        shade = 0.28 if coverage < 0.9 else 0.13
        axes.fill_between(
            future, lower, upper, color=_FUTURE_COLOUR, alpha=shade, lw=0, label=f"{coverage:.0%} interval"
        )
    if outliers := [row for row in explanation.outliers if row >= len(history) - shown]:
        axes.plot(times[outliers], history[outliers], "kx", label="outlier")
    season = f"period {explanation.period}" if explanation.period > 1 else "no season"
    axes.set(xlabel=label, ylabel="value")
    _finish(axes, f"The forecast ({season})")
    return times[len(history) - shown :]


def _draw_effects(axes: Axes, explanation: Explanation, times: pd.Index) -> None:
    effects = {name: effect[-len(times) :] for name, effect in explanation.effects.items()}
    for name in sorted(effects, key=lambda name: -np.nanmax(np.abs(effects[name])))[:_MOST_EFFECTS]:
        axes.plot(times, effects[name], linewidth=1.1, label=name)
    axes.axvline(times[-len(explanation.forecast)], color=_FUTURE_COLOUR, linewidth=0.8)
    axes.set_ylabel("added")
    _finish(axes, "Effects" if len(effects) <= _MOST_EFFECTS else "The largest effects")


def _finish(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0.01)
    axes.legend(frameon=False, ncols=5, loc="lower right", bbox_to_anchor=(1, 0.98), fontsize="small")
