"""Tie the steps of forecasts together, as their histories and the growth of their intervals imply."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..base.windows import ratio, stack_ends, to_unit_range
from ..distribution.dependence import ErrorModel, fit_errors, with_copula
from ..distribution.marginals import Distribution
from .task import Task, effects_of

_LEAST_POINTS, _MOST_POINTS, _HORIZONS = 256, 2048, 8


def with_paths(forecast: Distribution, tasks: Sequence[Task]) -> Distribution:
    """The forecast with the dependence between its steps."""
    return with_copula(forecast, errors_of(forecast, tasks), effects_of(tasks)[2])


def errors_of(forecast: Distribution, tasks: Sequence[Task]) -> ErrorModel:
    """What each task's residual says about the errors of its forecast, in units of its own."""
    gain = effects_of(tasks)[1]
    alike, most = defaultdict(list), min(max(_LEAST_POINTS, _HORIZONS * gain.shape[1]), _MOST_POINTS)
    for row, task in enumerate(tasks):
        points = _rounded(min(len(task.values), most))
        alike[points, _longest_season(task, points), task.steps].append(row)
    widths = ratio((forecast.lower_width + forecast.upper_width) / 2, gain)
    errors = ErrorModel(*np.empty((len(ErrorModel._fields), *gain.shape)))
    for (points, period, steps), rows in alike.items():
        windows = _without_gaps([tasks[row].values for row in rows], points)
        fitted = fit_errors(windows, period, np.arange(steps.start, steps.stop) + 1, widths[rows])
        for field, values in zip(errors, fitted, strict=True):
            field[rows] = values
    return errors


def _longest_season(task: Task, points: int) -> int:
    """A cycle that the residual may still hold. Left in, it would pass for persistent errors."""
    cycles = [int(each) for each in task.history.cycles or () if each % task.fold_period == 0]
    return max([task.fold_period, *(cycle for cycle in cycles if _HORIZONS * cycle <= points)])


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
