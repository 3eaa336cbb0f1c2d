"""Take the effects of covariates and of the calendar out of a task."""

from collections.abc import Sequence

import numpy as np

from ..data.histories import known_part
from ..effects.columns import Column
from ..effects.regression import regress
from .calendar import calendars_of
from .task import Task
from .timeline import rows_of

# The regression reads at least this many points, and more only where the picture or a cycle needs them.
_POINTS = 4032


def with_covariates(tasks: Sequence[Task], whole_calendar: bool) -> list[Task]:
    """The tasks less the effects of their covariates and holidays, and of the `whole_calendar` if asked."""
    dated = {row: _regressed(tasks[row], *columns) for row, *columns in calendars_of(tasks, whole_calendar)}
    return [dated.get(row) or _regressed(task, [], []) for row, task in enumerate(tasks)]


def _regressed(task: Task, events: list[Column], holidays: list[Column]) -> Task:
    history = task.history
    if history.future_covariates is None and history.past_covariates is None and not (events or holidays):
        return task
    # A year of 52.2 weeks is the calendar's to explain: it drifts against any whole number of steps.
    drifting = {round(cycle) for cycle in history.cycles or () if cycle % 1}
    lengths = {task.period} if history.period else {task.period, *(history.cycles or ())}
    cycles = tuple(sorted(int(each) for each in lengths - drifting if each % task.period == 0 and each > 1))
    points = max(_POINTS, 48 * task.period, 12 * max(cycles, default=0), 6 * task.steps.stop)
    target = known_part(task.values, history.name, points)[0]
    if events and task.timeline is not None:  # a yearly event needs all the years in which it was found
        target = known_part(task.timeline.values, history.name, len(task.timeline.values))[0]
    span = len(target) + task.steps.stop
    columns = [column._replace(values=column.values[-span:]) for column in events + holidays]
    columns += _given_columns(task, len(target))
    if not columns or (regression := regress(target, columns, cycles, task.period)) is None:
        return task

    points, (shift, gain, error, *_) = len(target), regression
    values = (target - shift[:points]) / np.where(gain[:points] > 0, gain[:points], np.nan)
    known = ~np.isnan(values)
    if not known[-1]:  # it ends on a closure, and the picture must end on a number
        alike = values[:: -task.period][known[:: -task.period]]
        values[-1] = alike[0] if len(alike) else values[known][-1]
    future = slice(points + task.steps.start, None)
    return task._replace(
        values=known_part(values, history.name, len(task.values))[0],
        shift=shift[future],
        gain=gain[future],
        error=error[task.steps.start :],
        regression=regression,
    )


def _given_columns(task: Task, points: int) -> list[Column]:
    """The user's covariates over the last `points` that were observed and the steps after them.

    Past covariates are cut at the origin here, and nowhere else.
    """
    history, timeline, columns = task.history, task.timeline, list[Column]()
    origin = len(history.values)
    if timeline is None or timeline.slots is None:
        rows = origin - task.steps.start + np.arange(-points, task.steps.stop)
    else:
        rows = rows_of(timeline.slots)[-points - task.steps.stop :]
        rows += origin - np.count_nonzero(timeline.slots < len(timeline.values))
    for covariates, known in [(history.future_covariates, True), (history.past_covariates, False)]:
        if covariates is None:
            continue
        held = rows[: None if known else points]
        held = held[held < covariates.values.shape[1]]
        values = np.full((len(covariates.names), len(rows)), np.nan)
        values[:, : len(held)] = covariates.values[:, held]
        taken = {column.name for column in columns}
        for name, row, categorical in zip(covariates.names, values, covariates.categorical, strict=True):
            columns.append(Column(f"{name} (past)" if name in taken else name, row, categorical, known))
    return columns
