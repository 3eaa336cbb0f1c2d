"""Separate the patterns that the tuned canvas cannot hold.

These are cycles longer than the period, such as the week in hourly data, detail finer than a pixel, and
steady growth.
"""

from typing import NamedTuple

import numpy as np

from ..base.windows import ratio
from ..imaging.geometry import TUNED_WIDTH, tuned_fold
from .cycles import REPEATS, Cycle, sum_of_cycles
from .growth import steady_growth

# Two patch rows show a column of this many points in full, and a longer one up to this harmonic.
_SHOWN_POINTS, _SHOWN_HARMONICS = 32, 12


class Decomposition(NamedTuple):
    """For each series: the period to fold by, and the pattern over its history and over its horizon."""

    periods: np.ndarray
    past: np.ndarray
    future: np.ndarray


def decompose(windows: np.ndarray, period: int, cycles: tuple[float, ...], horizon: int) -> Decomposition:
    """The patterns of series of one period. Those shorter than two periods have none.

    The past pattern stops where neither the canvas nor any cycle looks further back.
    """
    fold = tuned_fold(period, horizon, windows.shape[1])
    windows = windows[:, -int(max(TUNED_WIDTH * fold, REPEATS * max(cycles, default=1) + 1)) :]
    points = windows.shape[1]
    periods, pattern = np.full(len(windows), period), np.zeros((len(windows), points + horizon))
    rows = points - np.isnan(windows).argmin(1) >= 2 * period
    longer = [cycle for cycle in cycles if round(cycle) > period and 2 * int(cycle) <= points]
    if period == 1:
        pattern += sum_of_cycles(windows, longer, horizon)
    elif rows.any() and (longer or fold > _SHOWN_POINTS):
        own = next((cycle for cycle in cycles if round(cycle) == period), period)
        periods[rows], pattern[rows] = _seasons(windows[rows], own, longer, fold, horizon)
    recent = (windows - pattern[:, :points])[:, -TUNED_WIDTH * period :]
    if rows.any() and (growth := steady_growth(recent, period) * rows).any():
        pattern += growth[:, None] * np.arange(-points, horizon)
    return Decomposition(periods, pattern[:, :points], pattern[:, points:])


def _seasons(
    windows: np.ndarray, length: float, longer: list[float], fold: int, horizon: int
) -> tuple[np.ndarray, np.ndarray]:
    """The period to fold by, and the seasonal pattern to take out."""
    period, points = round(length), windows.shape[1]
    own = Cycle(windows, length)
    rest = windows - own.pattern(0, held_out=False)
    periods, pattern = np.full(len(windows), period), np.zeros((len(windows), points + horizon))
    # Where the latest points decide a short forecast, the image shows those instead of a long season.
    if period > _SHOWN_POINTS and 4 * horizon <= period:
        periods[_persistence(rest, max(horizon // 2, 1)) > 0.5] = 1
    if fold > _SHOWN_POINTS:
        lowest = np.where(periods == 1, 1, max(_SHOWN_HARMONICS * period / fold, 1))
        pattern += own.pattern(horizon, lowest[:, None])
    return periods, pattern + sum_of_cycles(rest, longer, horizon)


def _persistence(windows: np.ndarray, lag: int) -> np.ndarray:
    """The autocorrelation at a lag."""
    changes = (windows[:, lag:] - windows[:, :-lag]) ** 2
    return 1 - ratio(np.nansum(changes, 1), 2 * np.isfinite(changes).sum(1) * np.nanvar(windows, 1))
