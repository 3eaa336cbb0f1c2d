"""A season that scales with the level, as a factor for each phase."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ..base.profiles import last_cycles, mean_cycle, moving_level, over_cycles
from ..base.windows import lengths_of, ratio, total

_FEWEST_REPEATS, _REPEATS, _POINTS = 4, 48, 800
# The index of a weak season is mostly noise, so it may leave this share of the variance at most.
_REMAINDER = 0.3
# The p-value with which the amplitude must follow the level.
_SIGNIFICANCE = 0.005
# While the level varies by less than this share, a season that is added does as well.
_LEAST_CHANGE = 0.025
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
    fewest = max(_FEWEST_REPEATS, min(period // 12, _REPEATS // 4))
    most = min(windows.shape[1] // period, max(_REPEATS, _POINTS // period))
    if period == 1 or most < fewest:
        return []
    cycles = last_cycles(windows, period, most)
    peak = np.fmax.reduce(np.abs(windows[:, -most * period :]), 1, keepdims=True)
    rows = _scales_with_level(ratio(cycles, peak[..., None]), fewest).nonzero()[0]
    if not len(rows):
        return []
    windows, peak, phases = windows[rows] / peak[rows], peak[rows], np.arange(-windows.shape[1], 0) % period
    level = np.where(np.isnan(windows), np.nan, moving_level(windows, period))
    values, levels = (last_cycles(each, period, most) for each in (windows, level))
    ages = np.arange(most)[::-1, None] / np.minimum(lengths_of(windows) // period, most)[:, None, None]
    weights = (ages < 1) * 0.5 ** (4 * ages)
    (means, shares), (typical, _) = mean_cycle(values, weights), mean_cycle(levels, weights)
    factors = np.where(typical > 0, ratio(means, typical), 1).clip(0)
    noise, variance = (
        mean_cycle((values - fit) ** 2, weights)[0] for fit in (factors[:, None] * levels, levels)
    )
    held_out = noise / (1 - np.minimum(over_cycles(shares**2), 0.9)) ** 2
    divisors = np.maximum(factors, _LEAST_DIVISOR)
    adjusted = peak * (level + (windows - factors[:, phases] * level) / divisors[:, phases])
    errors = peak * np.sqrt(noise * (1 - (factors / divisors) ** 2))
    found = map(SeasonalIndex, rows.tolist(), adjusted, factors, errors, strict=True)
    return list(compress(found, total(held_out) < _REMAINDER * total(variance)))


def _scales_with_level(cycles: np.ndarray, fewest: int) -> np.ndarray:
    """Regress the amplitude of each whole cycle on its level, both as multiples of their means."""
    levels = total(cycles)
    used = levels > 0
    count, positive = used.sum(1), ~(levels <= 0).any(1)
    if not used.all():
        cycles, levels = np.where(used[..., None], cycles, 0), np.where(used, levels, 0)
    shape = over_cycles(cycles) - total(levels)[:, None] / cycles.shape[2]
    sizes = np.array([levels, np.einsum("scp,sp->sc", cycles, shape)])
    x, y = ratio(sizes * count[:, None], total(sizes)[..., None]) - used
    xx, xy, yy = np.vecdot(x, x), np.vecdot(x, y), np.vecdot(y, y)
    clear = xy**2 * (count - 2) > stdtrit(np.maximum(count - 2, 1), _SIGNIFICANCE) ** 2 * (xx * yy - xy**2)
    # A step or a peak raises both in its own cycle, so the slope must hold without the oddest cycle.
    odd = np.arange(len(x)), np.abs(x).argmax(1)
    leverage = x[odd] * count / np.maximum(count - 1, 1)
    xx, xy = xx - leverage * x[odd], xy - leverage * y[odd]
    return clear & (xy > 0.5 * xx) & (xx > _LEAST_CHANGE**2 * count) & positive & (count >= fewest)
