"""Synthetic forecasting problems: which frequencies, lengths, horizons and families, and how often."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .families import arima, bursts, clean, counts, cumulative, economic, machine, market, steady, waves
from .processes import Timeline
from .rhythms import activity, climate, outdoors, through_the_year, trade

Family = Callable[[Timeline, int], np.ndarray]
_FAMILIES: list[Family] = [
    *(economic, steady, market, counts, bursts, cumulative, clean),
    *(arima, waves, machine, activity, climate, trade, outdoors),
]
# Series of one kind, length and horizon are drawn and rendered together.
_GROUP = 64
# Longer histories would cost more and show the network nothing else, unless their period is long.
_LONGEST = 4400


class Kind(NamedTuple):
    """Series of one frequency. `lengths` and `horizons` are log-uniform, and `mix` weights the families."""

    share: float
    periods: dict[int, str | None]
    seasonal: float
    lengths: tuple[int, int]
    horizons: tuple[int, int]
    mix: list[int]
    intraday: bool = False


KINDS = {
    "yearly": Kind(9, {1: "YS"}, 0, (8, 90), (4, 12), [74, 4, 6, 3, 1, 3, 4, 3, 2, 0, 0, 0, 0, 0]),
    "plain": Kind(8, {1: None}, 0, (20, 5000), (8, 200), [12, 18, 14, 7, 8, 4, 6, 12, 10, 9, 0, 0, 0, 0]),
    "quarterly": Kind(8, {4: "QS"}, 0.7, (12, 260), (6, 16), [62, 12, 5, 5, 1, 1, 4, 8, 2, 0, 0, 0, 0, 0]),
    "monthly": Kind(18, {12: "MS"}, 0.85, (20, 320), (10, 36), [52, 19, 3, 16, 1, 1, 4, 2, 2, 0, 0, 0, 0, 0]),
    "weekly": Kind(8, {52: "W"}, 0.65, (25, 1200), (8, 52), [17, 15, 6, 5, 3, 1, 2, 4, 3, 0, 0, 0, 28, 16]),
    "daily": Kind(
        19, {7: "D", 5: "B"}, 0.68, (25, 4500), (14, 90), [5, 19, 10, 11, 7, 8, 3, 3, 2, 1, 0, 0, 19, 12]
    ),
    "hourly": Kind(
        16, {24: "h"}, 0.95, (400, 12000), (24, 500), [1, 30, 1, 3, 3, 0, 3, 2, 2, 2, 39, 14, 0, 0], True
    ),
    "minutes": Kind(
        11,
        {48: "30min", 96: "15min", 144: "10min", 288: "5min"},
        0.88,
        (1500, 10000),
        (48, 800),
        [0, 34, 1, 2, 4, 0, 1, 1, 1, 12, 22, 22, 0, 0],
        True,
    ),
    "unusual": Kind(
        3,
        dict.fromkeys([2, 3, 6, 8, 9, 10, 11, 13, 14, 16, 18, 20, 26, 30, 36, 60, 100, 168, 365]),
        0.95,
        (30, 2000),
        (8, 100),
        [22, 35, 3, 7, 4, 1, 12, 6, 6, 4, 0, 0, 0, 0],
    ),
}


class Problems(NamedTuple):
    """Histories, what a user would say about them, and equally likely futures: (series, draws, horizon)."""

    histories: list[np.ndarray]
    futures: np.ndarray
    freq: str | None
    period: int | str


def draw_problems(rng: np.random.Generator, kind: Kind) -> Problems:
    """A group of problems of one kind."""
    period = list(kind.periods)[_choose(rng, [6, 1] if 7 in kind.periods else [1] * len(kind.periods))]
    freq, length, horizon = kind.periods[period], _between(rng, *kind.lengths), _between(rng, *kind.horizons)
    length = min(length, max(_LONGEST, 60 * period))
    if rng.random() < 0.07:
        length = _between(rng, 2, kind.lengths[0])
    if rng.random() < 0.15:
        far = min(_between(rng, kind.horizons[1], (4 if kind.intraday else 10) * kind.horizons[1]), 2200)
        # Horizons far beyond the history's length are rare, but a network that never met them runs wild.
        unbounded = not kind.intraday and rng.random() < 0.55
        horizon = far if unbounded else min(far, max(3 * length, horizon))
    draws = int(np.clip(1600 // horizon, 4, 32))
    pairs = [_draw_series(Timeline(rng, length, horizon, draws), kind, period) for _ in range(_GROUP)]
    histories, futures = zip(*pairs, strict=True)
    if rng.random() < 0.12:
        freq = None
    given = rng.random() < (0.4 if freq is None or period < length < 2 * period else 0.06)
    return Problems(list(histories), np.stack(futures), freq, period if given else "auto")


def _draw_series(line: Timeline, kind: Kind, period: int) -> tuple[np.ndarray, np.ndarray]:
    def draw() -> np.ndarray:
        family = _FAMILIES[_choose(line.rng, kind.mix)]
        if family in (activity, climate, trade, outdoors) or line.chance(kind.seasonal):
            return family(line, period)
        # A season that the frequency does not suggest, or none.
        return family(line, int(line.rng.integers(3, 30)) if line.chance(0.04) else 1)

    while True:
        values = draw()
        if line.chance(0.06):
            values = line.standardise(values) + line.between(0.2, 1) * line.standardise(draw())
        if kind.intraday and line.chance(0.65):
            values = through_the_year(line, values, period)
        history, futures = line.split(_corrupt(line, values, kind.intraday))
        # A flat history teaches nothing, and explosions teach the network to fear them everywhere.
        limit = np.ptp(history) * (3 + 5 * line.horizon / line.length)
        if np.abs(futures - history[-1]).max(1).mean() < limit:
            return _with_gaps(line, history), futures


def _corrupt(line: Timeline, values: np.ndarray, intraday: bool) -> np.ndarray:
    """Outliers, some of them late, and steps, passing excursions, ceilings and coarse rounding."""
    rng, size = line.rng, np.abs(np.diff(values[: line.length])).mean()
    floor = 0 if values.min() >= 0 else -np.inf
    if line.chance(0.1):
        sizes = size * line.between(2, 12) * (line.normal() + rng.uniform(-1, 2))
        values = values + line.events(line.between(15, 300)) * sizes
    if line.length > 12 and line.chance(0.08 if intraday else 0.04):
        values = values + size * line.between(4, 60) * rng.choice([1, 1, -1]) * _late_event(line, intraday)
    if line.length > 100 and line.chance(0.17 if line.length > 1000 else 0.05):
        away = line.spells(line.between(0.04, 0.25), line.length * line.between(0.005, 0.06))
        values = values + away * values[: line.length].std() * line.between(0.7, 4) * rng.choice([1, -1, -1])
    values = np.maximum(values, floor)
    if line.chance(0.02):
        values = np.minimum(values, np.quantile(values[: line.length], rng.uniform(0.5, 0.95)))
    if size > 0 and line.chance(0.04):
        step = size * line.between(0.5, 4)
        values = np.round(values / step) * step
    return values


def _late_event(line: Timeline, intraday: bool) -> np.ndarray:
    """A wild reading, a step or a passing surge in the last points. Within a day, most are surges."""
    at = line.length - int(line.between(1, 12))
    if line.chance(0.7 if intraday else 0.12):
        ended = line.total(line.events(line.between(1.2, 4)) * (line.time >= line.length) * 1.0) > 0
        return line.smooth((line.time >= at) * ~ended * 1.0, line.between(0.2, 2))
    lasts = line.chance(0.2 if at == line.length - 1 else 0.55)
    return line.time >= at if lasts else line.time == at


def _with_gaps(line: Timeline, history: np.ndarray) -> np.ndarray:
    """Gaps, scattered or in runs."""
    if not line.chance(0.06):
        return history
    run = 1.0 if line.chance(0.5) else line.between(1, 1 + line.length / 10)
    lost = line.spells(1 / line.between(2.5, 40), run)[: line.length]
    lost[[0, -1]] = False
    return np.where(lost, np.nan, history)


def _choose(rng: np.random.Generator, weights: list[float] | list[int]) -> int:
    totals = np.cumsum(weights)
    return int(totals.searchsorted(rng.random() * totals[-1], "right"))


def _between(rng: np.random.Generator, low: int, high: int) -> int:
    return round(low * (high / low) ** rng.random())
