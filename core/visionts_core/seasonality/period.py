"""Find the period of each history, from that history alone.

All functions take a matrix of histories that end together, with NaN for padding and for gaps.
"""

import math
from typing import NamedTuple

import numpy as np

from ..base.profiles import cycle_weights, detrended_cycles
from ..base.windows import ratio
from .spectrum import dominant_lags


class PeriodRule(NamedTuple):
    """When a history supports a period. The test looks at its last `repeats`, within the last `points`.

    The period must explain `least` of the variance, and `chance` divided by its repeats, since few
    repeats agree by chance. It must also beat a shorter supported period by `margin`.
    """

    least: float = 0.1
    chance: float = 0.0
    margin: float = 0.03
    repeats: int = 12
    points: float = math.inf


# The best of a thousand lags needs more evidence than a period that the calendar suggests.
_SPECTRAL_RULE = PeriodRule(chance=3, repeats=2048, points=4096)
# Waves such as the sunspots drift in phase, and are better left to the network.
_OFF_CALENDAR_RULE = _SPECTRAL_RULE._replace(least=0.7)


def choose_periods(windows: np.ndarray, cycles: tuple[float, ...] | None, rule: PeriodRule) -> np.ndarray:
    """The period of each row: one of `cycles`, or one from its spectrum if that is None; else 1."""
    if cycles is None:
        rule = _SPECTRAL_RULE._replace(points=min(rule.points, _SPECTRAL_RULE.points))
    return _best_supported(windows, cycles, rule)


def off_calendar_cycles(windows: np.ndarray) -> np.ndarray:
    """For each row, the length of a cycle that repeats almost exactly, whatever the calendar; else 1."""
    return _best_supported(windows, None, _OFF_CALENDAR_RULE)


def _best_supported(windows: np.ndarray, cycles: tuple[float, ...] | None, rule: PeriodRule) -> np.ndarray:
    windows = windows[:, -int(min(rule.points, windows.shape[1])) :]
    if cycles is None:  # the dominant lag may be a harmonic of the true period
        candidates = np.outer([1, 2, 3, 4], dominant_lags(windows))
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
            by_chance = np.minimum(rule.chance / np.minimum(lengths[rows] / period, rule.repeats), 0.85)
            better = strength > np.maximum(to_beat[rows], by_chance)
            periods[rows[better]], to_beat[rows[better]] = period, strength[better] + rule.margin
    return periods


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
