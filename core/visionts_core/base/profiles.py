"""Cut windows into their cycles, and average those."""

import math

import numpy as np

from .windows import known_mean, lengths_of, mean_change, ratio, total, zero_filled


def last_cycles(windows: np.ndarray, period: int, repeats: int) -> np.ndarray:
    """At most `repeats` cycles that end with the windows, oldest first: (series, repeats, period)."""
    span = period * min(repeats, math.ceil(windows.shape[1] / period))
    return _padded(windows[:, -span:], span).reshape(len(windows), -1, period)


def mean_cycle(cycles: np.ndarray, weights: np.ndarray | float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean of the numbers at each phase, as (series, period), and the share of each in it.

    Where no number is missing, all phases have the same shares, and their last axis has length 1.
    """
    missing = np.isnan(cycles)
    if np.count_nonzero(missing):
        cycles, weights = np.where(missing, 0, cycles), np.where(missing, 0.0, weights)
    else:
        weights = np.ones((*cycles.shape[:2], 1)) * weights
    shares = ratio(weights, over_cycles(weights)[:, None])
    return np.einsum("scp,scp->sp", shares, cycles), shares


def over_cycles(cycles: np.ndarray) -> np.ndarray:
    """The sum at each phase."""
    return np.einsum("scp->sp", cycles)


def total_power(spectra: np.ndarray) -> np.ndarray:
    """The power of each harmonic, summed over the cycles."""
    parts = np.ascontiguousarray(spectra).view(float)
    squares = np.einsum("scp,scp->sp", parts, parts)
    return squares[:, ::2] + squares[:, 1::2]


def seasonal_profile(windows: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """The recent shape of a period, as (series, period), and the size of the noise about it.

    Rows hold whole periods, with NaN only on the left. One period alone could be all noise.
    """
    cycles = windows.reshape(len(windows), -1, period)
    ages = np.arange(cycles.shape[1])[::-1]
    levels = total(cycles) / period
    shapes = cycles - levels[:, :, None]
    profile, shares = mean_cycle(shapes, 0.5 ** (ages[:, None] / max(12, len(ages) / 4)))
    shares = shares[:, :, 0]
    misses = zero_filled(shapes - profile[:, None])[0]
    misfit, spread = np.vecdot(shares, np.vecdot(misses, misses)) / period, 1 - np.vecdot(shares, shares)
    noise = np.where(spread > 1e-9, np.sqrt(ratio(misfit, spread)), 1e30)

    # A trend tilts every cycle alike, and would pass for a season.
    growth = mean_change(levels, 1, shares[:, :-1])
    return profile - growth[:, None] * (np.arange(period) - (period - 1) / 2) / period, noise


def moving_level(windows: np.ndarray, size: int) -> np.ndarray:
    """The mean of the `size` points around each point. Near the ends it follows the mean slope."""
    points, half, missing = windows.shape[1], size // 2, np.isnan(windows)
    if not np.count_nonzero(missing):
        means = _moving_sums(windows, size) / size
        first, last = means[:, :1], means[:, -1:]
        slope, ends = (last - first) / max(points - size, 1), np.arange(-half, size - half)
        level = np.concatenate([first + slope * ends[:half], means, last + slope * ends[half + 1 :]], 1)
        if size % 2 == 0:  # the points then reach further back than ahead
            level += slope / 2
        return level
    line = mean_change(windows, size)[:, None] * (np.arange(points) / size)
    means = ratio(_moving_sums(np.where(missing, 0, windows - line), size), _moving_sums(~missing, size))
    starts = np.minimum(
        np.maximum(np.arange(-half, points - half), missing.argmin(1)[:, None]), points - size
    )
    return line + means.take(starts + means.shape[1] * np.arange(len(means))[:, None])


def detrended_cycles(windows: np.ndarray, cycle: float, repeats: int) -> np.ndarray:
    """The last cycles less their moving average, newest first: (series, repeats, int(cycle)).

    Rows shorter than two cycles are all NaN.
    """
    size = int(cycle)
    repeats = min(repeats, math.ceil(windows.shape[1] / cycle))
    span = round(cycle * repeats)
    values = windows[:, -span:]
    rest = _padded(values - moving_level(values, size), span)
    rest[lengths_of(values) < 2 * size] = np.nan
    if size == cycle:
        return rest.reshape(-1, repeats, size)[:, ::-1]
    starts = np.round(cycle * np.arange(1, repeats + 1)).astype(int)
    return rest.take(span - starts[:, None] + np.arange(size), 1)


def cycle_weights(cycles: np.ndarray) -> np.ndarray:
    """Weights up to 1, as (series, repeats, 1), that keep a cycle with an outlier from outvoting the rest."""
    power = known_mean(cycles**2)
    typical = np.sort(power)[np.arange(len(power)), -1 - (power > 0).sum(1) // 2, None]
    return np.minimum(ratio(2 * typical, power), 1)[..., None]


def _padded(windows: np.ndarray, points: int) -> np.ndarray:
    if windows.shape[1] == points:
        return windows
    return np.concatenate([np.full((len(windows), points - windows.shape[1]), np.nan), windows], 1)


def _moving_sums(values: np.ndarray, size: int) -> np.ndarray:
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.add.accumulate(values, 1, out=totals[:, 1:], dtype=float)
    return totals[:, size:] - totals[:, :-size]
