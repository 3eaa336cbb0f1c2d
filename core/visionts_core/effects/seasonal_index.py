"""A season that scales with the level, as a factor for each phase."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ..base.profiles import last_cycles, moving_level
from ..base.windows import ratio

_FEWEST_REPEATS, _REPEATS, _POINTS = 4, 48, 800
# The index of a weak season is mostly noise, so it may leave this share of the variance at most.
_REMAINDER = 0.3
# The amplitude must follow the level by this many standard errors.
_SIGNIFICANCE = 3
# Dividing by a smaller factor than this would blow up the noise.
_LEAST_DIVISOR = 0.25


class SeasonalIndex(NamedTuple):
    """For one row: its window without the index, and its factors from the next point on.

    `errors` is the noise of each phase that a small factor does not pass on.
    """

    row: int
    adjusted: np.ndarray
    factors: np.ndarray
    errors: np.ndarray


def seasonal_index(windows: np.ndarray, period: int) -> list[SeasonalIndex]:
    """The index of the rows whose season has clearly grown and shrunk with their level."""
    repeats = min(windows.shape[1] // period, max(_REPEATS, _POINTS // period))
    if period == 1 or repeats < max(_FEWEST_REPEATS, min(period // 12, _REPEATS // 4)):
        return []
    peak = np.fmax.reduce(np.abs(windows), 1, keepdims=True)
    windows = ratio(windows, peak)
    rows = np.flatnonzero(_scales_with_level(last_cycles(windows, period, repeats)))
    if not len(rows):
        return []
    windows, phases = windows[rows], np.arange(-windows.shape[1], 0) % period
    level = moving_level(windows, period)
    values, levels = (last_cycles(each, period, repeats) for each in (windows, level))
    weights = np.isfinite(values) * 0.5 ** (np.arange(repeats)[::-1, None] / (repeats / 4))
    values, levels = np.where(weights > 0, values, 0), np.where(weights > 0, levels, 0)
    totals = (weights * levels).sum(1)
    factors = np.where(totals > 0, ratio((weights * values).sum(1), totals), 1).clip(0)
    divisors = np.maximum(factors, _LEAST_DIVISOR)
    noise = ratio((weights * (values - factors[:, None] * levels) ** 2).sum(1), weights.sum(1))
    adjusted = level + (windows - factors[:, phases] * level) / divisors[:, phases]
    errors = np.sqrt(noise * (1 - (factors / divisors) ** 2))
    held_out = 1 / (1 - (ratio(weights, weights.sum(1, keepdims=True)) ** 2).sum(1).clip(max=0.9)) ** 2
    strong = (noise * weights.sum(1) * held_out).sum(1) < _REMAINDER * (weights * (values - levels) ** 2).sum(
        (1, 2)
    )
    return list(
        compress(
            map(SeasonalIndex, rows.tolist(), adjusted * peak[rows], factors, errors * peak[rows]), strong
        )
    )


def _scales_with_level(cycles: np.ndarray) -> np.ndarray:
    """Regress the amplitude of each cycle on its level, both as multiples of their means."""
    known = np.isfinite(cycles)
    used = known.all(2)
    cycles, count = np.where(used[..., None], cycles, 0), used.sum(1)
    levels, profile = cycles.mean(2), cycles.sum(1)
    profile -= profile.mean(1, keepdims=True)
    amplitudes = np.einsum("scp,sp->sc", cycles, profile)
    x, y = (ratio(each * count[:, None], each.sum(1, keepdims=True)) - used for each in (levels, amplitudes))
    xx, xy, yy = (x * x).sum(1), (x * y).sum(1), (y * y).sum(1)
    clear = xy**2 * (count - 2) > _SIGNIFICANCE**2 * (xx * yy - xy**2)
    return clear & (xy > 0.5 * xx) & (xx > 1e-4 * count) & ((levels > 0) == used).all(1) & (count > 3)
