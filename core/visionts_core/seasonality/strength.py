"""How much of a series its season explains."""

import numpy as np

from ..base.profiles import cycle_weights
from ..base.windows import ratio


def seasonal_strength(cycles: np.ndarray) -> np.ndarray:
    """The share of each cycle's variance that the mean of the other cycles predicts."""
    known = ~np.isnan(cycles)
    counts = known.sum(1)
    values = np.where(known, cycles, 0) * np.sqrt(cycle_weights(cycles))
    sums, squares = values.sum(1) * (counts > 1), (values**2).sum(1) * (counts > 1)
    missed = ((squares - ratio(sums**2, counts)) * ratio(counts, counts - 1) ** 2).sum(1)
    total = squares.sum(1) - ratio(sums.sum(1) ** 2, (counts * (counts > 1)).sum(1))
    # Histories span a unit range, so less than this is the rounding error of a straight line.
    return np.where(total > 1e-13 * counts.sum(1), 1 - ratio(missed, total), -np.inf)
