"""The shapes that a covariate's effect may take, as groups of features over the history and the horizon."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..base.windows import ratio
from .columns import Encoded, Shapes
from .filters import lagged
from .smooths import soft_kinks, standardised

# Drifts and interactions need a history of this many points.
_LONG = 200
_LANDMARKS = 80


class Group(NamedTuple):
    """Features of the column numbered `owner` that share a penalty. They need `doubt` times the evidence.

    A `share` is one feature whose coefficient should lie between 0 and 1.
    """

    owner: int
    features: np.ndarray
    doubt: float = 2
    share: bool = False


class Frame(NamedTuple):
    """The `points` of the history, its period, and its mean `season` over the longest cycle."""

    points: int
    period: int
    season: np.ndarray | None = None


def lag_features(encoded: Encoded, lag: int) -> list[np.ndarray]:
    """All that a past-only column may act through: recent lags and means, and any `lag` that was found."""
    signal = encoded.signal
    return [lagged(signal, [1, 2, 3]), lagged(encoded.averages, [1]), *_about_lag(signal, lag)]


def main_effects(number: int, encoded: Encoded, lag: int, frame: Frame) -> Iterator[Group]:
    """A straight line, and then levels, a curve, recent means and any `lag` that was found."""
    signal, shapes = encoded.signal, encoded.column.shapes
    if not encoded.column.known:
        yield from (Group(number, features, 1) for features in lag_features(encoded, lag))
        return
    if shapes is not Shapes.DAY_OFF:
        yield Group(number, signal[None], 1)
    if shapes is Shapes.CONSTANT:
        return
    if encoded.flag:
        # A holiday is likely to be a day off, so this needs little evidence.
        doubt = 2 if shapes is Shapes.ANY else 0
        yield Group(number, signal * _to_day_off(frame, len(signal)), doubt, share=True)
    if shapes is Shapes.DAY_OFF:
        return
    yield from (Group(number, features, 1) for features in _about_lag(signal, lag))
    if len(encoded.levels):
        yield Group(number, encoded.levels, 1)
    if not encoded.flag:
        yield Group(number, encoded.curves)
        yield Group(number, encoded.averages)
    elif frame.season is not None:
        yield Group(number, signal * _profile(frame.season, len(signal)))


def refinements(number: int, encoded: Encoded, effect: np.ndarray, frame: Frame) -> Iterator[Group]:
    """For a column that has an effect: its neighbours in time, and how it varies by season and with age."""
    signal, (points, period, season), stride = encoded.signal, frame, encoded.column.stride
    shape = signal if encoded.flag else standardised(effect, points)
    averages, length = encoded.averages, len(signal)
    yield Group(number, lagged(signal, [-stride, stride, 2 * stride]))
    if encoded.flag and encoded.column.shapes is Shapes.ANY:
        yield Group(number, averages)
    if period > 1 and points >= 10 * period:
        yield Group(number, shape * _harmonics(length, period, min(3, period // 2)))
    if season is not None and not encoded.flag:
        yield Group(number, shape * np.vstack([_profile(season, length), _to_day_off(frame, length)]))
    if points > _LONG and not encoded.flag:
        ages = np.maximum(points - np.arange(length), 0) / points
        yield Group(number, shape * 0.5 ** (ages / np.array([[0.03], [0.15]])).astype(np.float32))
        yield Group(number, soft_kinks(averages[1], points, 4))


def interactions(columns: Sequence[Encoded], strengths: np.ndarray, frame: Frame) -> np.ndarray | None:
    """A Gaussian kernel over the columns and the season, by Nyström's method. Strong columns count more."""
    points, period, season = frame
    if points <= _LONG or not columns or len(columns) + (period > 1) < 2:
        return None
    widths = (strengths / strengths.sum()) ** 0.5
    axes = [width * standardised(each.signal, points) for each, width in zip(columns, widths, strict=True)]
    axes += [0.5 * width * each.averages[2] for each, width in zip(columns, widths, strict=True)]
    if period > 1:
        axes += list(0.7 * _harmonics(len(axes[0]), period, 1))
        axes += [] if season is None else list(0.3 * _profile(season, len(axes[0])))
    coordinates = np.array(axes, np.float32).clip(-3, 3)
    # The golden ratio spreads the landmarks over every phase. Recent points get more of them.
    ages = (np.arange(min(_LANDMARKS, points // 8)) * 0.6180339887 % 1) ** 1.3
    landmarks = ((1 - ages) * (points - 1)).astype(int)
    halves = (coordinates**2).sum(0) / 2
    bumps = np.exp(coordinates[:, landmarks].T @ coordinates - halves - halves[landmarks, None])
    values, vectors = np.linalg.eigh(bumps[:, landmarks].astype(float))
    return (vectors / np.sqrt(values + 0.01)).T.astype(np.float32) @ bumps


def _about_lag(signal: np.ndarray, lag: int) -> list[np.ndarray]:
    return [lagged(signal, [lag]), lagged(signal, [max(lag - 1, 1), lag + 1, lag + 2])] if lag else []


def _harmonics(length: int, period: int, count: int) -> np.ndarray:
    orders = np.arange(1, count + 1)[:, None]
    waves = np.exp(2j * np.pi / period * orders * np.arange(period)) / orders**0.5
    return np.tile(np.vstack([waves.real, waves.imag]).astype(np.float32), -(-length // period))[:, :length]


def _profile(season: np.ndarray, length: int) -> np.ndarray:
    return np.resize(ratio(season - season.mean(), season.std()).astype(np.float32), (1, length))


def _to_day_off(frame: Frame, length: int) -> np.ndarray:
    """What would turn each day into the week's most unusual one. Zero where the season is no week."""
    if frame.season is None or len(frame.season) % 7:
        return np.zeros((1, length), np.float32)
    days = frame.season.reshape(7, -1).astype(np.float32)
    size, oddness = days.shape[1], np.abs(days - np.median(days, 0)).ravel()
    # The season starts with the history, at any hour, so the day off may straddle two of these rows.
    start = ndimage.uniform_filter1d(oddness, size, mode="wrap").argmax() - size // 2
    day_off = np.roll(days.take(start + np.arange(size), mode="wrap"), start)
    return np.resize(day_off - days, (1, length))
