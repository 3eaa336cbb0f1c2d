"""The step that forecasts exactly zero on closed days."""

import numpy as np

from ..base.windows import stack_ends
from ..effects.closures import closures
from .groups import Seasons
from .task import Task

# Covariates or the calendar reopen a step if they add this share of the mean level.
_REOPENING = 0.25


def with_closures(tasks: list[Task], regressed: list[Task], seasons: Seasons) -> list[Task]:
    """`regressed` are the same tasks with only the effects of covariates and the calendar."""
    rows = [row for row, task in enumerate(tasks) if not task.observed.all()]
    periods = {seasons.period, *(int(cycle) for cycle in seasons.cycles if cycle % 1 == 0)} - {1}
    if not rows or not periods:
        return tasks
    tasks, observed = list(tasks), [tasks[row].observed for row in rows]
    windows = stack_ends(observed, max(map(len, observed)))
    for period in sorted(periods):
        for row, closed, error in zip(rows, *closures(windows, period, seasons.steps), strict=True):
            if closed.any():
                task, closed = tasks[row], closed & ~_reopened(regressed[row], period)
                tasks[row] = task._replace(
                    shift=np.where(closed, 0, task.shift),
                    gain=np.where(closed, 0, task.gain),
                    error=np.where(closed, error, task.error),
                )
    return tasks


def _reopened(task: Task, period: int) -> np.ndarray:
    """The steps to which the effects add more than to any zero at that phase, as after a clock change."""
    if task.values is task.observed:
        return np.zeros(len(task.steps), bool)
    observed, phases = task.observed[-len(task.values) :], np.arange(-len(task.values), 0) % period
    lowest = np.full(period, np.inf)
    np.fmin.at(lowest, phases[observed == 0], task.values[observed == 0])
    margin = _REOPENING * np.nanmean(np.abs(observed))
    return task.without_effects(0.0) < lowest[np.array(task.steps) % period] - margin
