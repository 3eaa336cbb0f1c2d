"""Cut windows into their cycles, and average those."""

import math

import numpy as np

from .windows import mean_change, ratio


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
    values = values - mean_change(values, size)[:, None] / size * time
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
