"""Cheap tests that say which lags and which rare events deserve a place in the regression."""

from functools import lru_cache

import numpy as np
from scipy import fft, ndimage, sparse, special

from ..base.windows import ratio

_LONGEST_LAG = 400
# The chance that a search reports something where there is nothing.
_FALSE_ALARMS = 0.02
_MOST_CANDIDATES, _MOST_EVENTS = 300, 48


def lag_scores(columns: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The size of the t statistic of each whitened column at each lag from 0, against a whitened target."""
    lags = min(len(target) // 4, _LONGEST_LAG)
    size = fft.next_fast_len(len(target) + lags, real=True)
    products = fft.irfft(fft.rfft(target, size) * fft.rfft(columns, size).conj(), size)[:, : lags + 1]
    return ratio(np.abs(products), np.sqrt((columns**2).sum(1, keepdims=True) * np.mean(target**2)))


def by_chance(tests: int) -> float:
    """The size of t statistic that the largest of this many tests seldom reaches."""
    return float(-special.ndtri(_FALSE_ALARMS / 2 / tests))


def departures(values: np.ndarray, phases: np.ndarray, window: int = 15) -> np.ndarray:
    """How far each point lies from its season and the median of the `window` around it, or 0 in a gap."""
    known = ~np.isnan(values)
    result, values, phases = np.zeros(len(values)), values[known], phases[known]
    counts = np.maximum(np.bincount(phases), 1)

    def season(series: np.ndarray) -> np.ndarray:
        return (np.bincount(phases, series) / counts)[phases]

    detrended = values - ndimage.median_filter(values - season(values), window, mode="reflect")
    rest = detrended - season(detrended)
    # Rid the season of the very departures that are sought.
    bound = 4 * np.abs(rest).mean()
    rest += season(rest - rest.clip(-bound, bound))
    result[known] = rest
    return result


def recurring_events(
    departures: np.ndarray,
    events: sparse.csr_array,
    units: np.ndarray,
    thresholds: np.ndarray,
    least_repeats: np.ndarray,
) -> np.ndarray:
    """The events, of (event, day), on which a series departs alike every time. `units` is each day's point.

    The test is on ranks, so the size of an outlier counts for nothing. Each discovery eases the
    `thresholds` of the others, as in Benjamini and Hochberg's procedure.
    """
    known = np.flatnonzero(~np.isnan(departures))
    scores, seen = np.zeros((2, max(units.max(), len(departures)) + 2))
    scores[known[departures[known].argsort()]], seen[known] = _normal_scores(len(known)), 1
    sums, counts = events @ scores[units], events @ seen[units]
    statistics = np.abs(sums) / np.sqrt(np.maximum(counts, 1)) * (counts >= least_repeats)
    candidates = np.flatnonzero(statistics > 2)
    odds = 2 * special.ndtr(-statistics[candidates]) / thresholds[candidates]
    order = odds.argsort(kind="stable")[:_MOST_CANDIDATES]
    passed = np.flatnonzero(odds[order] <= np.arange(1, len(order) + 1))
    return candidates[order[: passed.max(initial=-1) + 1]]


def strongest_events(departures: np.ndarray, flags: np.ndarray, thresholds: np.ndarray) -> list[int]:
    """Forward selection among (event, points) that overlap, such as the 1st and the first working day."""
    scale = 1.2 * np.median(np.abs(departures)) + 0.25 * np.abs(departures).mean() + 1e-300
    rest, counts, chosen = departures / scale, np.maximum(flags.sum(1), 1), list[int]()
    while len(chosen) < _MOST_EVENTS:
        totals = flags @ rest
        log_odds = totals**2 / counts / 2 + np.log(thresholds)
        if log_odds.max() < -1:
            break
        # Of dates that fell in the same weeks so far, the middle one is the least often wrong.
        ties = np.flatnonzero(np.isclose(log_odds, log_odds.max(), rtol=1e-12))
        chosen.append(best := int(ties[len(ties) // 2]))
        rest = rest - flags[best] * totals[best] / counts[best]
    return list(dict.fromkeys(chosen))


@lru_cache(maxsize=256)
def _normal_scores(count: int) -> np.ndarray:
    """The expected normal of each rank."""
    return special.ndtri((np.arange(count) + 0.5) / count)
