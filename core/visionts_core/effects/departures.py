"""How far points lie from their season and from their neighbours."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ..base.windows import ratio


def departures(series: Sequence[np.ndarray], phases: Sequence[np.ndarray], window: int) -> list[np.ndarray]:
    """Each series less the mean of each phase and the median of the `window` around it. Gaps stay NaN.

    The series are laid end to end, since numpy's calls would take longer than their work.
    """
    result, lengths = np.concatenate(series), [len(each) for each in series]
    known = ~np.isnan(result)
    values, cells, rows = result[known], np.concatenate(phases)[known], np.arange(len(series))
    rows = rows.repeat(lengths)[known]
    cells += rows * (cells.max(initial=0) + 1)
    counts, sizes = np.bincount(cells), np.bincount(rows)

    def season(values: np.ndarray) -> np.ndarray:
        return ratio(np.bincount(cells, values), counts)[cells]

    detrended = values - _moving_medians(values - season(values), sizes, window)
    rest = detrended - season(detrended)
    # Rid the season of the very departures that are sought.
    bound = 4 * ratio(np.bincount(rows, np.abs(rest)), sizes).repeat(sizes)
    result[known] = rest + season(rest - rest.clip(-bound, bound))
    return np.split(result, np.cumsum(lengths[:-1], dtype=int))


def _moving_medians(values: np.ndarray, sizes: np.ndarray, window: int) -> np.ndarray:
    """Of series of these `sizes`, each mirrored at its ends."""
    sizes, half = sizes[sizes > 0, None], window // 2
    ends, margin = sizes.cumsum(0), np.arange(half)
    places = np.hstack([(ends - sizes).repeat(half, 1), ends.repeat(half, 1)]).ravel()
    inward = np.minimum(margin, sizes - 1)
    mirrored = np.hstack([ends - sizes + inward[:, ::-1], ends - 1 - inward]).ravel()
    medians = ndimage.median_filter(np.insert(values, places, values[mirrored]), window)
    return np.delete(medians, places + np.arange(len(places)))
