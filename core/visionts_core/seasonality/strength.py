"""How much of a series its season explains."""

import numpy as np

from ..base.profiles import cycle_weights, over_cycles
from ..base.windows import ratio, total, zero_filled


def seasonal_strength(cycles: np.ndarray) -> np.ndarray:
    """The share of each cycle's variance that the mean of the other cycles predicts."""
    values, known = zero_filled(cycles * np.sqrt(cycle_weights(cycles)))
    counts, sums, squares = over_cycles(known), over_cycles(values), over_cycles(values**2)
    repeated, pairs = counts > 1, np.maximum(counts - 1, 1) ** 2
    missed = np.vecdot(counts * squares - sums**2, counts / pairs)
    variance = np.vecdot(squares, repeated) - ratio(
        np.vecdot(sums, repeated) ** 2, np.vecdot(counts, repeated)
    )
    # Histories span a unit range, so less than this is the rounding error of a straight line.
    return np.where(variance > 1e-13 * total(counts), 1 - ratio(missed, variance), -np.inf)
