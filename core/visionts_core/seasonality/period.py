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
# A lag is worth a test if its rough share reaches this part of what it must explain, or add to a shorter one.
_PROMISE = 0.5


def choose_periods(windows: np.ndarray, cycles: tuple[float, ...] | None, rule: PeriodRule) -> np.ndarray:
    """The period of each row: one of `cycles`, or one from its spectrum if that is None; else 1."""
    if cycles is None:
        points = min(rule.points, _SPECTRAL_RULE.points)
        return _from_spectrum(windows, _SPECTRAL_RULE._replace(points=points, strict=rule.strict))
    windows = _last(windows, rule.points)
    candidates = np.array([round(cycle) for cycle in cycles], int)[:, None]
    periods = _best_supported(windows, candidates, True, rule)
    for cycle in cycles if rule.first_repeat else ():
        if cycle < windows.shape[1] and len(rows := (periods == 1).nonzero()[0]):
            periods[rows[begins_to_repeat(windows[rows], cycle)]] = round(cycle)
    return periods


def off_calendar_cycles(windows: np.ndarray) -> np.ndarray:
    """For each row, the length of a cycle that repeats almost exactly, whatever the calendar; else 1."""
    return _from_spectrum(windows, _OFF_CALENDAR_RULE)


def _from_spectrum(windows: np.ndarray, rule: PeriodRule) -> np.ndarray:
    windows = _last(windows, rule.points)
    candidates, shares = dominant_lags(_scaled(windows, rule))
    needed = np.maximum(rule.least, _by_chance(np.isfinite(windows).sum(1) / candidates, rule))
    promising = shares > _PROMISE * needed
    promising[1:] &= (shares[1:] > shares[0] + _PROMISE * rule.margin) | (shares[0] < needed[0])
    return _best_supported(windows, candidates, promising | (not rule.strict), rule)


def _best_supported(
    windows: np.ndarray, candidates: np.ndarray, promising: np.ndarray | bool, rule: PeriodRule
) -> np.ndarray:
    """`candidates` is (tries, series), shortest first. Only the `promising` ones are tested."""
    periods, to_beat = np.ones(len(windows), int), np.full(len(windows), rule.least)
    lengths = np.isfinite(windows).sum(1)
    for candidate in candidates * (promising & (candidates > 1) & (2 * candidates <= windows.shape[1])):
        candidate = candidate * (to_beat < 1)
        for period in set(candidate.tolist()) - {0}:
            rows = (candidate == period).nonzero()[0]
            recent = _scaled(windows[rows, -rule.repeats * period - 1 :], rule)
            detrended = detrended_cycles(recent, period, rule.repeats)
            strength = seasonal_strength(detrended)
            # A multiple looks further back, so it must also beat the shorter period on those same points.
            for shorter in set(periods[rows].tolist()) - {1}:
                if period % shorter == 0:
                    held = periods[rows] == shorter
                    rival = seasonal_strength(detrended[held].reshape(held.sum(), -1, shorter))
                    to_beat[rows[held]] = np.maximum(to_beat[rows[held]], rival + rule.margin)
            repeats = np.minimum(lengths[rows] / period, rule.repeats)
            better = strength > np.maximum(to_beat[rows], _by_chance(repeats, rule))
            if rule.strict and (doubtful := better & (strength * repeats < _BEYOND_A_WALK)).any():
                tried = (candidates < lengths).sum(0)[rows[doubtful]]
                better[doubtful] = unlike_a_walk(recent[doubtful], period, rule.repeats, tried)
                if (doubtful := doubtful & ~better).any():
                    better[doubtful] = begins_to_repeat(recent[doubtful], period, most=4)
            rows = rows[better]
            periods[rows], to_beat[rows] = period, strength[better] + rule.margin
    return periods


def _by_chance(repeats: np.ndarray, rule: PeriodRule) -> np.ndarray:
    return np.minimum(rule.chance / repeats, 0.85)


def _last(windows: np.ndarray, points: float) -> np.ndarray:
    return windows[:, -int(min(points, windows.shape[1])) :]


def _scaled(windows: np.ndarray, rule: PeriodRule) -> np.ndarray:
    return to_unit_range(winsorised(windows) if rule.strict else windows)[0]
