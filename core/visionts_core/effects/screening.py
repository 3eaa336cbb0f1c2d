"""Cheap tests that say which lags and which rare events deserve a place in the regression."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import fft, ndimage, sparse, special

from ..base.windows import ratio

_LONGEST_LAG = 400
# The chance that a search reports something where there is nothing.
_FALSE_ALARMS = 0.02
_MOST_CANDIDATES, _MOST_EVENTS = 300, 48
# The log odds that a series' first event needs, and that each later one does: one event makes more likely.
_FIRST_ODDS, _LATER_ODDS = 3, -2
# Holidays stand out at this many standard errors, against the spread of so many points around each.
_STANDING_OUT, _AROUND = 2.2, 29


def lag_scores(columns: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The size of the t statistic of each whitened column at each lag from 0, against a whitened target."""
    lags = min(len(target) // 4, _LONGEST_LAG)
    size = fft.next_fast_len(len(target) + lags, real=True)
    products = fft.irfft(fft.rfft(target, size) * fft.rfft(columns, size).conj(), size)[:, : lags + 1]
    return ratio(np.abs(products), np.sqrt((columns**2).sum(1, keepdims=True) * np.mean(target**2)))


def by_chance(tests: int) -> float:
    """The size of t statistic that the largest of this many tests seldom reaches."""
    return float(-special.ndtri(_FALSE_ALARMS / 2 / tests))


def recurring_events(
    departures: Sequence[np.ndarray],
    units: Sequence[np.ndarray],
    events: sparse.csr_array,
    thresholds: np.ndarray,
    least_repeats: np.ndarray,
) -> list[np.ndarray]:
    """For each series, the events, of (event, day), on which it departs alike every time.

    `units` holds each day's point. The test is on ranks, so the size of an outlier counts for nothing.
    Each discovery eases the `thresholds` of the others, as in Benjamini and Hochberg's procedure.
    """
    scores = np.stack([_by_rank(*each) for each in zip(departures, units, strict=True)], 1)
    sums, counts = events @ scores, events @ (scores != 0)
    numbers, rows = ((sums**2 > 4 * counts) & (counts >= least_repeats[:, None])).nonzero()
    odds = (
        2 * special.ndtr(-np.abs(sums[numbers, rows]) / np.sqrt(counts[numbers, rows])) / thresholds[numbers]
    )
    order = np.flatnonzero(odds <= _MOST_CANDIDATES)
    order = order[np.lexsort((odds[order], rows[order]))]
    numbers, rows, odds = numbers[order], rows[order], odds[order]
    firsts, found = rows.searchsorted(np.arange(len(units))), np.zeros(len(units), int)
    ranks = np.arange(len(rows)) - firsts[rows] + 1
    np.maximum.at(found, rows, ranks * (odds <= ranks) * (ranks <= _MOST_CANDIDATES))
    return [numbers[first : first + count] for first, count in zip(firsts, found, strict=True)]


def strongest_events(departures: np.ndarray, flags: np.ndarray, thresholds: np.ndarray) -> list[int]:
    """Forward selection among (event, points) that overlap, such as the 1st and the first working day."""
    sizes = np.abs(departures)
    scale = np.sqrt(np.mean(ratio(sizes, sizes.mean()).clip(0, 3) ** 2)) * sizes.mean() + 1e-300
    rest, counts, chosen = departures / scale, np.maximum(flags.sum(1), 1), list[int]()
    while len(chosen) < _MOST_EVENTS:
        totals = flags @ rest
        log_odds = totals**2 / counts / 2 + np.log(thresholds)
        if log_odds.max() < (_LATER_ODDS if chosen else _FIRST_ODDS):
            break
        # Of dates that fell in the same weeks so far, the middle one is the least often wrong.
        ties = np.flatnonzero(np.isclose(log_odds, log_odds.max(), rtol=1e-12))
        chosen.append(best := int(ties[len(ties) // 2]))
        rest = rest - flags[best] * totals[best] / counts[best]
    return list(dict.fromkeys(chosen))


def stand_out(departures: np.ndarray, flags: np.ndarray) -> bool:
    """Whether the flagged points depart in one direction, or else further than the others do.

    Each counts against the spread around it, or holidays that fall in a stormy season would stand out.
    """
    scaled = ratio(departures, ndimage.uniform_filter1d(np.nan_to_num(np.abs(departures)), _AROUND))
    points = np.flatnonzero(flags & ~np.isnan(departures))
    alike, far = (_by_rank(each, points).sum() for each in (scaled, np.abs(scaled)))
    return bool(max(abs(alike), far) > _STANDING_OUT * len(points) ** 0.5)


def _by_rank(departures: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The normal score of the departure at each of `units`, or zero where there is none."""
    known = (~np.isnan(departures)).nonzero()[0]
    scores = np.zeros(len(departures) + 1, np.float32)
    scores[known[departures[known].argsort()]] = _normal_scores(len(known))
    return scores[np.minimum(units, len(departures))]


@lru_cache(maxsize=1024)
def _normal_scores(count: int) -> np.ndarray:
    """The expected normal of each rank. The middle one is not quite zero, which stands for a gap."""
    return special.ndtri((np.arange(count) + 0.5) / count).astype(np.float32) + 1e-9
