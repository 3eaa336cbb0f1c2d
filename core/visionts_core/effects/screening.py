"""Cheap tests that say which lags and which rare events deserve a place in the regression."""

import numpy as np
from scipy import fft, ndimage, special

from ..base.windows import ratio

_LONGEST_LAG = 400
# The chance that a search reports something where there is nothing.
_FALSE_ALARMS = 0.02
_FALSE_DISCOVERIES = 0.05


def lag_scores(columns: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The size of the t statistic of each whitened column at each lag from 0, against a whitened target."""
    lags = min(len(target) // 4, _LONGEST_LAG)
    size = fft.next_fast_len(len(target) + lags, real=True)
    products = fft.irfft(fft.rfft(target, size) * fft.rfft(columns, size).conj(), size)[:, : lags + 1]
    return ratio(np.abs(products), np.sqrt((columns**2).sum(1, keepdims=True) * np.mean(target**2)))


def by_chance(tests: int) -> float:
    """The size of t statistic that the largest of this many tests seldom reaches."""
    return float(-special.ndtri(_FALSE_ALARMS / 2 / tests))


def departures(values: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """How far each point lies from its season and its neighbours, or 0 in a gap."""
    known = ~np.isnan(values)
    result, values, phases = np.zeros(len(values)), values[known], phases[known]
    for _ in range(2):  # the second pass rids the season of the very departures that are sought
        usual = values - result[known]
        rest = values - ratio(np.bincount(phases, usual), np.bincount(phases))[phases]
        rest -= ndimage.median_filter(rest, 15, mode="reflect")
        bound = 4 * np.abs(rest).mean()
        result[known] = rest - rest.clip(-bound, bound)
        if not result.any():
            break
    result[known] = rest
    return result


def recurring_events(departures: np.ndarray, codes: np.ndarray, most: int) -> np.ndarray:
    """The events on which a series departs alike every time, largest first.

    `codes` is (kinds, points), with an event's number at each of its points and 0 elsewhere. The test is on
    ranks, so no single outlier can pass it, and its false discoveries are bounded as Benjamini and
    Hochberg's are.
    """
    ordered, flat = np.sort(departures), codes.ravel()
    ranks = (ordered.searchsorted(departures) + ordered.searchsorted(departures, "right")) / 2
    scores = special.ndtri(ranks / len(departures))
    counts, sums = np.bincount(flat), np.bincount(flat, np.tile(scores - scores.mean(), len(codes)))
    counts[0] = 0
    events = np.flatnonzero(counts > 1)
    chances = 2 * special.ndtr(-ratio(np.abs(sums[events]), np.sqrt(counts[events] * scores.var())))
    order = np.argsort(chances)
    passed = np.flatnonzero(
        chances[order] <= _FALSE_DISCOVERIES * np.arange(1, len(events) + 1) / len(events)
    )
    if not len(passed):
        return passed
    events = events[order[: passed[-1] + 1]]
    totals = np.bincount(flat, np.tile(departures, len(codes)))[events]
    return events[np.argsort(-(totals**2) / counts[events], kind="stable")[:most]]
