"""Changes from one point to the next that are far beyond a history's own: the mark of outliers and steps."""

from typing import NamedTuple

import numpy as np

# A jump is steep beyond this many of the history's large jumps, which is about ten deviations of noise.
LIMIT = 4
# A large jump is one that only this share of the jumps exceed, besides those of two wild readings.
_LARGE_SHARE, _WILD_JUMPS = 0.05, 4
_FEWEST_POINTS, _RECENT_PERIODS, _RECENT_POINTS = 8, 48, 200


class Jumps(NamedTuple):
    """For each row: the `sizes` of its latest jumps, a `large` one, and the `limits` of those not `steep`."""

    sizes: np.ndarray
    large: np.ndarray
    limits: np.ndarray
    steep: np.ndarray


def steep_jumps(windows: np.ndarray, period: int) -> Jumps | None:
    """None if no row has any."""
    if windows.shape[1] < _FEWEST_POINTS:
        return None
    recent = windows[:, -max(_RECENT_PERIODS * period, _RECENT_POINTS) :]
    sizes = jump_sizes(recent, period)
    count = np.count_nonzero(sizes, 1)
    above = np.where(count > _WILD_JUMPS, np.minimum(count // 3, _WILD_JUMPS), _WILD_JUMPS)
    large = np.sort(sizes)[np.arange(len(sizes)), -1 - above - (_LARGE_SHARE * count).astype(int)]
    # Without noise, the rounding errors must not count as steep.
    limits = LIMIT * np.maximum(large, 1e-6 * np.abs(recent[:, -1]))
    steep = sizes > limits[:, None]
    if not steep.any():
        return None
    return Jumps(sizes, large, limits, steep & (np.isfinite(recent).sum(1, keepdims=True) >= _FEWEST_POINTS))


def jump_sizes(windows: np.ndarray, period: int) -> np.ndarray:
    """The size of each change, or of its difference from the change a period before if that is less."""
    changes = windows[:, 1:] - windows[:, :-1]
    sizes = np.fmax(np.abs(changes), 0)
    if 1 < period < changes.shape[1]:
        seasonal = np.abs(changes[:, period:] - changes[:, :-period])
        np.fmin(sizes[:, period:], seasonal, out=sizes[:, period:])
        # Where the period before is unknown, the one after stands in.
        alone = np.ones(seasonal.shape, bool)
        alone[:, period:] = np.isnan(seasonal[:, :-period])
        np.fmin(sizes[:, :-period], seasonal, out=sizes[:, :-period], where=alone)
    return sizes
