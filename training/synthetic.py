"""Synthetic forecasting problems: which periods, horizons, lengths and families, and how often."""

import numpy as np
from visionts_core.data.histories import History
from visionts_core.pipeline.task import Task

from .families import FAMILIES, Family
from .processes import Timeline

# Series of one period and horizon are rendered together.
_GROUP = 6

# The periods, their share of the data, and the mix of FAMILIES among them.
_KINDS = [
    ([1], 0.35, [27, 27, 16, 10, 11, 5, 4]),
    ([4], 0.07, [72, 12, 4, 6, 1, 1, 4]),
    ([12], 0.21, [54, 20, 3, 17, 1, 1, 4]),
    ([7, 7, 7, 7, 5], 0.12, [12, 50, 10, 13, 7, 5, 3]),
    ([2, 3, 6, 8, 9, 10, 11, 13, 14, 16], 0.03, [30, 40, 5, 8, 4, 1, 12]),
    ([24], 0.11, [4, 76, 2, 7, 7, 1, 3]),
    ([48, 48, 96, 96, 144, 144, 288, 168, 60], 0.08, [2, 81, 2, 4, 9, 0, 2]),
    ([52, 52, 52, 18, 20, 26, 30, 36], 0.03, [35, 42, 5, 8, 3, 1, 6]),
]


def draw_problems(seed: list[int], count: int) -> tuple[list[Task], list[np.ndarray]]:
    """About `count` tasks, and for each some equally likely futures, as (draws, horizon)."""
    rng = np.random.default_rng(seed)
    tasks, futures = [], []
    for _ in range(count // _GROUP):
        periods, _, mix = _KINDS[rng.choice(len(_KINDS), p=[share for _, share, _ in _KINDS])]
        period = int(rng.choice(periods))
        horizon = _draw_horizon(rng, period)
        for family in rng.choice(len(FAMILIES), _GROUP, p=np.divide(mix, 100)):
            history, future = _draw_series(rng, FAMILIES[family], period, horizon)
            floor = 0.0 if np.nanmin(history) >= 0 else -np.inf
            source = History("synthetic", history, period, None)
            tasks.append(Task(source, history, history, range(horizon), floor, period, period))
            futures.append(future)
    return tasks, futures


def _draw_series(
    rng: np.random.Generator, family: Family, period: int, horizon: int
) -> tuple[np.ndarray, np.ndarray]:
    # The period search sometimes misses a season, or is given a wrong one.
    mistaken = rng.random() < (0.08 if period == 1 else 0.02)
    true_period = int(rng.choice([3, 4, 5, 6, 7, 7, 12, 12, 24, 52])) if mistaken else period
    while True:
        line = Timeline(rng, _draw_length(rng, period, horizon), horizon, int(np.clip(768 // horizon, 3, 24)))
        history, future = line.split(_blemish(line, family(line, true_period)))
        # A flat history teaches nothing, and explosions teach the network to fear them everywhere.
        span = np.ptp(history)
        if np.median(np.abs(future - history[-1]).max(1)) < span * (2 + 4 * horizon / len(history)):
            return _lose_some(line, history), future


def _draw_horizon(rng: np.random.Generator, period: int) -> int:
    if period == 1:
        return 8 * int(
            rng.choice([1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 4, 4, 4, 4, 5, 6, 6, 8, 12, 18, 60])
        )
    if period <= 24 and rng.random() < 0.13:
        return period * int(rng.choice([14, 16, 24, 30]))
    return period * int(rng.choice([1, 2, 2, 2, 3, 4, 6, 8] if period != 7 else [2, 4, 5, 8, 8]))


def _draw_length(rng: np.random.Generator, period: int, horizon: int) -> int:
    fold = period * -(-horizon // (8 * period))
    if rng.random() < 0.025:
        shortest, longest = 0.4, 2.0
    elif period in (4, 12, 52) and fold == period and rng.random() < 0.8:  # few records span many years
        shortest, longest = 3, 24
    else:
        shortest, longest = 2 if rng.random() < 0.2 else 12, 110
    columns = min(48, shortest * (longest / shortest) ** rng.random())
    return max(2, round(columns * fold))


def _blemish(line: Timeline, values: np.ndarray) -> np.ndarray:
    """Outliers and coarse rounding."""
    size = np.abs(np.diff(values[: line.length])).mean()
    if line.chance(0.1):
        outliers = (
            line.events(line.between(15, 300))
            * size
            * line.between(2, 12)
            * (line.normal() + line.rng.uniform(-1, 2))
        )
        values = np.maximum(values + outliers, 0 if values.min() >= 0 else -np.inf)
    if size > 0 and line.chance(0.04):
        step = size * line.between(0.5, 4)
        values = np.round(values / step) * step
    return values


def _lose_some(line: Timeline, history: np.ndarray) -> np.ndarray:
    """Gaps, scattered or in runs."""
    if not line.chance(0.07):
        return history
    run = 1.0 if line.chance(0.5) else line.between(1, 1 + line.length / 10)
    lost = line.hold(line.events(line.between(2.5, 40)), line.events(run))[: line.length]
    lost[[0, -1]] = False
    return np.where(lost, np.nan, history)
