"""Statistics along the last axis of arrays that have NaN for padding. An empty row gives zero."""

import numpy as np

from ...base.windows import known_mean, known_median


def zeroed(values: np.ndarray) -> np.ndarray:
    """The values with zero for NaN. If they have none, this is no copy."""
    missing = np.isnan(values)
    return np.where(missing, 0, values) if np.count_nonzero(missing) else values


def mean(values: np.ndarray) -> np.ndarray:
    """The mean, keeping its axis and type."""
    return known_mean(values)[..., None].astype(values.dtype)


def median(values: np.ndarray) -> np.ndarray:
    """The median, keeping its axis."""
    return zeroed(known_median(values))[..., None]


def pick(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each row's own columns: `np.take_along_axis`, whose checks cost more than one row's work."""
    return values[np.arange(len(values))[:, None], columns]


def running_totals(values: np.ndarray) -> np.ndarray:
    """For (series, points): the sums of the first 0, 1, 2, ... points, in float64."""
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(zeroed(values), 1, out=totals[:, 1:])
    return totals
