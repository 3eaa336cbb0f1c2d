"""Find the period of many histories at once, and then take out what they plainly show, step by step."""

from collections.abc import Sequence
from functools import partial

from ..seasonality.multiples import supported_multiples
from ..seasonality.period import PeriodRule, choose_periods, off_calendar_cycles
from .closures import with_closures
from .groups import Seasons, in_groups, windows_of
from .patterns import with_cycles, with_first_cycles, with_seasonal_index, without_outliers
from .presets import Preset
from .task import Task


def with_periods(tasks: Sequence[Task], preset: Preset) -> list[Task]:
    """The tasks with the period that was given, or else found."""
    keys = ((task.history.period, task.history.cycles) for task in tasks)
    return in_groups(partial(_with_periods, rule=preset.period_rule), tasks, keys)


def with_patterns(tasks: Sequence[Task]) -> list[Task]:
    """The tasks with their outliers set aside, and their cycles, growth and closed days as effects."""
    keys = ((task.history.period, task.history.cycles, task.period, task.steps) for task in tasks)
    return in_groups(_with_seasons, tasks, keys)


def _with_periods(
    tasks: list[Task], key: tuple[int | None, tuple[float, ...] | None], rule: PeriodRule
) -> list[Task]:
    given, cycles = key
    periods = [given] * len(tasks) if given else choose_periods(windows_of(tasks), cycles, rule).tolist()
    return [
        task._replace(period=period, fold_period=period) for task, period in zip(tasks, periods, strict=True)
    ]


def _with_seasons(
    tasks: list[Task], key: tuple[int | None, tuple[float, ...] | None, int, range]
) -> list[Task]:
    given, cycles, period, steps = key
    week = period if cycles is None else int(max((cycle for cycle in cycles if cycle % 1 == 0), default=1))
    if period > 1:
        longer = tuple(cycle for cycle in cycles or () if round(cycle) >= period)
        return _with_patterns(tasks, Seasons(period, longer, steps, week))
    if given or cycles is None:
        return _with_patterns(tasks, Seasons(1, (), steps))
    # A series without any of the calendar's seasons may still have a cycle of its own.
    owns = off_calendar_cycles(windows_of(tasks)).tolist()
    keys = (Seasons(1, (own,), steps) if own > 1 else Seasons(1, (), steps, week) for own in owns)
    return in_groups(_with_patterns, tasks, keys)


def _with_patterns(given: list[Task], seasons: Seasons) -> list[Task]:
    tasks = given
    for step in (without_outliers, with_seasonal_index, with_first_cycles):
        tasks = step(tasks, seasons)
    multiples = supported_multiples(windows_of(tasks), seasons.week) if seasons.week else [()] * len(tasks)
    # A period that was taken out whole, as a first cycle, is no longer in the values.
    keys = (
        Seasons(
            task.fold_period, (seasons.cycles + more) * (task.fold_period == seasons.period), seasons.steps
        )
        for task, more in zip(tasks, multiples, strict=True)
    )
    return with_closures(in_groups(with_cycles, tasks, keys), given, seasons)
