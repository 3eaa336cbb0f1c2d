"""The step that forecasts exactly zero on closed days."""

import numpy as np

from ..base.windows import stack_ends
from ..effects.closures import FEWEST, REPEATS, closures
from .groups import Group, Seasons
from .task import Task

# Covariates or the calendar reopen a step if they add this share of the mean level.
_REOPENING = 0.25


def with_closures(group: Group, regressed: list[Task], seasons: Seasons) -> None:
    """`regressed` are the same tasks with only the effects of covariates and the calendar."""
    tasks = group.tasks
    periods = {seasons.period, *(int(cycle) for cycle in seasons.cycles if cycle % 1 == 0)} - {1}
    if not periods:
        return
    recent = [task.observed[-FEWEST * max(periods) :] for task in tasks]
    rows = np.flatnonzero((stack_ends(recent, max(map(len, recent))) == 0).any(1))
    if not len(rows):
        return
    observed = [tasks[row].observed[-REPEATS * max(periods) :] for row in rows]
    windows = stack_ends(observed, max(map(len, observed)))
    for period in sorted(periods):
        closed_steps, errors = closures(windows, period, seasons.steps)
        for each in np.flatnonzero(closed_steps.any(1)):
            row = rows[each]
            task, closed = tasks[row], closed_steps[each] & ~_reopened(regressed[row], period)
            group[row] = task._replace(
                shift=np.where(closed, 0, task.shift),
                gain=np.where(closed, 0, task.gain),
                error=np.where(closed, errors[each], task.error),
            )


def _reopened(task: Task, period: int) -> np.ndarray:
    """The steps to which the effects add more than to any zero at that phase, as after a clock change."""
    if task.values is task.observed:
        return np.zeros(len(task.steps), bool)
    observed, phases = task.observed[-len(task.values) :], np.arange(-len(task.values), 0) % period
    lowest = np.full(period, np.inf)
    np.fmin.at(lowest, phases[observed == 0], task.values[observed == 0])
    margin = _REOPENING * np.nanmean(np.abs(observed))
    return task.without_effects(0.0) < lowest[np.array(task.steps) % period] - margin
