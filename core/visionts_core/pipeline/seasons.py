"""Find the period of many histories at once, and then take out what they plainly show, step by step."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..effects.jumps import steep_jumps
from ..effects.level_shifts import find_level_shifts
from ..effects.outliers import find_outliers
from ..seasonality.multiples import supported_multiples
from ..seasonality.period import choose_periods, off_calendar_cycles
from .closures import with_closures
from .groups import Group, Seasons, in_groups
from .patterns import with_cycles, with_first_cycles, with_seasonal_index, without_jumps
from .presets import Preset
from .task import Task


def with_periods(tasks: Sequence[Task], preset: Preset) -> list[Task]:
    """The tasks with the period that was given, or else found."""
    keys = ((task.history.period, task.history.cycles) for task in tasks)
    return in_groups(partial(_with_periods, preset=preset), tasks, keys)


def with_patterns(tasks: Sequence[Task]) -> list[Task]:
    """The tasks with their outliers set aside, and their cycles, growth and closed days as effects."""
    keys = ((task.history.period, task.history.cycles, task.period, task.steps) for task in tasks)
    return in_groups(_with_seasons, tasks, keys)


def _with_periods(group: Group, key: tuple[int | None, tuple[float, ...] | None], preset: Preset) -> None:
    (given, cycles), tasks = key, group.tasks
    periods = [given] * len(tasks) if given else _periods_of(group.windows, cycles, preset).tolist()
    for row, period in enumerate(periods):
        if period > 1:
            tasks[row] = tasks[row]._replace(period=period, fold_period=period)


def _periods_of(windows: np.ndarray, cycles: tuple[float, ...] | None, preset: Preset) -> np.ndarray:
    """A wild reading or a step can hide the season of a few cycles, so such rows get a second try."""
    periods = choose_periods(windows, cycles, preset.period_rule)
    if preset.all_effects and cycles != () and len(rows := (periods == 1).nonzero()[0]):
        windows, likely = windows[rows], round(cycles[0]) if cycles else 1
        if (jumps := steep_jumps(windows, likely)) is not None:
            changed = np.zeros(len(rows), bool)
            for row, age, value, _ in find_outliers(windows, jumps, likely, ()):
                windows[row, -age], changed[row] = value, True
            for row, age, size, _ in find_level_shifts(windows, jumps, likely):
                windows[row, -age:], changed[row] = windows[row, -age:] - size, True
            if changed.any():
                periods[rows[changed]] = choose_periods(windows[changed], cycles, preset.period_rule)
    return periods


def _with_seasons(group: Group, key: tuple[int | None, tuple[float, ...] | None, int, range]) -> None:
    given, cycles, period, steps = key
    week = period if cycles is None else int(max((cycle for cycle in cycles if cycle % 1 == 0), default=1))
    if period > 1:
        longer = tuple(cycle for cycle in cycles or () if round(cycle) >= period)
        _with_patterns(group, Seasons(period, longer, steps, week))
    elif given or cycles is None:
        _with_patterns(group, Seasons(1, (), steps))
    else:  # without any of the calendar's seasons, a series may still have a cycle of its own
        plain, owns = Seasons(1, (), steps, week), off_calendar_cycles(group.windows).tolist()
        group.split(_with_patterns, [Seasons(1, (own,), steps) if own > 1 else plain for own in owns])


def _with_patterns(group: Group, seasons: Seasons) -> None:
    def with_own_cycles(part: Group, key: tuple[int, tuple[int, ...]]) -> None:
        # A period that was taken out whole, as a first cycle, is no longer in the values.
        period, multiples = key
        with_cycles(
            part, Seasons(period, (seasons.cycles + multiples) * (period == seasons.period), seasons.steps)
        )

    given = list(group.tasks)
    for step in (without_jumps, with_seasonal_index, with_first_cycles):
        step(group, seasons)
    multiples = supported_multiples(group.windows, seasons.week) if seasons.week else [()] * len(given)
    group.split(
        with_own_cycles, [(task.fold_period, more) for task, more in zip(group.tasks, multiples, strict=True)]
    )
    with_closures(group, given, seasons)
