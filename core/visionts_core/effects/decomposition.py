"""Separate the patterns that the network's picture cannot hold.

These are cycles longer than the period, such as the week in hourly data, and steady growth. The folded
picture, which older fine-tuned weights read, also loses detail finer than a pixel.
"""

from typing import NamedTuple

import numpy as np

from ..base.windows import autocorrelation, known_mean, lengths_of, zero_filled
from ..imaging.geometry import TUNED_WIDTH, pyramid_context, tuned_fold
from .cycles import REPEATS, Cycle
from .growth import steady_growth

# Two patch rows show a column of this many points in full, and a longer one up to this harmonic.
_SHOWN_POINTS, _SHOWN_HARMONICS = 32, 12


class Decomposition(NamedTuple):
    """The period to fold each series by, and each pattern by name, as (series, points + horizon)."""

    periods: np.ndarray
    patterns: dict[str, np.ndarray]


def decompose(
    windows: np.ndarray, period: int, cycles: tuple[float, ...], horizon: int, folded: bool = False
) -> Decomposition:
    """The patterns of series of one period, from `cycles` beside it. Those under two periods have none.

    The patterns start where neither the canvas nor any cycle looks further back.
    """
    fold = tuned_fold(period, horizon, windows.shape[1]) if folded else 1
    context = TUNED_WIDTH * fold if folded else pyramid_context(period)
    windows = windows[:, -int(max(context, REPEATS * max(cycles, default=1) + 1)) :]
    points = windows.shape[1]
    periods, rest = np.full(len(windows), period), windows
    patterns: dict[str, np.ndarray] = {}
    rows = lengths_of(windows) >= 2 * period
    if not rows.any():
        return Decomposition(periods, patterns)
    others = [cycle for cycle in cycles if round(cycle) != period and 2 * int(cycle) <= points]
    if period > 1 and (others or fold > _SHOWN_POINTS):
        own = Cycle(windows, next((cycle for cycle in cycles if round(cycle) == period), period))
        rest = windows - own.pattern(0, held_out=False)
        # Where the latest points decide a short forecast, the image shows those instead of a long season.
        if folded and period > _SHOWN_POINTS and 4 * horizon <= period:
            periods[rows & (_persistence(rest, max(horizon // 2, 1)) > 0.5)] = 1
        if fold > _SHOWN_POINTS:
            lowest = np.where(periods == 1, 1, max(_SHOWN_HARMONICS * period / fold, 1))
            patterns[cycle_name(period)] = own.pattern(horizon, lowest[:, None])
    for length in others:
        patterns[cycle_name(length)] = pattern = Cycle(rest, length).pattern(horizon)
        rest = rest - pattern[:, :points]
    shown = min(TUNED_WIDTH * period, points)
    recent = windows[:, -shown:] - sum(pattern[:, points - shown : points] for pattern in patterns.values())
    if (growth := steady_growth(recent, period) * rows).any():
        patterns["growth"] = growth[:, None] * np.arange(-points, horizon)
    return Decomposition(periods, patterns)


def cycle_name(length: float) -> str:
    """What `explain` calls the effect of a cycle."""
    return f"cycle of {round(length)}"


def _persistence(windows: np.ndarray, lag: int) -> np.ndarray:
    return autocorrelation(zero_filled(windows - known_mean(windows)[:, None])[0], lag)[:, lag]
