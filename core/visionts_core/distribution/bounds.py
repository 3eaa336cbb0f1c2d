"""The bounds that a history gives evidence of."""

import math
from statistics import NormalDist

import numpy as np

from ..base.windows import fitted_line
from .short import CERTAIN_POINTS

_LEAST_RISES, _LEAST_POINTS = 10, 20
# Ties at an extreme are a bound if chance would give as many this rarely.
_CHANCE = 1e-3
# The levels next to an extreme that tell how common ties are.
_NEIGHBOURS = 6


def is_running_total(values: np.ndarray) -> bool:
    """Whether values without gaps have never fallen, for longer than a plain trend would explain."""
    if len(values) < _LEAST_POINTS or values[-1] <= values[0] or _ever_falls(values):
        return False
    steps = np.diff(values) / (values[-1] - values[0])
    rises = np.count_nonzero(steps)
    chance = NormalDist().cdf(steps.mean() / max(steps.std(), 1e-9)) ** len(steps)
    return bool(rises >= CERTAIN_POINTS or (rises >= _LEAST_RISES and chance < 0.1))


def ceiling_of(values: np.ndarray) -> float:
    """The level that values without gaps sit at and never pass, else inf."""
    top = values.item(values.argmax())  # several times as fast as `max` on a short history
    # What has only ever risen is at its highest whenever it pauses.
    if piles_up(values, top) and _ever_falls(values):
        return top
    # Shares are the exception to "units do not matter". Any data scaled from 0 to 1 touch both, though.
    scaled = top == 1 and np.count_nonzero(values == 0) == np.count_nonzero(values == 1) == 1
    for whole in (1.0, 100.0):
        if 0.97 * whole <= top <= whole and values.min() >= 0 and not scaled:
            low = np.sort(values)[len(values) // 10]
            near = np.count_nonzero(values > whole - (whole - low) / 10)
            if near >= max(5, len(values) / 5) and len(np.unique(values)) > _NEIGHBOURS:
                return whole
    return math.inf


def piles_up(values: np.ndarray, extreme: float) -> bool:
    """Whether more values equal the highest or lowest one than their rounding and their repeats explain."""
    ties = np.count_nonzero(values == extreme)
    if ties < 3:
        return False
    # A value that stays put, such as a price, is one visit however long it lasts.
    visits = values[np.append(True, values[1:] != values[:-1])]
    levels, counts = np.unique(np.abs(visits - extreme), return_counts=True)
    if len(levels) <= _NEIGHBOURS // 2:
        return False
    # Two log likelihood ratios add up: that of how long the visits last, and that of how many there are.
    staying = (len(values) - ties - counts[1:].sum() + 1) / (len(values) - ties + 2)
    evidence = max((counts[0] - ties) * math.log(staying) - counts[0], 0)
    near = min(_NEIGHBOURS, len(levels) - 1)
    returns, neighbours = counts[0] - 1, counts[1 : near + 1].sum()
    share = 1 / (1 + levels[near] / np.diff(levels).min())  # of the possible values up to the last neighbour
    if (seen := returns / (returns + neighbours)) > share > 0:  # Chernoff's bound on the binomial tail
        evidence += returns * math.log(seen / share) + neighbours * math.log((1 - seen) / (1 - share))
    return bool(evidence > -math.log(_CHANCE))


def heads_through_zero(values: np.ndarray) -> bool:
    """Whether positive values without gaps fall as a balance does, with no sign of feeling a floor.

    Counts are whole numbers. Sales and prices slow down or calm down as they fall.
    """
    fall = values[0] - values[-1]
    if len(values) < 10 or fall < values[0] / 4 or fall < 0.6 * np.ptp(values) or not (values % 1).any():
        return False
    levels, time = values / values.max(), np.linspace(0, 1, len(values))
    line = fitted_line(levels, time)
    misfit = (levels - line).std()
    if line[0] - line[-1] < 10 * misfit:
        return False
    if (levels - np.exp(fitted_line(np.log(levels), time, levels**2))).std() < 1.2 * misfit:
        return False
    shocks = np.diff(levels - line) ** 2 + 1e-20
    scales = (levels[1:] + levels[:-1]) ** 1.5
    return bool(np.log(shocks.mean()) < np.log((shocks / scales).mean()) + np.log(scales).mean())


def _ever_falls(values: np.ndarray) -> bool:
    return bool(np.count_nonzero(values[1:] < values[:-1]))
