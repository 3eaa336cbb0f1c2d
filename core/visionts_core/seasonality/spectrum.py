"""Propose periods for histories that come without a frequency."""

from functools import lru_cache

import numpy as np
from scipy.fft import next_fast_len

from ..base.windows import known_mean, lagged_products, lengths_of, mean_change, ratio, total, zero_filled

_MULTIPLES = 8
# The dominant lag may be a harmonic of the true period.
_HARMONICS = np.arange(1, 5)[:, None]


def dominant_lags(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lag at whose multiples a series changes least, compared with nearby lags, and 2 to 4 times that.

    Beside them, roughly the share of the variance that a season of each explains. Both are (4, series).
    """
    points, rows = windows.shape[1], np.arange(len(windows))
    if points < 4:
        return _HARMONICS * np.ones(len(windows), int), np.zeros((len(_HARMONICS), len(windows)))
    lengths = lengths_of(windows)[:, None]
    lengths = lengths[:1] if (lengths == points).all() else lengths
    variogram = variogram_of(windows)
    # The area under the variogram up to every half lag, for means over any span.
    area = variogram.cumsum(1).repeat(2, 1)
    area[:, ::2] -= variogram / 2

    lags, firsts, lag, multiple = _multiples_within(points)
    weight = lengths / lag - multiple
    weight *= weight > 0.5
    centre = multiple * lag
    nearby = (area.take(2 * centre + lag, 1) - area.take(2 * centre - lag, 1)) / lag
    weights = np.add.reduceat(weight, firsts, 1)
    at_multiples, nearby = (
        ratio(np.add.reduceat(weight * each, firsts, 1), weights)
        for each in (variogram.take(centre, 1), nearby)
    )
    dips, variances = nearby - at_multiples, area[:, 4 : 2 * lags[-1] + 1 : 2] / lags

    # Chance alone gives long lags, which repeat seldom, a high share.
    penalties = np.where(2 * lags <= lengths, 0.6 * lags / lengths, np.inf)
    scores = np.minimum(ratio(dips, variances), 1) - penalties
    best = scores.argmax(1)
    divisors = (lags[best, None] / lags % 1 == 0) & (scores >= scores[rows, best, None] - 0.1)
    rough = lags[divisors.argmax(1), None]
    # The share has a broad peak; the plain change has a sharp dip at the very period.
    close = (np.abs(lags - rough) <= 0.08 * rough) & (weights > 0)
    found = _HARMONICS * lags[np.where(close, at_multiples, np.inf).argmin(1)]
    columns = np.minimum(found, lags[-1]) - 2
    return found, ratio(dips[rows, columns], variances[rows, columns[0]])


def variogram_of(windows: np.ndarray) -> np.ndarray:
    """Half the variance of the change over each lag, through the spectrum. A trend does not affect it."""
    points = windows.shape[1]
    values = windows - mean_change(windows, 1)[:, None] * np.arange(points)
    values, known = zero_filled(values - known_mean(values)[:, None])
    products, lengths = lagged_products(values, points - 1), lengths_of(windows)[:, None]
    if (total(known) == lengths[:, 0]).all():
        # Without gaps, the sums over the earlier and the later points of the pairs are running totals.
        pairs = np.maximum(lengths - np.arange(points), 0)
        powers = np.array([values, values**2])
        earlier = powers.cumsum(2)[..., ::-1]
        starts = np.minimum(points - pairs, points - 1) + points * np.arange(len(windows))[:, None]
        later = earlier[..., :1] - (earlier[..., ::-1] - powers).reshape(2, -1).take(starts, 1)
    else:
        size = next_fast_len(2 * points - 1, real=True)
        mask, powers = np.fft.rfft(known, size), np.fft.rfft([values, values**2], size)
        pairs = lagged_products(known, points - 1).round()
        crossed = np.fft.irfft(powers * mask.conj(), size)
        later, earlier = crossed[..., :points], crossed[..., -np.arange(points)]
    shares = ratio(1, pairs)
    return ((later[1] + earlier[1]) / 2 - products - (later[0] - earlier[0]) ** 2 * shares / 2) * shares


@lru_cache(maxsize=16)
def _multiples_within(points: int) -> tuple[np.ndarray, ...]:
    """The lags that fit twice, where the multiples of each start in a flat list, and that list."""
    lags = np.arange(2, points // 2 + 1)
    rows, multiples = np.nonzero((2 * np.arange(1, _MULTIPLES + 1) + 1) * lags[:, None] < 2 * points)
    return lags, np.flatnonzero(multiples == 0), lags[rows], multiples + 1
