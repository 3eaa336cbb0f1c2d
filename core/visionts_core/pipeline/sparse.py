"""Correct the forecasts of histories that show the network too little: short ones, and mostly zero ones."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..base.windows import stack_ends
from ..distribution.intermittent import (
    INTERMITTENT_POINTS,
    demand_distribution,
    is_erratic,
    recency_weights,
    seasonal_means,
)
from ..distribution.marginals import Distribution
from ..distribution.short import CERTAIN_POINTS, FEW_POINTS, least_width, weight_of_mean
from .task import Task

_HEAVY_TAIL = 0.4
_LEAST_ZEROS = 0.3


def correct_short(forecast: Distribution, tasks: Sequence[Task]) -> None:
    """Draw the median of a few points towards their mean, and keep its intervals open. Works in place."""
    for row, task in enumerate(tasks):
        if len(observed := _known(task.observed)) >= CERTAIN_POINTS:
            continue
        if len(observed) < FEW_POINTS and task.period == 1 and len(values := _known(task.values)):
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
    """Where erratic demand is likelier to be zero than not, give it the history's rate. Works in place."""
    by_period = defaultdict(list)
    for row, task in enumerate(tasks):
        if task.floor == 0 and task.ceiling == np.inf:
            recent = task.observed[-INTERMITTENT_POINTS:]
            zeros, sales = np.count_nonzero(recent == 0), np.count_nonzero(recent > 0)
            if sales and zeros >= _LEAST_ZEROS * (zeros + sales):
                by_period[task.fold_period].append(row)
    for period, rows in by_period.items():
        replacement, fits = _from_rates([tasks[row] for row in rows], period)
        for field, values in zip(forecast[:5], replacement, strict=False):
            field[rows] = np.where(fits, values, field[rows])


def _from_rates(tasks: list[Task], period: int) -> tuple[Distribution, np.ndarray]:
    points = min(max(len(task.observed) for task in tasks), INTERMITTENT_POINTS)
    demand = stack_ends([task.observed for task in tasks], points)
    unit = np.nanmax(demand, 1, keepdims=True)
    demand, residuals = demand / unit, stack_ends([task.values for task in tasks], points) / unit
    season = seasonal_means(residuals, period)
    rest = residuals - season[:, np.arange(-points, 0) % period]
    weights = recency_weights(demand) * ~np.isnan(rest)
    levels = np.average(np.nan_to_num(rest), 1, weights)
    means, gains = np.empty((2, len(tasks), len(tasks[0].steps)))
    for row, task in enumerate(tasks):
        gains[row] = task.gain
        means[row] = task.shift / unit[row] + gains[row] * (
            levels[row] + season[row, np.array(task.steps) % period]
        )
    law, rare = demand_distribution(means, demand)
    law = law._replace(
        centre=unit * law.centre, lower_width=unit * law.lower_width, upper_width=unit * law.upper_width
    )
    return law, rare & (gains > 0) & is_erratic(demand, np.nanvar(rest, 1))[:, None]


def _known(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]
