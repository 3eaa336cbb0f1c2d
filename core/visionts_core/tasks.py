"""Turn histories into tasks: the points to use, the period, and the steps to forecast."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .carry import carry
from .checks import MAX_HORIZON
from .histories import History, known_part
from .period import choose_periods, stray_cycles
from .presets import Preset
from .windows import stack_ends, to_unit_range

# Histories are prepared and forecast a block at a time, which bounds the memory.
_BLOCK_SERIES = 4096
_BLOCK_POINTS = 2_000_000
# The period search works on matrices of this many cells, which fit the CPU's cache.
_SEARCH_POINTS = 100_000


class Task(NamedTuple):
    """One series for the pipeline, to be folded by `period`.

    `values` ends on a number, and `steps` counts from its end. `carried` is added to the
    forecast, which is then cut off at `floor`.
    """

    values: np.ndarray
    period: int
    steps: range
    floor: float
    carried: np.ndarray


class Block(NamedTuple):
    """Tasks in the order of their histories, and the period that was given or found for each."""

    tasks: list[Task]
    periods: list[int]


def prepare(histories: Iterable[History], horizon: int, preset: Preset) -> Iterator[Block]:
    """Prepare histories a block at a time. Only the points within reach of the forecast are read."""
    nothing_carried = np.zeros(horizon)
    pending: list[tuple[History, Task]] = []
    points = 0
    for history in histories:
        values, gap = known_part(history.values, history.name, _reach(history, horizon, preset))
        if gap + horizon > MAX_HORIZON:
            raise ValueError(
                f"{history.name} ends in {gap} NaN: with the horizon, past the limit of {MAX_HORIZON:,}."
            )
        floor = 0.0 if preset.nonnegative and not (values < 0).any() else -np.inf
        pending.append((history, Task(values, 1, range(gap, gap + horizon), floor, nothing_carried)))
        points += len(values) + gap + horizon + 8 * (history.period or 0)
        if len(pending) == _BLOCK_SERIES or points > _BLOCK_POINTS:
            yield _find_seasons(pending, preset)
            pending, points = [], 0
    if pending:
        yield _find_seasons(pending, preset)


def _reach(history: History, horizon: int, preset: Preset) -> int:
    """The most points that the period search or any geometry could use."""
    cycles = [history.period or 1, *(history.cycles or ())]
    by_season = max(80 * max(cycles[:2]), 12 * max(cycles))
    return preset.context_length or max(8192, int(by_season)) + 8 * horizon


def _find_seasons(pending: Sequence[tuple[History, Task]], preset: Preset) -> Block:
    block = Block([task for _, task in pending], [1] * len(pending))
    alike = defaultdict(list)
    for position, (history, task) in enumerate(pending):
        alike[history.period, history.cycles, len(task.values).bit_length()].append(position)

    for (given, cycles, bits), group in alike.items():
        size = 1 + (_SEARCH_POINTS >> bits)
        for positions in (group[start : start + size] for start in range(0, len(group), size)):
            tasks = [block.tasks[position] for position in positions]
            tasks, periods = _with_seasons(tasks, given, cycles, preset)
            for position, task, period in zip(positions, tasks, periods, strict=True):
                block.tasks[position], block.periods[position] = task, period
    return block


def _with_seasons(
    tasks: list[Task], given: int | None, cycles: tuple[float, ...] | None, preset: Preset
) -> tuple[list[Task], list[int]]:
    values = [task.values for task in tasks]
    windows, _, peak = to_unit_range(stack_ends(values, max(map(len, values))))
    periods = [given] * len(tasks) if given else choose_periods(windows, cycles, preset.period_rule).tolist()
    if not preset.adapted:
        return [task._replace(period=period) for task, period in zip(tasks, periods, strict=True)], periods

    # A series without any of the calendar's seasons may still have a cycle of its own.
    strays, seasonless = np.ones(len(tasks), int), np.equal(periods, 1)
    if not given and cycles is not None and seasonless.any():
        strays[seasonless] = stray_cycles(windows[seasonless])
    alike = defaultdict(list)
    for row, (task, period, stray) in enumerate(zip(tasks, periods, strays.tolist(), strict=True)):
        alike[period, (stray,) if period == 1 else cycles or (), task.steps].append(row)
    for (period, carried, steps), rows in alike.items():
        folded, pasts, futures = carry(windows[rows], period, carried, steps.stop)
        for row, by, past, future in zip(
            rows, folded.tolist(), pasts * peak[rows], futures * peak[rows], strict=True
        ):
            history = values[row][-len(past) :] - past[-len(values[row]) :]
            tasks[row] = Task(history, by, steps, tasks[row].floor, future[steps.start :])
    return tasks, periods
