"""Take the effects of covariates and of the calendar out of a task."""

import numpy as np

from ..data.histories import History
from ..effects.columns import Column
from ..effects.regression import regress
from .task import Task

# The regression reads at least this many points, and more only where the picture or a cycle needs them.
_POINTS = 4032


def with_covariates(task: Task, calendar: bool) -> Task:
    """The task less the effects of its covariates and holidays, and of the whole `calendar` if asked."""
    history = task.history
    if history.future_covariates is None and history.past_covariates is None:
        return task
    lengths = [task.period] if history.period else [task.period, *(history.cycles or ())]
    cycles = tuple(
        sorted(
            {int(each) for each in lengths if each % task.period == 0 and each > 1}
            - {round(each) for each in history.cycles or () if each % 1}
        )
    )
    target = task.values[-max(_POINTS, 48 * task.period, 12 * max(cycles, default=0), 6 * task.steps.stop) :]
    target = target[np.isnan(target).argmin() :]
    columns = _given_columns(history, len(target), task.steps)
    regression = regress(target, columns, cycles, task.period)
    if regression is None:
        return task
    points, (shift, gain, error, *_) = len(target), regression
    values = (target - shift[:points]) / np.where(gain[:points] > 0, gain[:points], np.nan)
    known = ~np.isnan(values)
    if not known[-1]:  # it ends on a closure, and the picture must end on a number
        alike = values[:: -task.period][known[:: -task.period]]
        values[-1] = alike[0] if len(alike) else values[known][-1]
    future = slice(points + task.steps.start, None)
    return task._replace(
        values=values[known.argmax() :],
        shift=shift[future],
        gain=gain[future],
        error=error[task.steps.start :],
        regression=regression,
    )


def _given_columns(history: History, points: int, steps: range) -> list[Column]:
    """The user's covariates over the last `points` that were observed and the steps after them.

    Past covariates are cut at the origin here, and nowhere else.
    """
    end = len(history.values) - steps.start
    columns: list[Column] = []
    for covariates, known in [(history.future_covariates, True), (history.past_covariates, False)]:
        if covariates is None:
            continue
        part = covariates.values[:, end - points : end + steps.stop * known]
        values = np.full((len(part), points + steps.stop), np.nan)
        values[:, : part.shape[1]] = part
        taken = {column.name for column in columns}
        for name, row, categorical in zip(covariates.names, values, covariates.categorical, strict=True):
            columns.append(Column(f"{name} (past)" if name in taken else name, row, categorical, known))
    return columns
