"""Correct the forecasts of histories that show the network too little: short ones, and mostly zero ones."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..base.windows import ratio, stack_ends, without_gaps
from ..distribution.intermittent import (
    INTERMITTENT_POINTS,
    demand_distribution,
    is_erratic,
    recency_weights,
    seasonal_means,
    trend_factors,
)
from ..distribution.marginals import Distribution
from ..distribution.short import CERTAIN_POINTS, FEW_POINTS, least_width, weight_of_mean
from .task import Task, effects_of

_HEAVY_TAIL = 0.4
_LEAST_ZEROS = 0.1


def correct_short(forecast: Distribution, tasks: Sequence[Task]) -> None:
    """Draw the median of a few points towards their mean, and keep its intervals open. Works in place."""
    for row, task in enumerate(tasks):
        if len(observed := without_gaps(task.observed)) >= CERTAIN_POINTS:
            continue
        if len(observed) < FEW_POINTS and task.period == 1 and len(values := without_gaps(task.values)):
            mean = task.shift + task.gain * values.mean()
            forecast.centre[row] += weight_of_mean(values) * (mean - forecast.centre[row])
        least = least_width(observed) * (np.asarray(task.gain) > 0)
        for width, tail in [
            (forecast.lower_width[row], forecast.lower_tail[row]),
            (forecast.upper_width[row], forecast.upper_tail[row]),
        ]:
            tail[width < least] = _HEAVY_TAIL
            np.maximum(width, least, out=width)


def correct_intermittent(forecast: Distribution, tasks: Sequence[Task]) -> None:
    """Give erratic demand with many zeros the rate of its history. Works in place."""
    by_period = defaultdict(list)
    for row, task in enumerate(tasks):
        if task.floor == 0 and task.ceiling == np.inf:
            recent = task.observed[-INTERMITTENT_POINTS:]
            zeros = len(recent) - np.count_nonzero(recent)
            if zeros and (sales := np.count_nonzero(recent > 0)) and zeros >= _LEAST_ZEROS * (zeros + sales):
                by_period[task.fold_period].append(row)
    for period, rows in by_period.items():
        points = min(max(len(tasks[row].observed) for row in rows), INTERMITTENT_POINTS)
        demand = stack_ends([tasks[row].observed for row in rows], points)
        unit = np.nanmax(demand, 1, keepdims=True)
        means, fits = _expected([tasks[row] for row in rows], demand / unit, unit, period)
        law, rare = demand_distribution(means, demand / unit)
        # Where a sale is likelier than not, the painted distribution keeps its shape and takes that mean.
        painted = forecast.select(rows)
        scale = np.where(fits, ratio(unit * means, painted.mean()).clip(0.5, 2), 1)
        for name in ("centre", "lower_width", "upper_width", "lower_tail", "upper_tail"):
            own, other = getattr(law, name), getattr(painted, name)
            own, other = (own, other) if "tail" in name else (unit * own, scale * other)
            getattr(forecast, name)[rows] = np.where(fits & rare, own, other)


def _expected(
    tasks: list[Task], demand: np.ndarray, unit: np.ndarray, period: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each step in units of `unit`, and where the demand is erratic enough to go by it."""
    points = demand.shape[1]
    residuals = stack_ends([task.values for task in tasks], points) / unit
    season = seasonal_means(residuals, period)
    rest = residuals - season[:, np.arange(-points, 0) % period]
    weights = recency_weights(demand)
    levels = np.average(np.nan_to_num(rest), 1, weights * ~np.isnan(rest), keepdims=True)
    steps = np.array([[task.steps.start] for task in tasks]) + np.arange(len(tasks[0].steps))
    shift, gain, _ = effects_of(tasks)
    means = shift / unit + gain * (levels + np.take_along_axis(season, steps % period, 1))
    fits = (gain > 0) & is_erratic(demand, np.nanvar(rest, 1))[:, None]
    return means * trend_factors(demand, weights, steps + 1), fits
