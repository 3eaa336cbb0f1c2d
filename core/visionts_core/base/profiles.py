"""Cut windows into their cycles, and average those."""

import math

import numpy as np

from .windows import known_mean, mean_change, ratio


def last_cycles(windows: np.ndarray, period: int, repeats: int) -> np.ndarray:
    """At most `repeats` cycles that end with the windows, oldest first: (series, repeats, period)."""
    span = period * min(repeats, math.ceil(windows.shape[1] / period))
    cycles = np.full((len(windows), span), np.nan)
    cycles[:, -windows.shape[1] :] = windows[:, -span:]
    return cycles.reshape(len(windows), -1, period)


def seasonal_profile(windows: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """The recent shape of a period, as (series, period), and the size of the noise about it.

    Rows hold whole periods, with NaN only on the left. One period alone could be all noise.
    """
    cycles = windows.reshape(len(windows), -1, period)
    whole = ~np.isnan(cycles[:, :, 0])
    cycles = np.where(whole[:, :, None], cycles, 0)
    ages = np.arange(whole.shape[1])[::-1]
    weights = whole * 0.5 ** (ages / max(12, len(ages) / 4))
    weights = ratio(weights, weights.sum(1, keepdims=True))

    levels = cycles.mean(2)
    shapes = cycles - levels[:, :, None]
    profile = np.einsum("sc,scp->sp", weights, shapes)
    misfit = (weights * ((shapes - profile[:, None]) ** 2).mean(2)).sum(1)
    noise = np.where(whole.sum(1) > 1, np.sqrt(ratio(misfit, 1 - (weights**2).sum(1))), 1e30)

    # A trend tilts every cycle alike, and would pass for a season.
    pairs = weights[:, :-1]
    growth = ratio((pairs * np.diff(levels)).sum(1), pairs.sum(1))
    return profile - growth[:, None] * (np.arange(period) - (period - 1) / 2) / period, noise


def moving_level(windows: np.ndarray, size: int) -> np.ndarray:
    """The mean of the `size` points around each point. Near the ends it follows the mean slope."""
    points, time = windows.shape[1], np.arange(windows.shape[1])
    line = mean_change(windows, size)[:, None] / size * time
    values, missing = windows - line, np.isnan(windows)
    if missing.any():
        means = ratio(_moving_sums(np.where(missing, 0, values), size), _moving_sums(~missing, size))
        starts = np.minimum(np.maximum(time - size // 2, missing.argmin(1)[:, None]), points - size)
        return line + np.take_along_axis(means, starts, 1)
    means, half = _moving_sums(values, size) / size, size // 2
    line[:, :half] += means[:, :1]
    line[:, half : half + means.shape[1]] += means
    line[:, half + means.shape[1] :] += means[:, -1:]
    return line


def detrended_cycles(windows: np.ndarray, cycle: float, repeats: int) -> np.ndarray:
    """The last cycles less their moving average, newest first: (series, repeats, int(cycle)).

    Rows shorter than two cycles are all NaN.
    """
    size = int(cycle)
    repeats = min(repeats, math.ceil(windows.shape[1] / cycle))
    span = round(cycle * repeats)
    values = windows[:, -span:]
    points = values.shape[1]
    rest = np.full((len(values), span), np.nan)
    np.subtract(values, moving_level(values, size), out=rest[:, -points:])
    rest[points - np.isnan(values).argmin(1) < 2 * size] = np.nan
    if size == cycle:
        return rest.reshape(-1, repeats, size)[:, ::-1]
    starts = np.round(cycle * np.arange(1, repeats + 1)).astype(int)
    return rest[:, span - starts[:, None] + np.arange(size)]


def cycle_weights(cycles: np.ndarray) -> np.ndarray:
    """Weights up to 1, as (series, repeats, 1), that keep a cycle with an outlier from outvoting the rest."""
    power = known_mean(cycles**2)
    typical = np.sort(power)[np.arange(len(power)), -1 - (power > 0).sum(1) // 2, None]
    return np.minimum(ratio(2 * typical, power), 1)[..., None]


def _moving_sums(values: np.ndarray, size: int) -> np.ndarray:
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, 1, out=totals[:, 1:])
    return totals[:, size:] - totals[:, :-size]
