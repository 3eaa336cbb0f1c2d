"""Stack histories of any lengths into a matrix, and take simple statistics of its rows."""

from collections.abc import Sequence

import numpy as np
from scipy import fft


def ratio(numerator: np.ndarray | float, denominator: np.ndarray | np.number) -> np.ndarray:
    """The quotient, or zero where the denominator is: a fixed epsilon would tie results to the units."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


def stack_ends(histories: Sequence[np.ndarray], points: int) -> np.ndarray:
    """The last `points` of each history as a row, with NaN on the left of the shorter ones."""
    if min(map(len, histories)) >= points:
        return np.array([history[-points:] for history in histories], float)
    windows = np.full((len(histories), points), np.nan)
    for row, history in enumerate(histories):
        windows[row, -len(history) :] = history[-points:]
    return windows


def without_gaps(values: np.ndarray) -> np.ndarray:
    """The numbers of one history. It is not copied if it has no gap."""
    missing = np.isnan(values)
    return values[~missing] if np.count_nonzero(missing) else values


def lengths_of(windows: np.ndarray) -> np.ndarray:
    """The points of each row, from its first number on."""
    return windows.shape[1] - np.isnan(windows).argmin(1)


def to_unit_range(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `(windows - last) / peak`, `last` and `peak`.

    After this a constant row is exactly zero, and no square can overflow or vanish.
    """
    last = windows[:, -1:]
    shifted = windows - last
    peak = np.fmax.reduce(np.abs(shifted), 1, keepdims=True)
    return ratio(shifted, peak), last, peak


def winsorised(windows: np.ndarray) -> np.ndarray:
    """The rows with their two highest and two lowest points at most one range beyond the others."""
    ordered, rows = np.sort(windows), np.arange(len(windows))
    count = np.isfinite(ordered).sum(1)
    spared = 2 * (count > 12)
    low, high = ordered[rows, spared, None], ordered[rows, count - 1 - spared, None]
    reach = np.where(high > low, high - low, np.inf)
    return np.minimum(np.maximum(windows, low - reach), high + reach)


def zero_filled(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values with zero for NaN, and an array of ones with zero there."""
    missing = np.isnan(values)
    if not np.count_nonzero(missing):
        return values, np.ones(values.shape)
    return np.where(missing, 0, values), (~missing).astype(float)


def total(values: np.ndarray) -> np.ndarray:
    """The sum along the last axis. Where that is short, this is four times as fast as `sum`."""
    return np.einsum("...i->...", values)


def known_mean(values: np.ndarray) -> np.ndarray:
    """The mean of the numbers along the last axis, or zero if there are none."""
    missing = np.isnan(values)
    if values.shape[-1] and not np.count_nonzero(missing):
        return total(values) / values.shape[-1]
    return ratio(total(np.where(missing, 0, values)), values.shape[-1] - missing.sum(-1))


def known_median(values: np.ndarray) -> np.ndarray:
    """The median of the numbers along the last axis: `np.nanmedian`, but fast, and silent on all NaN."""
    ordered = np.sort(values).reshape(-1, values.shape[-1])
    rows, count = np.arange(len(ordered)), np.isfinite(ordered).sum(1)
    return (ordered[rows, (count - 1) // 2] / 2 + ordered[rows, count // 2] / 2).reshape(values.shape[:-1])


def mean_change(windows: np.ndarray, lag: int, weights: np.ndarray | None = None) -> np.ndarray:
    """The mean change of each row over `lag` steps. No season of that length can bias this slope."""
    changes = windows[:, lag:] - windows[:, :-lag]
    if weights is None:
        return known_mean(changes)
    changes, known = zero_filled(changes)
    return ratio(np.vecdot(changes, weights), np.vecdot(known, weights))


def fitted_line(values: np.ndarray, time: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The least-squares line through one row without gaps, at each `time`."""
    shares = np.full(len(time), 1 / len(time)) if weights is None else weights / weights.sum()
    time, mean = time - shares @ time, shares @ values
    return mean + time * ratio((shares * time) @ (values - mean), shares @ time**2)


def lagged_products(values: np.ndarray, lags: int) -> np.ndarray:
    """The sum of the products of each row's points that lie 0 to `lags` steps apart."""
    size = fft.next_fast_len(values.shape[1] + lags, real=True)
    spectrum = fft.rfft(values, size)
    return fft.irfft(spectrum.real**2 + spectrum.imag**2, size)[:, : lags + 1]


def autocorrelation(residuals: np.ndarray, lags: int) -> np.ndarray:
    """For centred rows with zeros for what is unknown: (series, lags + 1), from lag 0."""
    covariances = lagged_products(residuals, lags)
    return ratio(covariances, covariances[:, :1])
