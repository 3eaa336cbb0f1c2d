"""Find the period of each history, from that history alone.

All functions take a matrix of histories that end together, with NaN for padding and for gaps.
"""

import math
from typing import NamedTuple

import numpy as np

from .spectrum import striking_lags
from .windows import ratio


class PeriodRule(NamedTuple):
    """When a history supports a period. The test looks at its last `repeats`, within the last `points`.

    The period must explain `least` of the variance, and `caution` divided by its repeats, since few
    repeats agree by chance. It must also beat a shorter supported period by `margin`.
    """

    least: float = 0.1
    caution: float = 0.0
    margin: float = 0.03
    repeats: int = 12
    points: float = math.inf


# The best of a thousand lags needs more evidence than a period that the calendar suggests.
_SPECTRAL_RULE = PeriodRule(caution=3, repeats=2048, points=4096)
# Waves such as the sunspots drift in phase, and are better left to the network.
_STRAY_RULE = _SPECTRAL_RULE._replace(least=0.7)


def choose_periods(windows: np.ndarray, cycles: tuple[float, ...] | None, rule: PeriodRule) -> np.ndarray:
    """The period of each row: one of `cycles`, or one from its spectrum if that is None; else 1."""
    if cycles is None:
        rule = _SPECTRAL_RULE._replace(points=min(rule.points, _SPECTRAL_RULE.points))
    return _best_supported(windows, cycles, rule)


def stray_cycles(windows: np.ndarray) -> np.ndarray:
    """For each row, the length of a cycle that repeats almost exactly, whatever the calendar; else 1."""
    return _best_supported(windows, None, _STRAY_RULE)


def _best_supported(windows: np.ndarray, cycles: tuple[float, ...] | None, rule: PeriodRule) -> np.ndarray:
    windows = windows[:, -int(min(rule.points, windows.shape[1])) :]
    if cycles is None:  # the most striking lag may be a harmonic of the true period
        candidates = np.outer([1, 2, 3, 4], striking_lags(windows))
    else:
        candidates = np.outer([round(cycle) for cycle in cycles], np.ones(len(windows), int))

    lengths = np.isfinite(windows).sum(1)
    periods, to_beat = np.ones(len(windows), int), np.full(len(windows), rule.least)
    for candidate in candidates:
        worth_testing = (candidate > 1) & (2 * candidate <= windows.shape[1]) & (to_beat < 1)
        for period in np.unique(candidate[worth_testing]).tolist():
            rows = np.flatnonzero(worth_testing & (candidate == period))
            detrended = detrended_cycles(windows[rows], period, rule.repeats)
            strength = _strength(detrended)
            # A multiple looks further back, so it must also beat the shorter period on those same points.
            for shorter in set(periods[rows].tolist()) - {1}:
                if period % shorter == 0:
                    held = periods[rows] == shorter
                    rival = _strength(detrended[held].reshape(held.sum(), -1, shorter))
                    to_beat[rows[held]] = np.maximum(to_beat[rows[held]], rival + rule.margin)
            by_chance = np.minimum(rule.caution / np.minimum(lengths[rows] / period, rule.repeats), 0.85)
            better = strength > np.maximum(to_beat[rows], by_chance)
            periods[rows[better]], to_beat[rows[better]] = period, strength[better] + rule.margin
    return periods


def detrended_cycles(windows: np.ndarray, cycle: float, repeats: int) -> np.ndarray:
    """The last cycles less their moving average, newest first: (series, repeats, int(cycle)).

    Rows shorter than two cycles are all NaN.
    """
    size = int(cycle)
    repeats = min(repeats, math.ceil(windows.shape[1] / cycle))
    starts = np.round(cycle * np.arange(1, repeats + 1)).astype(int)
    values = windows[:, -starts[-1] :]
    points, time = values.shape[1], np.arange(values.shape[1])

    # Near the ends the average cannot be centred, so take the mean slope out first.
    growth = values[:, size:] - values[:, :-size]
    slope = ratio(np.nansum(growth, 1), size * np.isfinite(growth).sum(1))
    values = values - slope[:, None] * time
    known = ~np.isnan(values)
    first = known.argmax(1)[:, None]
    totals = np.zeros((2, len(values), points + 1))
    np.cumsum([np.where(known, values, 0), known], 2, out=totals[:, :, 1:])
    sums, counts = totals[:, :, size:] - totals[:, :, :-size]
    centred = np.minimum(np.maximum(time - size // 2, first), points - size)

    rest = np.full((len(values), starts[-1]), np.nan)
    rest[:, -points:] = values - np.take_along_axis(ratio(sums, counts), centred, 1)
    rest[points - first[:, 0] < 2 * size] = np.nan
    return rest[:, starts[-1] - starts[:, None] + np.arange(size)]


def cycle_weights(cycles: np.ndarray) -> np.ndarray:
    """Weights up to 1, as (series, repeats, 1), that keep a cycle with an outlier from outvoting the rest."""
    power = ratio(np.nansum(cycles**2, 2), np.isfinite(cycles).sum(2))
    typical = np.take_along_axis(-np.sort(-power, 1), (power > 0).sum(1, keepdims=True) // 2, 1)
    return np.minimum(ratio(2 * typical, power), 1)[..., None]


def _strength(cycles: np.ndarray) -> np.ndarray:
    """The share of each cycle's variance that the mean of the other cycles predicts."""
    known = ~np.isnan(cycles)
    counts = known.sum(1)
    values = np.where(known, cycles, 0) * np.sqrt(cycle_weights(cycles))
    sums, squares = values.sum(1) * (counts > 1), (values**2).sum(1) * (counts > 1)
    missed = ((squares - ratio(sums**2, counts)) * ratio(counts, counts - 1) ** 2).sum(1)
    total = squares.sum(1) - ratio(sums.sum(1) ** 2, (counts * (counts > 1)).sum(1))
    # Histories span a unit range, so less than this is the rounding error of a straight line.
    return np.where(total > 1e-13 * counts.sum(1), 1 - ratio(missed, total), -np.inf)
