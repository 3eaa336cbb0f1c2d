"""The shapes that a covariate's effect may take, as groups of features over the history and the horizon."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .columns import Encoded
from .filters import convolve, lagged, moving_averages

# Drifts and interactions need a history of this many points.
_LONG = 200
_LANDMARKS = 80


class Group(NamedTuple):
    """Features of the column numbered `owner` that share a penalty. They need `doubt` times the evidence."""

    owner: int
    features: np.ndarray
    doubt: float = 2


class Frame(NamedTuple):
    """The `points` of the history, its period, and its seasonal `profile` over history and horizon."""

    points: int
    period: int
    profile: np.ndarray | None = None


def lag_features(signal: np.ndarray, lag: int, frame: Frame) -> list[np.ndarray]:
    """All that a past-only column may act through: recent lags and means, and any `lag` that was found."""
    return [lagged(signal, [1, 2, 3]), lagged(_averages(signal, frame), [1]), *_about_lag(signal, lag)]


def main_effects(number: int, encoded: Encoded, lag: int, frame: Frame) -> Iterator[Group]:
    """A straight line, and then levels, a curve, recent means and any `lag` that was found."""
    signal = encoded.signal
    if not encoded.column.known:
        yield from (Group(number, features, 1) for features in lag_features(signal, lag, frame))
        return
    yield Group(number, signal[None], 1)
    if encoded.column.plain:
        return
    yield from (Group(number, features, 1) for features in _about_lag(signal, lag))
    if len(encoded.levels):
        yield Group(number, encoded.levels, 1)
    if not encoded.flag:
        yield Group(number, _curves(signal, frame.points, 5))
        yield Group(number, _averages(signal, frame))
    elif frame.profile is not None:  # a day off may change the shape of a day, and not its level
        yield Group(number, signal * _profile_shapes(frame.profile, frame.period))


def refinements(number: int, encoded: Encoded, effect: np.ndarray, frame: Frame) -> Iterator[Group]:
    """For a column that has an effect: its neighbours in time, and how it varies by season and with age."""
    signal, (points, period, profile), stride = encoded.signal, frame, encoded.column.stride
    shape = signal if encoded.flag else _standardised(effect, points)
    averages = _averages(signal, frame)
    yield Group(number, lagged(signal, [-stride, stride, 2 * stride]))
    if encoded.flag:
        yield Group(number, averages)
    if period > 1 and points >= 10 * period:
        yield Group(number, shape * _harmonics(len(signal), period, min(3, period // 2)))
    if profile is not None and not encoded.flag:
        yield Group(number, shape * _profile_shapes(profile, period))
    if points > _LONG and not encoded.flag:
        ages = np.maximum(points - np.arange(len(signal)), 0) / points
        yield Group(number, shape * 0.5 ** (ages / np.array([[0.03], [0.15]])).astype(np.float32))
        yield Group(number, _curves(averages[1], points, 4))


def interactions(columns: Sequence[Encoded], strengths: np.ndarray, frame: Frame) -> np.ndarray | None:
    """A Gaussian kernel over the columns and the season, by Nyström's method. Strong columns count more."""
    points, period, profile = frame
    if points <= _LONG or not columns or len(columns) + (period > 1) < 2:
        return None
    widths = (strengths / strengths.sum()) ** 0.5
    axes = [width * _standardised(each.signal, points) for each, width in zip(columns, widths, strict=True)]
    axes += [
        0.5 * width * _averages(each.signal, frame)[2] for each, width in zip(columns, widths, strict=True)
    ]
    if period > 1:
        axes += [*(0.7 * _harmonics(len(axes[0]), period, 1)), *([] if profile is None else [0.3 * profile])]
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


def _standardised(values: np.ndarray, points: int) -> np.ndarray:
    return ((values - values[:points].mean()) / (values[:points].std() + 1e-9)).astype(np.float32)


def _curves(signal: np.ndarray, points: int, count: int) -> np.ndarray:
    """Soft kinks without their linear part, between the history's quantiles and even steps."""
    history, levels = np.sort(signal[:points]), (np.arange(count) + 0.5) / count
    knots = 0.7 * np.interp(levels * (points - 1), np.arange(points), history)
    knots += 0.3 * (history[0] + levels * (history[-1] - history[0]))
    kinks = np.sqrt((signal - knots[:, None].astype(np.float32)) ** 2 + 0.1)
    line = _standardised(signal, points)
    return kinks - (kinks[:, :points] @ line[:points] / points)[:, None] * line


def _averages(signal: np.ndarray, frame: Frame) -> np.ndarray:
    """Moving averages with half-lives from one step to about two periods."""
    longest = max(min(2 * max(frame.period, 8), frame.points / 16), 2)
    return convolve(signal[None], moving_averages(longest ** (np.arange(4) / 3), int(6 * longest)))


def _harmonics(length: int, period: int, count: int) -> np.ndarray:
    orders = np.arange(1, count + 1)[:, None]
    waves = np.exp(2j * np.pi / period * orders * np.arange(period)) / orders**0.5
    return np.tile(np.vstack([waves.real, waves.imag]).astype(np.float32), -(-length // period))[:, :length]


def _profile_shapes(profile: np.ndarray, period: int) -> np.ndarray:
    """The profile and, where it spans a week of periods, what would turn each day into the most unusual."""
    if period < 12 or len(profile) < 14 * period:
        return profile[None]
    days = profile[: 7 * period].reshape(7, period)
    unusual = days[np.abs(days - np.median(days, 0)).sum(1).argmax()]
    return np.stack([profile, np.resize(unusual, len(profile)) - profile])
