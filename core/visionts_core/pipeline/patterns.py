"""The steps that take outliers, steps and seasonal patterns out of a group of tasks.

Each leaves a task in which it finds nothing as it is.
"""

from functools import reduce

import numpy as np

from ..base.windows import known_mean, lengths_of, to_unit_range
from ..effects.decomposition import cycle_name, decompose
from ..effects.first_cycle import first_cycle
from ..effects.growth import follows_a_line
from ..effects.jumps import steep_jumps
from ..effects.level_shifts import find_level_shifts
from ..effects.outliers import find_outliers
from ..effects.seasonal_index import seasonal_index
from ..seasonality.first_repeat import begins_to_repeat
from ..seasonality.multiples import MULTIPLES
from .groups import Group, Seasons
from .task import Task


def without_jumps(group: Group, seasons: Seasons) -> None:
    """Set wild readings aside, and take out a recent step."""
    period = seasons.period if seasons.period > 1 else int(max(seasons.cycles, default=1))
    if (jumps := steep_jumps(group.windows, period)) is None:
        return
    cycles = (*seasons.cycles, *(seasons.week * multiple for multiple in MULTIPLES))
    for row, age, value, error in find_outliers(group.windows, jumps, period, cycles):
        task = group.tasks[row]
        values = task.values.copy()
        values[-age] = value
        group[row] = _less_certain(task, error)._replace(values=values, outliers=(*task.outliers, -age))
    for row, age, size, error in find_level_shifts(group.windows, jumps, period):
        task = group.tasks[row]
        pattern = size * (np.arange(-len(task.values), task.steps.stop) >= -age)
        group[row] = _less_certain(_less(task, {"level shift": pattern}), error)


def with_seasonal_index(group: Group, seasons: Seasons) -> None:
    """Divide by a season that scales with the level."""
    period, steps = seasons.period, seasons.steps
    # The weather scales a day's season from one day to the next, which the pyramid's guides follow better.
    growth_only = group.tasks[0].picture == "pyramid" and seasons.week == 7 * period
    for row, adjusted, factors, errors in seasonal_index(group.windows, period):
        if growth_only and not follows_a_line(adjusted, period):
            continue
        task, phases = group.tasks[row], np.arange(steps.stop) % period
        values, ahead = adjusted[-len(task.values) :], phases[steps.start :]
        effect = np.append(task.values - values, (factors[phases] - 1) * known_mean(values[-period:]))
        group[row] = _less_certain(task, errors[ahead])._replace(
            values=values, gain=task.gain * factors[ahead], effects={**task.effects, "seasonal index": effect}
        )


def with_first_cycles(group: Group, seasons: Seasons) -> None:
    """Take out a cycle that has only begun to repeat. If that is the period, the image is not folded."""
    period, windows = seasons.period, group.windows
    for cycle in (period, *(cycle for cycle in seasons.cycles if round(cycle) > period > 1)):
        if not 1 < cycle < windows.shape[1] or lengths_of(windows).min() >= 2 * cycle:
            continue
        shorter = period if cycle > period else 1
        if len(rows := begins_to_repeat(windows, cycle, shorter).nonzero()[0]):
            scaled, _, peak = to_unit_range(windows[rows])
            patterns, errors = first_cycle(scaled, cycle, shorter, seasons.steps.stop)
            for row, pattern, error in zip(rows.tolist(), patterns * peak, errors * peak[:, 0], strict=True):
                task = _less(group.tasks[row], {cycle_name(cycle): pattern})
                group[row] = _less_certain(task, error)._replace(fold_period=shorter)


def with_cycles(group: Group, seasons: Seasons) -> None:
    """Take out the cycles and the growth that the image cannot show."""
    tasks, (windows, _, peak) = group.tasks, to_unit_range(group.windows)
    cycles, folded = tuple(sorted(seasons.cycles)), tasks[0].picture == "folded"
    folds, patterns = decompose(windows, seasons.period, cycles, seasons.steps.stop, folded)
    scaled = [(name, pattern * peak, np.any(pattern, axis=1).tolist()) for name, pattern in patterns.items()]
    for row, fold in enumerate(folds.tolist()):
        if own := {name: pattern[row] for name, pattern, found in scaled if found[row]}:
            group[row] = _less(tasks[row], own)
        if fold != seasons.period:
            group[row] = tasks[row]._replace(fold_period=fold)


def _less(task: Task, patterns: dict[str, np.ndarray]) -> Task:
    """Move patterns, which end with the task's steps, from its values into its forecast."""
    total: np.ndarray = reduce(np.add, patterns.values())
    past, span = total[: -task.steps.stop], len(task.values) + task.steps.stop
    earlier = 0 if task.pattern is None else task.pattern[-len(total) :]
    return task._replace(
        pattern=total[-span:] + earlier,
        values=task.values[-len(past) :] - past[-len(task.values) :],
        shift=task.shift + task.gain * total[-len(task.steps) :],
        effects={**task.effects, **{name: pattern[-span:] for name, pattern in patterns.items()}},
    )


def _less_certain(task: Task, error: np.ndarray | float) -> Task:
    """Add a standard error in the units of the task's values."""
    return task._replace(error=np.hypot(task.error, task.gain * error))
