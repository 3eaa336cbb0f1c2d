"""Find the period of each history, from that history alone.

All functions take a matrix of histories that end together, with NaN for padding and for gaps.
"""

import math
from typing import NamedTuple

import numpy as np

from ..base.profiles import detrended_cycles
from ..base.windows import to_unit_range, winsorised
from .first_repeat import begins_to_repeat
from .spectrum import dominant_lags
from .strength import seasonal_strength
from .walks import unlike_a_walk


class PeriodRule(NamedTuple):
    """When a history supports a period. The test looks at its last `repeats`, within the last `points`.

    The period must explain `least` of the variance, and `chance` divided by its repeats, since few
    repeats agree by chance. It must also beat a shorter supported period by `margin`.
    A `strict` rule also sees past wild readings and the swings of a random walk. With `first_repeat`,
    one cycle and a part of the next can be enough.
    """

    least: float = 0.1
    chance: float = 0.0
    margin: float = 0.03
    repeats: int = 12
    points: float = math.inf
    strict: bool = True
    first_repeat: bool = False


# The best of a thousand lags needs more evidence than a period that the calendar suggests.
_SPECTRAL_RULE = PeriodRule(chance=3, repeats=2048, points=4096)
# Waves such as the sunspots drift in phase, and are better left to the network.
_OFF_CALENDAR_RULE = _SPECTRAL_RULE._replace(least=0.7)
# The share that a period explains of a random walk, times its repeats, stays below this.
_BEYOND_A_WALK = 4


def choose_periods(windows: np.ndarray, cycles: tuple[float, ...] | None, rule: PeriodRule) -> np.ndarray:
    """The period of each row: one of `cycles`, or one from its spectrum if that is None; else 1."""
    if cycles is None:
        rule = _SPECTRAL_RULE._replace(points=min(rule.points, _SPECTRAL_RULE.points), strict=rule.strict)
    elif not cycles:
        return np.ones(len(windows), int)
    windows = _recent(windows, rule)
    periods = _best_supported(windows, cycles, rule)
    for cycle in cycles if cycles and rule.first_repeat else ():
        rows = np.flatnonzero(periods == 1)
        if len(rows):
            periods[rows[begins_to_repeat(windows[rows], cycle)]] = round(cycle)
    return periods


def off_calendar_cycles(windows: np.ndarray) -> np.ndarray:
    """For each row, the length of a cycle that repeats almost exactly, whatever the calendar; else 1."""
    return _best_supported(_recent(windows, _OFF_CALENDAR_RULE), None, _OFF_CALENDAR_RULE)


def _recent(windows: np.ndarray, rule: PeriodRule) -> np.ndarray:
    """The points that a rule looks at, in a unit range."""
    windows = windows[:, -int(min(rule.points, windows.shape[1])) :]
    return to_unit_range(winsorised(windows) if rule.strict else windows)[0]


def _best_supported(windows: np.ndarray, cycles: tuple[float, ...] | None, rule: PeriodRule) -> np.ndarray:
    if cycles is None:  # the dominant lag may be a harmonic of the true period
        candidates = np.outer([1, 2, 3, 4], dominant_lags(windows))
    else:
        candidates = np.outer([round(cycle) for cycle in cycles], np.ones(len(windows), int))

    lengths = np.isfinite(windows).sum(1)
    tried = (candidates < lengths).sum(0).clip(1)
    periods, to_beat = np.ones(len(windows), int), np.full(len(windows), rule.least)
    for candidate in candidates:
        worth_testing = (candidate > 1) & (2 * candidate <= windows.shape[1]) & (to_beat < 1)
        for period in np.unique(candidate[worth_testing]).tolist():
            rows = np.flatnonzero(worth_testing & (candidate == period))
            detrended = detrended_cycles(windows[rows], period, rule.repeats)
            strength = seasonal_strength(detrended)
            # A multiple looks further back, so it must also beat the shorter period on those same points.
            for shorter in set(periods[rows].tolist()) - {1}:
                if period % shorter == 0:
                    held = periods[rows] == shorter
                    rival = seasonal_strength(detrended[held].reshape(held.sum(), -1, shorter))
                    to_beat[rows[held]] = np.maximum(to_beat[rows[held]], rival + rule.margin)
            repeats = np.minimum(lengths[rows] / period, rule.repeats)
            better = strength > np.maximum(to_beat[rows], np.minimum(rule.chance / repeats, 0.85))
            doubtful = better & (strength * repeats < _BEYOND_A_WALK)
            if rule.strict and doubtful.any():
                suspects = windows[rows[doubtful]]
                better[doubtful] = unlike_a_walk(
                    suspects, period, rule.repeats, tried[rows[doubtful]]
                ) | begins_to_repeat(suspects, period, most=4)
            periods[rows[better]], to_beat[rows[better]] = period, strength[better] + rule.margin
    return periods
