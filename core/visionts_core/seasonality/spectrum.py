"""Propose a period for histories that come without a frequency."""

import numpy as np

from ..base.windows import ratio

_MULTIPLES = 8


def dominant_lags(windows: np.ndarray) -> np.ndarray:
    """For each row, the lag at whose multiples the series changes least, compared with nearby lags."""
    points = windows.shape[1]
    if points < 4:
        return np.ones(len(windows), int)
    lengths = points - np.isnan(windows).argmin(1)[:, None]
    variogram = _variogram(windows)
    # The area under the variogram up to every half lag, for means over any span.
    totals = np.cumsum(variogram, 1)
    area = np.stack([totals - variogram / 2, totals], 2).reshape(len(windows), -1)

    lags = np.arange(2, points // 2 + 1)
    at_multiples, nearby, weights = np.zeros((3, len(windows), len(lags)))
    for multiple in range(1, _MULTIPLES + 1):
        lag = lags[(2 * multiple + 1) * lags < 2 * points]
        weight = (lengths / lag - multiple) * ((multiple + 0.5) * lag < lengths)
        weights[:, : len(lag)] += weight
        at_multiples[:, : len(lag)] += weight * variogram[:, multiple * lag]
        nearby[:, : len(lag)] += (
            weight * (area[:, (2 * multiple + 1) * lag] - area[:, (2 * multiple - 1) * lag]) / lag
        )
    seasonal_share = ratio(nearby - at_multiples, weights * area[:, 2 * lags] / lags)

    # Chance alone gives long lags, which repeat seldom, a high share.
    scores = np.where(2 * lags <= lengths, np.minimum(seasonal_share, 1) - 0.6 * lags / lengths, -np.inf)
    best = scores.argmax(1)[:, None]
    divisors = (lags[best] % lags == 0) & (scores >= np.take_along_axis(scores, best, 1) - 0.1)
    rough = lags[divisors.argmax(1), None]
    # The share has a broad peak; the plain change has a sharp dip at the very period.
    close = (np.abs(lags - rough) <= 0.08 * rough) & (weights > 0)
    return lags[np.where(close, ratio(at_multiples, weights), np.inf).argmin(1)]


def _variogram(windows: np.ndarray) -> np.ndarray:
    """Half the variance of the change over each lag, through the spectrum. A trend does not affect it."""
    known, points = ~np.isnan(windows), windows.shape[1]
    time = np.where(known, np.arange(points), np.nan)
    time, values = (np.nan_to_num(array - np.nanmean(array, 1, keepdims=True)) for array in (time, windows))
    values = values - time * ratio((time * values).sum(1), (time**2).sum(1))[:, None]
    value, square, mask = np.fft.rfft([values, values**2, known], 2 * points)
    products = [
        (square * mask.conj()).real - np.abs(value) ** 2,
        2j * (value * mask.conj()).imag,
        np.abs(mask) ** 2,
    ]
    half_squares, changes, pairs = np.fft.irfft(products)[..., :points]
    return ratio(half_squares, pairs.round()) - ratio(changes, pairs.round()) ** 2 / 2
