"""Whether a history of between one and two cycles has begun to repeat.

So few points are best judged whole: by the Bayes factor of Gaussian processes with a season against those
without one, on the means of at most twelve bins a cycle.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import product

import numpy as np

from ..base.windows import lengths_of, to_unit_range, winsorised, zero_filled

_MOST_BINS = 12
# The logarithm of a Bayes factor that about one random walk in a hundred reaches. The means of wide
# bins are smoother, and so reach a little more for each factor e in their points.
_EVIDENCE, _FOR_WIDTH = 3.3, 0.3


def begins_to_repeat(windows: np.ndarray, cycle: float, period: int = 1, most: int = 2) -> np.ndarray:
    """For each row, whether it holds under `most` cycles and they agree. A shorter `period` averages out."""
    found, bins = np.zeros(len(windows), bool), min(_MOST_BINS, round(cycle / period))
    lengths = lengths_of(windows)
    rows = np.flatnonzero((lengths >= cycle * (1 + 1 / bins)) & (lengths < most * int(cycle)))
    if not len(rows):
        return found
    newest_first = to_unit_range(winsorised(windows[rows, -lengths[rows].max() :]))[0][:, ::-1]
    starts = np.round(np.arange(most * bins) * cycle / bins).astype(int)
    starts = starts[starts < newest_first.shape[1]]
    sums, counts = (np.add.reduceat(each, starts, 1) for each in zero_filled(newest_first))
    alike = defaultdict(list)
    filled = counts > cycle / bins / 2
    for position, pattern in enumerate(filled):
        alike[pattern.tobytes()].append(position)
    needed = _EVIDENCE + _FOR_WIDTH * np.log(cycle / bins)
    for positions in alike.values():
        times = tuple(filled[positions[0]].nonzero()[0].tolist())
        if len(times) > bins:
            means = sums[positions][:, times] / counts[positions][:, times]
            found[rows[positions]] = _log_bayes_factor(np.diff(means), times, bins) > needed
    return found


def _log_bayes_factor(changes: np.ndarray, times: tuple[int, ...], bins: int) -> np.ndarray:
    """Each model's scale is integrated out, so that units do not matter."""
    evidence = []
    for whiteners, log_determinants in _models(times, bins):
        squares = np.maximum(((whiteners @ changes.T) ** 2).sum(1), 1e-300)
        likelihoods = log_determinants[:, None] - changes.shape[1] / 2 * np.log(squares)
        evidence.append(np.logaddexp.reduce(likelihoods) - np.log(len(whiteners)))
    # Histories span a unit range, so these changes are those of a straight line.
    return np.where(np.ptp(changes, 1) > 1e-9, evidence[0] - evidence[1], -np.inf)


@lru_cache(maxsize=256)
def _models(times: tuple[int, ...], bins: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """With a season and without: the matrices that whiten the changes, and their log determinants."""
    time = np.array(times) / bins
    early, late = np.minimum.outer(time, time), np.maximum.outer(time, time)
    noise, walk, line, curve = np.eye(len(time)), early, early * late, early**2 * (3 * late - early)
    harmonics = np.arange(1.0, bins // 2 + 1)
    waves = np.cos(2 * np.pi * (late - early)[..., None] * harmonics)
    seasons = [waves @ harmonics**-decay / (harmonics**-decay).sum() for decay in (0, 2, 4)]
    seasonal = [
        season + size * (noise + drift * walk) + slope * line
        for season, size, drift, slope in product(seasons, (1e-3, 1e-2, 0.04, 0.15), (0, 3), (0, 1))
    ]
    plain = [
        walk + size * noise + trend
        for size, trend in product((-1 / (6 * bins), 0, 0.1, 1, 100), (0, 10 * line, 10 * curve, 1e3 * line))
    ]
    models = []
    for kernels in (seasonal, plain):
        whiteners = np.linalg.inv(np.linalg.cholesky(np.diff(np.diff(kernels), axis=1)))
        models.append((whiteners, np.log(whiteners.diagonal(0, 1, 2)).sum(1)))
    return models
