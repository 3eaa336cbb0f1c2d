"""Wild readings: points far from their neighbours in time and in season, with nothing like them before."""

from typing import NamedTuple

import numpy as np

from ..base.windows import known_median

# A point is wild beyond this many of the history's large jumps, which is about ten deviations of noise.
_LIMIT = 4
# A large jump is one that only this share of the jumps exceed, besides those of two wild readings.
_LARGE_SHARE, _WILD_JUMPS = 0.05, 4
# Demand that is usually zero comes in lumps, so it is given this much more room.
_LUMPINESS = 5
_NEIGHBOURS, _SEASONS = np.arange(-3, 4), np.arange(-2, 3)
_FEWEST_POINTS, _RECENT_PERIODS, _RECENT_POINTS = 8, 48, 200
# A wild last point may be a new level. This share of it becomes the forecast's standard error.
_DOUBT = 0.25


class Outlier(NamedTuple):
    """A point `age` steps before the end of its row, the value to put there, and the error that it adds."""

    row: int
    age: int
    value: float
    error: float


def find_outliers(windows: np.ndarray, period: int, cycles: tuple[float, ...]) -> list[Outlier]:
    """The recent runs of up to three wild points, unless they recur with one of the `cycles`.

    They become gaps. A run at the very end is a step if it has several points, and in doubt if it has one.
    """
    points = windows.shape[1]
    if points < _FEWEST_POINTS:
        return []
    recent = windows[:, -max(_RECENT_PERIODS * period, _RECENT_POINTS) :]
    jumps = _jumps(recent, period)
    large = _large(jumps)
    # Without noise, the rounding errors must not count as wild.
    limits = _LIMIT * np.maximum(large, 1e-6 * np.abs(recent[:, -1]))
    steep = jumps > limits[:, None]
    if not steep.any():
        return []

    suspects = np.zeros(recent.shape, bool)
    suspects[:, 1:] = steep
    suspects[:, :-1] |= steep
    suspects[:, 1:-1] |= suspects[:, 2:] & suspects[:, :-2]
    suspects[:, -2:] |= steep[:, -3:].any(1, keepdims=True)  # they tell a step from a wild reading
    rows, times = np.nonzero(suspects & (np.isfinite(recent).sum(1, keepdims=True) >= _FEWEST_POINTS))
    times += points - recent.shape[1]
    sizes, spreads = _departures(windows, rows, times, period)
    expected = windows[rows, times] - sizes
    room = np.where(expected != 0, 1, np.where(large[rows] > 0, _LUMPINESS, np.inf))
    limits = np.maximum(limits[rows], _LIMIT * spreads)
    # A point that departs only from its season may be the sound one of two.
    wild = (np.abs(sizes) / room > limits) & (
        np.abs(_departures(windows, rows, times, 1)[0]) > np.abs(sizes) / 2
    )
    wild[wild] = ~_recurs(windows, rows[wild], times[wild], sizes[wild], period, cycles)

    signs = np.zeros((len(windows), 4))
    late = wild & (times >= points - 4)
    signs[rows[late], points - 1 - times[late]] = np.sign(sizes[late])
    run = np.cumprod(signs * signs[:, :1] > 0, 1).sum(1)[rows]
    wild &= (run < 2) | (times < points - run)
    if not wild.any():
        return []
    rows, times, sizes, expected, limits = (each[wild] for each in (rows, times, sizes, expected, limits))
    # The wilder the last point, the less of it is kept.
    last, kept = times == points - 1, limits * (limits / sizes)
    values, errors = np.where(last, expected + kept, np.nan), last * _DOUBT * np.abs(sizes - kept)
    return list(map(Outlier, rows.tolist(), (points - times).tolist(), values, errors))


def _jumps(windows: np.ndarray, period: int) -> np.ndarray:
    """The size of each change, or of its difference from the change a period before if that is less."""
    changes = windows[:, 1:] - windows[:, :-1]
    jumps = np.fmax(np.abs(changes), 0)
    if period > 1:
        seasonal = np.abs(changes[:, period:] - changes[:, :-period])
        np.fmin(jumps[:, period:], seasonal, out=jumps[:, period:])
        # Where the period before is unknown, the one after stands in.
        alone = np.ones(seasonal.shape, bool)
        alone[:, period:] = np.isnan(seasonal[:, :-period])
        np.fmin(jumps[:, :-period], seasonal, out=jumps[:, :-period], where=alone)
    return jumps


def _large(jumps: np.ndarray) -> np.ndarray:
    count = np.count_nonzero(jumps, 1)
    above = np.where(count > _WILD_JUMPS, np.minimum(count // 3, _WILD_JUMPS), _WILD_JUMPS)
    return np.sort(jumps)[np.arange(len(jumps)), -1 - above - (_LARGE_SHARE * count).astype(int)]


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
    alike = np.abs(echoes - sizes) < 0.7 * np.maximum(np.abs(echoes), np.abs(sizes))
    # An echo in every other period passes for the season, and so shows no departure.
    equal = np.abs(_at(windows, rows, times + away) - windows[rows, times]) < 0.3 * np.abs(sizes)
    return (alike | (equal & (away % period == 0))).any(1)


def _at(windows: np.ndarray, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The values at these places, and NaN beyond the ends."""
    inside = (times >= 0) & (times < windows.shape[1])
    return np.where(inside, windows[rows, times * inside], np.nan)
