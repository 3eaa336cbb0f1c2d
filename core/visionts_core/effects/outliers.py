"""Wild readings: points far from their neighbours in time and in season, with nothing like them before."""

from typing import NamedTuple

import numpy as np

from ..base.windows import known_median, ratio
from .jumps import LIMIT, Jumps

# Demand that is usually zero comes in lumps, so it is given this much more room.
_LUMPINESS = 5
_NEIGHBOURS, _SEASONS = np.arange(-3, 4), np.arange(-2, 3)
# Two departures are alike if the smaller is this share of the larger.
_LEAST_SHARE = 0.3
# A wild last point may be a new level. This share of it becomes the forecast's standard error.
DOUBT = 0.25


class Outlier(NamedTuple):
    """A point `age` steps before the end of its row, the value to put there, and the error that it adds."""

    row: int
    age: int
    value: float
    error: float


def find_outliers(windows: np.ndarray, jumps: Jumps, period: int, cycles: tuple[float, ...]) -> list[Outlier]:
    """The recent runs of up to three wild points, unless they recur with one of the `cycles`.

    They become gaps. A run at the very end is a step if it has several points, and in doubt if it has one.
    """
    points, steep = windows.shape[1], jumps.steep
    suspects = np.zeros((len(steep), steep.shape[1] + 1), bool)
    suspects[:, 1:] = steep
    suspects[:, :-1] |= steep
    suspects[:, 1:-1] |= suspects[:, 2:] & suspects[:, :-2]
    suspects[:, -2:] |= steep[:, -3:].any(1, keepdims=True)  # they tell a step from a wild reading
    rows, times = suspects.nonzero()
    if not len(rows):
        return []
    times += points - suspects.shape[1]
    sizes, spreads = _departures(windows, rows, times, period)
    expected = windows[rows, times] - sizes
    room = np.where(expected != 0, 1, np.where(jumps.large[rows] > 0, _LUMPINESS, np.inf))
    limits = np.maximum(jumps.limits[rows], LIMIT * spreads)
    # A point that departs only from its season may be the sound one of two.
    excess = np.abs(sizes) / room * (np.abs(_departures(windows, rows, times, 1)[0]) > np.abs(sizes) / 2)
    wild = excess > limits
    # Next to a wild point, half the evidence will do.
    pairs = (np.diff(rows) == 0) & (np.diff(times) == 1) & _alike(sizes[1:], sizes[:-1])
    wild |= (excess > limits / 2) & (np.append(False, pairs & wild[:-1]) | np.append(pairs & wild[1:], False))
    wild[wild] = ~_recurs(windows, rows[wild], times[wild], sizes[wild], period, cycles)

    latest, late = np.zeros((len(windows), 4)), wild & (times >= points - 4)
    latest[rows[late], points - 1 - times[late]] = sizes[late]
    # A step may take several points to rise, but does not fall back.
    run = np.cumprod(ratio(latest[:, :1] * np.sign(latest), np.abs(latest)) > _LEAST_SHARE, 1).sum(1)[rows]
    wild &= (run < 2) | (times < points - run)
    if not wild.any():
        return []
    rows, times, sizes, expected, limits = (each[wild] for each in (rows, times, sizes, expected, limits))
    # The wilder the last point, the less of it is kept. Earlier spikes that fell back speak against it too.
    spikes = np.minimum(jumps.sizes[rows, 1:], jumps.sizes[rows, :-1]).max(1)
    last, trust = times == points - 1, ratio(limits / 2, spikes).clip(max=1) + (spikes == 0)
    kept = limits * (limits / sizes)
    values, errors = (
        np.where(last, expected + trust * kept, np.nan),
        last * trust * DOUBT * np.abs(sizes - kept),
    )
    return list(map(Outlier, rows.tolist(), (points - times).tolist(), values, errors, strict=True))


def _departures(
    windows: np.ndarray, rows: np.ndarray, times: np.ndarray, period: int
) -> tuple[np.ndarray, np.ndarray]:
    """A seasonal Hampel filter: how far each point lies from its neighbours, and they from each other."""
    # The point itself, and then its neighbours: as many at the end of the history as elsewhere.
    centres = np.minimum(times, windows.shape[1] - 1 - _NEIGHBOURS[-1])[..., None]
    around = np.concatenate([times[..., None], centres + _NEIGHBOURS], -1)
    values = _at(windows, rows[..., None], around)
    if period > 1:
        seasons = _at(windows, rows[..., None, None], around[..., None] + period * _SEASONS)
        # Of two values the median is halfway to the wild one, so the point itself is left out there.
        seasons[np.isfinite(seasons).sum(-1) < 3, len(_SEASONS) // 2] = np.nan
        adjusted = values - known_median(seasons)
        values = np.where(np.isfinite(adjusted).sum(-1, keepdims=True) > 3, adjusted, values)
    departures = values - known_median(values[..., 1:])[..., None]
    return departures[..., 0], known_median(np.abs(departures[..., 1:]))


def _recurs(
    windows: np.ndarray,
    rows: np.ndarray,
    times: np.ndarray,
    sizes: np.ndarray,
    period: int,
    cycles: tuple[float, ...],
) -> np.ndarray:
    """Whether a like departure lies one cycle away, give or take a step if the cycle is not whole."""
    lags = [
        sign * (round(cycle) + slip)
        for cycle in cycles
        for slip in ((-1, 0, 1) if cycle % 1 else (0,))
        for sign in (-1, 1)
        if cycle > len(_NEIGHBOURS) and (round(cycle) != period or slip)
    ]
    rows, times, sizes, away = rows[:, None], times[:, None], sizes[:, None], np.array(lags, int)
    echoes, _ = _departures(windows, rows, times + away, period)
    # An echo in every other period passes for the season, and so shows no departure.
    equal = np.abs(_at(windows, rows, times + away) - windows[rows, times]) < _LEAST_SHARE * np.abs(sizes)
    return (_alike(echoes, sizes) | (equal & (away % period == 0))).any(1)


def _alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.abs(first - second) < (1 - _LEAST_SHARE) * np.maximum(np.abs(first), np.abs(second))


def _at(windows: np.ndarray, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The values at these places, and NaN beyond the ends."""
    inside = (times >= 0) & (times < windows.shape[1])
    return np.where(inside, windows[rows, times * inside], np.nan)
