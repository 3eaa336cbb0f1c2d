"""The steps that work on many histories at once: finding periods, and taking out patterns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..base.windows import stack_ends, to_unit_range
from ..effects.decomposition import decompose
from ..seasonality.period import choose_periods, off_calendar_cycles
from .presets import Preset
from .task import Task

# The work is done on matrices of this many cells, which fit the CPU's cache.
_MATRIX_POINTS = 100_000


def with_periods(tasks: Sequence[Task], preset: Preset) -> list[Task]:
    """The tasks with the period that was given, or else found."""
    return _in_groups(partial(_with_periods, preset=preset), tasks)


def with_patterns(tasks: Sequence[Task]) -> list[Task]:
    """The tasks with their long cycles and steady growth taken out."""
    return _in_groups(_with_patterns, tasks)


def _in_groups(step: Callable[[list[Task]], list[Task]], tasks: Sequence[Task]) -> list[Task]:
    """Apply a step to groups of tasks with equal cycles and similar lengths."""
    results, alike = list(tasks), defaultdict(list)
    for position, task in enumerate(tasks):
        alike[task.history.period, task.history.cycles, len(task.values).bit_length()].append(position)
    for (*_, bits), group in alike.items():
        size = 1 + (_MATRIX_POINTS >> bits)
        for positions in (group[start : start + size] for start in range(0, len(group), size)):
            for position, task in zip(positions, step([tasks[each] for each in positions]), strict=True):
                results[position] = task
    return results


def _windows(tasks: list[Task]) -> tuple[np.ndarray, np.ndarray]:
    """The tasks' values as rows of unit range, and the range of each."""
    values = [task.values for task in tasks]
    windows, _, peak = to_unit_range(stack_ends(values, max(map(len, values))))
    return windows, peak


def _with_periods(tasks: list[Task], preset: Preset) -> list[Task]:
    given, cycles = tasks[0].history.period, tasks[0].history.cycles
    periods = (
        [given] * len(tasks)
        if given
        else choose_periods(_windows(tasks)[0], cycles, preset.period_rule).tolist()
    )
    return [
        task._replace(period=period, fold_period=period) for task, period in zip(tasks, periods, strict=True)
    ]


def _with_patterns(tasks: list[Task]) -> list[Task]:
    given, cycles = tasks[0].history.period, tasks[0].history.cycles
    windows, peak = _windows(tasks)
    # A series without any of the calendar's seasons may still have a cycle of its own.
    own_cycles, seasonless = np.ones(len(tasks), int), np.array([task.period == 1 for task in tasks])
    if not given and cycles is not None and seasonless.any():
        own_cycles[seasonless] = off_calendar_cycles(windows[seasonless])
    alike = defaultdict(list)
    for row, (task, own) in enumerate(zip(tasks, own_cycles.tolist(), strict=True)):
        alike[task.period, (own,) if task.period == 1 else cycles or (), task.steps].append(row)
    for (period, lengths, steps), rows in alike.items():
        folds, pasts, futures = decompose(windows[rows], period, lengths, steps.stop)
        for row, fold, past, future in zip(
            rows, folds.tolist(), pasts * peak[rows], futures * peak[rows], strict=True
        ):
            task = tasks[row]
            tasks[row] = task._replace(
                values=task.values[-len(past) :] - past[-len(task.values) :],
                fold_period=fold,
                shift=task.shift + task.gain * future[steps.start :],
            )
    return tasks
