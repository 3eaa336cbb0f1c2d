"""Find the period of each history, from that history alone.

All functions take a matrix of histories that end together, with NaN for padding and for gaps.
"""

import math
from typing import NamedTuple

import numpy as np

from .windows import ratio

# The longest history that is searched for a period when there is no frequency.
SPECTRUM_POINTS = 4096


class PeriodRule(NamedTuple):
    """A period must explain `least` of the variance, and beat a shorter one that does so by `margin`.

    The test looks at the last `repeats` of each candidate, within the last `points`.
    """

    least: float = 0.1
    margin: float = 0.03
    repeats: int = 12
    points: float = math.inf


def choose_periods(windows: np.ndarray, cycles: tuple[float, ...] | None, rule: PeriodRule) -> np.ndarray:
    """The period of each row: one of `cycles`, or a peak of its spectrum if that is None; else 1."""
    windows = windows[:, -int(min(rule.points, windows.shape[1])) :]
    if cycles is None:
        candidates = [_spectral_period(windows[:, -SPECTRUM_POINTS:])]
    else:
        candidates = [np.full(len(windows), round(cycle)) for cycle in cycles]
    periods, to_beat = np.ones(len(windows), int), np.full(len(windows), rule.least)
    for candidate in candidates:
        for period in np.unique(candidate[(candidate > 1) & (2 * candidate <= windows.shape[1])]).tolist():
            rows = np.flatnonzero((candidate == period) & (to_beat < 1))
            strength = _strength(detrended_cycles(windows[rows], period, rule.repeats))
            better = strength > to_beat[rows]
            periods[rows[better]], to_beat[rows[better]] = period, strength[better] + rule.margin
    return periods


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
    growth = values[:, size:] - values[:, :-size]
    slope = ratio(np.nansum(growth, 1), size * np.isfinite(growth).sum(1))
    values = values - slope[:, None] * time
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


def _strength(cycles: np.ndarray) -> np.ndarray:
    """The share of each cycle's variance that the mean of the other cycles predicts."""
    known = ~np.isnan(cycles)
    counts = known.sum(1)
    values = np.where(known, cycles, 0)
    sums, squares = values.sum(1) * (counts > 1), (values**2).sum(1) * (counts > 1)
    missed = ((squares - ratio(sums**2, counts)) * ratio(counts, counts - 1) ** 2).sum(1)
    total = squares.sum(1) - ratio(sums.sum(1) ** 2, (counts * (counts > 1)).sum(1))
    # Histories span a unit range, so less than this is the rounding error of a straight line.
    return np.where(total > 1e-13 * counts.sum(1), 1 - ratio(missed, total), -np.inf)


def _spectral_period(windows: np.ndarray) -> np.ndarray:
    """The lag at whose multiples the autocovariance stands out most from its surroundings."""
    known = ~np.isnan(windows)
    points, lengths = windows.shape[1], windows.shape[1] - known.argmax(1)[:, None]
    if points < 4:
        return np.ones(len(windows), int)
    time = np.where(known, np.arange(points), np.nan)
    time, values = (np.nan_to_num(array - np.nanmean(array, 1, keepdims=True)) for array in (time, windows))
    values = values - time * ratio((time * values).sum(1), (time**2).sum(1))[:, None]
    # Half the mean squared change over each lag: unlike the plain autocovariance, it suits trends too.
    value, square, mask = np.fft.rfft([values, values**2, known], 2 * points)
    change, pairs = np.fft.irfft([(square * mask.conj()).real - np.abs(value) ** 2, np.abs(mask) ** 2])[..., :points]
    variogram = ratio(change, pairs.round())
    area = np.cumsum(variogram, 1) - variogram / 2
    area_to_half = np.stack([area, area + variogram / 2], 2).reshape(len(windows), -1)

    lags = np.arange(2, points // 2 + 1)
    dip, repeats = np.zeros((2, len(windows), len(lags)))
    for multiple in range(1, 9):
        lag = lags[(2 * multiple + 1) * lags < 2 * points]
        around = (area_to_half[:, (2 * multiple + 1) * lag] - area_to_half[:, (2 * multiple - 1) * lag]) / lag
        weight = np.maximum(lengths / lag - multiple, 0) * ((multiple + 0.5) * lag < lengths)
        dip[:, : len(lag)] += weight * (around - variogram[:, multiple * lag])
        repeats[:, : len(lag)] += weight
    strength = ratio(dip, repeats * (area[:, lags] / lags))
    # Chance alone gives long lags, which repeat seldom, a high score.
    score = np.where(2 * lags <= lengths, np.minimum(strength, 1) - 0.5 * (lags / lengths) - 0.2 * (1 - np.minimum(strength, 1)) * np.sqrt(lags / lengths), -np.inf)
    best = score.argmax(1)[:, None]
    rivals = (lags[best] % lags == 0) & (score >= np.take_along_axis(score, best, 1) - 0.1)
    return lags[rivals.argmax(1)]
