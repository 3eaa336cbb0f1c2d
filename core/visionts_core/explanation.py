"""What the model saw, and what it painted."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure  # an optional dependency

from .backbone.network import MaskedAutoencoder
from .data.time_axis import stamps_at
from .pipeline.batches import plan_batches, seen_and_painted
from .pipeline.infer import forecast, on_horizon
from .pipeline.presets import Preset
from .pipeline.task import Task
lazy from .plot import plot_explanation


@dataclass(frozen=True)
class Explanation:
    """One forecast, with the images behind it.

    Attributes
    ----------
    period
        The period that was given or found.
    fold
        The points in one column of the image. It is the period, unless the effects hold the whole season.
    image
        The grey pixels that the network saw, (height, width). For "tuned" and "small", they are the
        view of the last 16 periods, less the seasonal profile.
    reconstruction
        The same, with the painted future to their right.
    pixels_per_column
        The width of one column in the reconstruction.
    history
        The points that the network saw, and any NaN after them.
    forecast
        The point forecast.
    bands
        The lower and upper bound of the 80% and 95% intervals, by coverage. Empty for point presets.
    times
        The time stamps of `history` and then `forecast`, where the history has them.
    effects
        By name, what each covariate, part of the calendar and pattern adds to `history` and then
        `forecast`, in the series' units. It is measured from the column's usual value: its zero where
        that is common, else its mean. Columns without an effect are left out.
    outliers
        The positions in `history` of the points that were set aside.
    """

    period: int
    fold: int
    image: np.ndarray
    reconstruction: np.ndarray
    pixels_per_column: float
    history: np.ndarray
    forecast: np.ndarray
    bands: dict[float, tuple[np.ndarray, np.ndarray]]
    times: pd.Index | None = None
    effects: dict[str, np.ndarray] = field(default_factory=dict)
    outliers: tuple[int, ...] = ()

    def plot(self) -> Figure:
        """Draw the two images above the history, the forecast and its bands, and those above the effects.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return plot_explanation(self)


def explain_task(task: Task, preset: Preset, network: MaskedAutoencoder) -> Explanation:
    """Forecast one task, and keep what went into it."""
    (batch,) = plan_batches([task], preset, network.canvas, tokens=1)
    geometry, image, future = seen_and_painted(network, batch)
    on_grid = forecast([task], preset, network, tokens=1)
    result = on_horizon([task], on_grid)[1].select(0)
    bounds = {0.8: [0.1, 0.9], 0.95: [0.025, 0.975]} if preset.probabilistic else {}
    slots = _slots(task, min(len(task.values), geometry.context))
    shown = len(slots) - len(result.centre)
    outliers = np.flatnonzero(np.isin(slots, np.array(task.outliers, int) - task.steps.stop))
    axis, end = task.history.axis, task.history.start + len(task.history.values)
    dated = axis is not None and getattr(axis, "freq", True) is not None
    return Explanation(
        period=task.period,
        fold=geometry.fold,
        image=image,
        reconstruction=np.hstack([image, future]),
        pixels_per_column=geometry.pitch,
        history=task.history.values[-shown:].astype(np.float64),
        forecast=result.median(),
        bands={coverage: (result.ppf(low), result.ppf(high)) for coverage, (low, high) in bounds.items()},
        times=stamps_at(axis, end + np.arange(-shown, len(slots) - shown)) if dated else None,
        effects={name: effect[slots] for name, effect in _effects(task, on_grid.median()[0]).items()},
        outliers=tuple(outliers.tolist()),
    )


def _slots(task: Task, points: int) -> np.ndarray:
    """Counted from the end of the task's grid: the slots of its last `points` values and of all after."""
    span = points + task.steps.stop
    if task.timeline is None or task.timeline.slots is None:
        return np.arange(-span, 0)
    slots = task.timeline.slots - len(task.timeline.days)
    return slots[slots >= -span]


def _effects(task: Task, median: np.ndarray) -> dict[str, np.ndarray]:
    """Each effect over the task's values and steps."""
    span = len(task.values) + task.steps.stop
    effects = {name: np.append(np.zeros(span), effect)[-span:] for name, effect in task.effects.items()}
    if task.regression is None:
        return effects
    series = np.concatenate([task.observed[-len(task.values) :], np.full(task.steps.start, np.nan), median])
    known = np.flatnonzero(~np.isnan(series))
    return effects | task.regression.contributions(np.interp(np.arange(span), known, series[known]))
