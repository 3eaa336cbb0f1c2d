"""Statistics along the last axis of arrays that have NaN for padding. An empty row gives zero."""

import numpy as np


def zeroed(values: np.ndarray) -> np.ndarray:
    """The values with zero for NaN."""
    return np.where(np.isnan(values), 0, values)


def mean(values: np.ndarray) -> np.ndarray:
    """The mean, keeping its axis."""
    known = ~np.isnan(values)
    count = known.sum(-1, values.dtype, keepdims=True)
    return np.where(known, values, 0).sum(-1, keepdims=True) / np.maximum(count, 1)


def median(values: np.ndarray) -> np.ndarray:
    """The median, keeping its axis."""
    count = (~np.isnan(values)).sum(-1, keepdims=True)
    middle = np.concatenate([np.maximum(count - 1, 0) // 2, count // 2], -1)
    return zeroed(np.take_along_axis(np.sort(values, -1), middle, -1).sum(-1, keepdims=True) / 2)


def running_totals(values: np.ndarray) -> np.ndarray:
    """For (series, points): the sums of the first 0, 1, 2, ... points, in float64."""
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(zeroed(values), 1, out=totals[:, 1:])
    return totals
