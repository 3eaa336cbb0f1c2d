"""Tie the steps of forecasts together, as their histories and the growth of their intervals imply."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..base.windows import stack_ends, to_unit_range
from ..distribution.dependence import ErrorModel, fit_errors, with_copula
from ..distribution.marginals import Distribution
from .task import Task

_LEAST_POINTS, _MOST_POINTS, _HORIZONS = 256, 2048, 8


def with_paths(
    forecast: Distribution, tasks: Sequence[Task], errors: ErrorModel | None = None
) -> Distribution:
    """The forecast with the dependence between its steps."""
    shared = np.empty_like(forecast.centre)
    for row, task in zip(shared, tasks, strict=True):
        row[:] = task.error
    return with_copula(forecast, errors or errors_of(tasks), shared)


def errors_of(tasks: Sequence[Task]) -> ErrorModel:
    """What each task's residual says about the errors of its forecast, in units of its own."""
    horizon, alike = len(tasks[0].steps), defaultdict(list)
    most = min(max(_LEAST_POINTS, _HORIZONS * horizon), _MOST_POINTS)
    for row, task in enumerate(tasks):
        alike[_rounded(min(len(task.values), most)), task.fold_period].append(row)
    model = ErrorModel(*np.empty((len(ErrorModel._fields), len(tasks), horizon)))
    for (points, period), rows in alike.items():
        windows = _without_gaps([tasks[row].values for row in rows], points)
        steps = np.array([[tasks[row].steps.start] for row in rows]) + np.arange(1, horizon + 1)
        for field, values in zip(model, fit_errors(windows, period, steps), strict=True):
            field[rows] = values
    return model


def _rounded(points: int) -> int:
    """Down to four binary digits, so that ragged histories fall into few groups."""
    unit = 1 << max(points.bit_length() - 4, 0)
    return points // unit * unit


def _without_gaps(histories: list[np.ndarray], points: int) -> np.ndarray:
    windows = stack_ends(histories, points)
    # A line through a gap would pass for a smooth series, so the known points close ranks instead.
    for row in np.flatnonzero(np.isnan(windows).any(1)):
        known = histories[row][~np.isnan(histories[row])][-points:]
        windows[row] = np.pad(known, (points - len(known), 0), "reflect")
    return to_unit_range(windows)[0]
