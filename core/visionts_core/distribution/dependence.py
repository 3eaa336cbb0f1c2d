"""How the errors of a forecast depend on each other, judged from its history.

A history is taken as noise, plus an autoregression, plus a random walk. A grid of such models is weighed by
the likelihood of the history's spectrum.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..base.windows import ratio
from .marginals import Distribution

_MEMORY = 96


class ErrorModel(NamedTuple):
    """The variance of each step's error, as (series, steps), in three independent parts.

    `noise` is new at each step, `fast` fades by `decay` a step, and `slow` stays.
    """

    noise: np.ndarray
    fast: np.ndarray
    slow: np.ndarray
    decay: np.ndarray


def fit_errors(windows: np.ndarray, period: int, steps: np.ndarray) -> ErrorModel:
    """For rows without gaps, and `steps` of (series, steps) that count from 1."""
    points = windows.shape[1]
    frequencies, power = _spectrum(windows, period)
    models, prior = _models()
    noise, shock, decay, walk = models.T[..., None]
    spectra = (
        noise
        + shock / (1 + decay**2 - 2 * decay * np.cos(frequencies))
        + walk / (2 - 2 * np.cos(frequencies))
    )
    scales = np.maximum(power @ (1 / spectra).T / max(len(frequencies), 1), 1e-30)
    evidence = prior - (len(frequencies) * np.log(scales) + np.log(spectra).sum(1)) / 2
    weights = np.exp(evidence - evidence.max(1, keepdims=True))
    weights *= scales / weights.sum(1, keepdims=True)
    noise, shock, decay, walk = models.T
    lasting = shock / (1 - decay**2)
    parts = np.stack([noise, lasting, lasting * decay, walk, *_state_error(min(points, _MEMORY))], 1)
    noise, lasting, decay, walk, of_fast, between, of_slow = (weights @ parts).T[..., None]
    decay = ratio(decay, lasting)
    left = decay**steps
    start = np.maximum(of_slow + 2 * between * left + of_fast * left**2, 0)
    return ErrorModel(noise + 0 * left, lasting * (1 - left**2), start + walk * steps, decay)


def _spectrum(windows: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    points = windows.shape[1]
    time = np.arange(points) - (points - 1) / 2
    windows = windows - ratio(windows @ time, time @ time)[:, None] * time
    waves = np.arange(2, points)
    if period > 1:
        spacing = 2 * points / period
        waves = waves[(np.abs(waves - spacing * np.round(waves / spacing)) > 1) | (waves < spacing / 2)]
    power = np.abs(np.fft.rfft(np.hstack([windows, windows[:, ::-1]]))[:, waves]) ** 2 / (2 * points)
    return np.pi * waves / points, power


@cache
def _models() -> tuple[np.ndarray, np.ndarray]:
    shares = [0, 0.003, 0.01, 0.03, 0.1, 0.3, 1]
    models = [
        m
        for m in product([0, 0.1, 0.3, 1], shares, [0.3, 0.55, 0.75, 0.87, 0.95], shares)
        if max(m[0], m[1], m[3]) == 1
    ]
    return np.array(models, float), np.zeros(len(models))


@cache
def _state_error(points: int) -> np.ndarray:
    noise, shock, decay, walk = _models()[0].T
    fast, between, slow = shock / (1 - decay**2), 0 * shock, 1e6 + 0 * shock
    for _ in range(points):
        fast, between, slow = decay**2 * fast + shock, decay * between, slow + walk
        total, first, second = fast + 2 * between + slow + noise, fast + between, between + slow
        fast, between, slow = (
            fast - first**2 / total,
            between - first * second / total,
            slow - second**2 / total,
        )
    return np.array([fast, between, slow])


def with_copula(forecast: Distribution, errors: ErrorModel, shared: np.ndarray) -> Distribution:
    """A forecast whose steps depend on each other as the errors do. All share the width `shared`."""
    total = errors.noise + errors.fast + errors.slow
    width = (forecast.lower_width + forecast.upper_width) / 2
    common = np.minimum(ratio(shared, width), 1) ** 2
    fast, slow = (1 - common) * ratio(errors.fast, total), (1 - common) * ratio(errors.slow, total)
    # What lasts is a martingale: its correlation between two steps is the ratio of their deviations.
    ticks = np.diff(np.log(errors.slow + 1e-300), prepend=0) / 2
    ticks[:, 0] = 0
    return forecast._replace(
        fast_share=fast,
        slow_share=slow + common,
        fast_clock=np.log(errors.fast + 1e-300) / 2 - np.log(errors.decay + 1e-9).cumsum(1),
        slow_clock=(np.abs(ticks) * ratio(slow, slow + common)).cumsum(1),
    )
