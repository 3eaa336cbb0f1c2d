"""The steps that take outliers and seasonal patterns out of a group of tasks.

Each leaves a task in which it finds nothing as it is.
"""

import numpy as np

from ..base.windows import to_unit_range
from ..effects.decomposition import cycle_name, decompose
from ..effects.first_cycle import first_cycle
from ..effects.outliers import find_outliers
from ..effects.seasonal_index import seasonal_index
from ..seasonality.first_repeat import begins_to_repeat
from ..seasonality.multiples import MULTIPLES
from .groups import Seasons, windows_of
from .task import Task


def without_outliers(tasks: list[Task], seasons: Seasons) -> list[Task]:
    """Set wild readings aside."""
    period = seasons.period if seasons.period > 1 else int(max(seasons.cycles, default=1))
    cycles = (*seasons.cycles, *(seasons.week * multiple for multiple in MULTIPLES))
    tasks = list(tasks)
    for row, age, value, error in find_outliers(windows_of(tasks), period, cycles):
        task, values = tasks[row], tasks[row].values.copy()
        values[-age] = value
        tasks[row] = _less_certain(task, error)._replace(values=values, outliers=(*task.outliers, -age))
    return tasks


def with_seasonal_index(tasks: list[Task], seasons: Seasons) -> list[Task]:
    """Divide by a season that scales with the level."""
    period, steps, tasks = seasons.period, seasons.steps, list(tasks)
    for row, adjusted, factors, errors in seasonal_index(windows_of(tasks), period):
        task, phases = tasks[row], np.arange(steps.stop) % period
        values, ahead = adjusted[-len(task.values) :], phases[steps.start :]
        effect = np.append(task.values - values, (factors[phases] - 1) * np.nanmean(values[-period:]))
        tasks[row] = _less_certain(task, errors[ahead])._replace(
            values=values, gain=task.gain * factors[ahead], effects={**task.effects, "seasonal index": effect}
        )
    return tasks


def with_first_cycles(tasks: list[Task], seasons: Seasons) -> list[Task]:
    """Take out a cycle that has only begun to repeat. If that is the period, the image is not folded."""
    tasks, period = list(tasks), seasons.period
    for cycle in (period, *(cycle for cycle in seasons.cycles if round(cycle) > period > 1)):
        if cycle == 1 or not any(cycle < len(task.values) < 2 * cycle for task in tasks):
            continue
        shorter = period if cycle > period else 1
        windows, _, peak = to_unit_range(windows_of(tasks))
        if len(rows := np.flatnonzero(begins_to_repeat(windows, cycle, shorter))):
            patterns, errors = first_cycle(windows[rows], cycle, shorter, seasons.steps.stop)
            for row, pattern, error in zip(rows, patterns * peak[rows], errors * peak[rows, 0], strict=True):
                task = _less(tasks[row], {cycle_name(cycle): pattern})
                tasks[row] = _less_certain(task, error)._replace(fold_period=shorter)
    return tasks


def with_cycles(tasks: list[Task], seasons: Seasons) -> list[Task]:
    """Take out the cycles and the growth that the image cannot show."""
    tasks, (windows, _, peak) = list(tasks), to_unit_range(windows_of(tasks))
    folds, patterns = decompose(windows, seasons.period, tuple(sorted(seasons.cycles)), seasons.steps.stop)
    scaled = [(name, pattern * peak, pattern.any(axis=1)) for name, pattern in patterns.items()]
    for row, fold in enumerate(folds.tolist()):
        if own := {name: pattern[row] for name, pattern, found in scaled if found[row]}:
            tasks[row] = _less(tasks[row], own)
        if fold != seasons.period:
            tasks[row] = tasks[row]._replace(fold_period=fold)
    return tasks


def _less(task: Task, patterns: dict[str, np.ndarray]) -> Task:
    """Move patterns, which end with the task's steps, from its values into its forecast."""
    total: np.ndarray = np.add.reduce(list(patterns.values()))
    past, span = total[: -task.steps.stop], len(task.values) + task.steps.stop
    return task._replace(
        values=task.values[-len(past) :] - past[-len(task.values) :],
        shift=task.shift + task.gain * total[-len(task.steps) :],
        effects={**task.effects, **{name: pattern[-span:] for name, pattern in patterns.items()}},
    )


def _less_certain(task: Task, error: np.ndarray | float) -> Task:
    """Add a standard error in the units of the task's values."""
    return task._replace(error=np.hypot(task.error, task.gain * error))
