"""Turn histories into tasks: the points to use, the period, and the effects."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from ..base.checks import MAX_HORIZON, map_checked
from ..data.histories import History, known_part
from .bounds import bounds_of, check_within
from .covariates import with_covariates
from .presets import Preset
from .seasons import with_patterns, with_periods
from .task import Task
from .timeline import timeline_of

# Histories are prepared and forecast a block at a time, which bounds the memory.
_BLOCK_SERIES = 4096
_BLOCK_POINTS = 2_000_000


def prepare(histories: Iterable[History], horizon: int, preset: Preset) -> Iterator[list[Task]]:
    """Blocks of tasks that are ready to be painted, in the order of the histories."""
    for tasks in seasonal_blocks(histories, horizon, preset):
        tasks = with_patterns(tasks) if preset.all_effects else tasks
        # A clock change or an exchange holiday changes the number of steps.
        yield from (list(alike) for _, alike in groupby(tasks, lambda task: len(task.steps)))


def seasonal_blocks(histories: Iterable[History], horizon: int, preset: Preset) -> Iterator[list[Task]]:
    """Blocks of tasks with their periods, less the effects of covariates and the calendar."""
    pending, points = [], 0
    for task in map_checked(
        lambda history: _task_of(history, horizon, preset, preset.all_effects), histories
    ):
        pending.append(task)
        points += len(task.values) + task.steps.stop + 8 * (task.history.period or 0)
        if len(pending) == _BLOCK_SERIES or points > _BLOCK_POINTS:
            yield _regressed(pending, horizon, preset)
            pending, points = [], 0
    if pending:
        yield _regressed(pending, horizon, preset)


def whole_histories(histories: Iterable[History], preset: Preset) -> list[History]:
    """The histories, checked over their whole length, for work that forecasts from many of their points."""

    def checked(history: History) -> History:
        check_within(known_part(history.values, history.name, len(history.values))[0], history.name, preset)
        return history

    return list(map_checked(checked, histories))


def _task_of(history: History, horizon: int, preset: Preset, regrid: bool) -> Task:
    """Only the points within reach of the forecast are read."""
    lookback = _lookback(history, horizon, preset)
    values, gap = known_part(history.values, history.name, lookback)
    if gap + horizon > MAX_HORIZON:
        raise ValueError(
            f"{history.name} ends in {gap} NaN: with the horizon, past the limit of {MAX_HORIZON:,}."
        )
    check_within(values, history.name, preset)
    bounds = bounds_of(values, preset)
    timeline = timeline_of(history, len(values) + gap, horizon, preset, regrid)
    if timeline is not None and timeline.slots is not None:
        (values, gap), horizon = known_part(timeline.values, history.name, lookback), timeline.horizon
    steps = range(gap, gap + horizon)
    return Task(history, values, values, steps, **bounds._asdict(), timeline=timeline, picture=preset.picture)


def _regressed(tasks: list[Task], horizon: int, preset: Preset) -> list[Task]:
    tasks = with_periods(tasks, preset)
    for row, task in enumerate(tasks):
        if task.picks is not None and not _keeps_the_clock(task):
            tasks[row] = _task_of(task.history, horizon, preset, regrid=False)._replace(
                period=task.period, fold_period=task.fold_period
            )
    tasks = with_covariates(tasks, preset.all_effects)
    # Strong effects can hide a season.
    rows = [row for row, task in enumerate(tasks) if task.regression is not None and task.period == 1]
    for row, task in zip(rows, with_periods([tasks[row] for row in rows], preset), strict=True):
        tasks[row] = task
    return tasks


def _keeps_the_clock(task: Task) -> bool:
    """Whether the season is one that the wall clock or the working week sets."""
    return task.period > 1 and any(round(cycle) % task.period == 0 for cycle in task.history.cycles or ())


def _lookback(history: History, horizon: int, preset: Preset) -> int:
    """The most points that the period search or any geometry could use."""
    cycles = [history.period or 1, *(history.cycles or ())]
    by_season = max(80 * max(cycles[:2]), 12 * max(cycles))
    return preset.context_length or max(8192, int(by_season)) + 8 * horizon
