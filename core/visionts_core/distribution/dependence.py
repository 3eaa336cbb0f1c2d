"""How the errors of a forecast depend on each other.

A history is taken as the sum of noise, an autoregression, a random walk and a trend whose slope may drift. A
grid of such models is weighed by the likelihood of the history's spectrum, and by how well each foresees the
growth of the forecast's intervals.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.fft import dct

from ..base.windows import ratio
from .intermittent import seasonal_means
from .marginals import Distribution

# Past this many points, a longer history hardly fixes the level and the slope better.
_MEMORY = 256
# By how much the log of the intervals' growth may stray from that of the true model.
_GROWTH_ERROR = 0.2


class ErrorModel(NamedTuple):
    """The variance of each step's error, as (series, steps), in three independent parts.

    `noise` is new at each step, `fast` fades by `decay` a step, and `slow` lasts: `to_end` is its covariance
    with the last step.
    """

    noise: np.ndarray
    fast: np.ndarray
    decay: np.ndarray
    slow: np.ndarray
    to_end: np.ndarray


class _Models(NamedTuple):
    """Fields are (models,). The first four are variances a step, and `trend` is 1 if there is a slope."""

    noise: np.ndarray
    shock: np.ndarray
    walk: np.ndarray
    bend: np.ndarray
    decay: np.ndarray
    trend: np.ndarray
    prior: np.ndarray


def fit_errors(windows: np.ndarray, period: int, steps: np.ndarray, widths: np.ndarray) -> ErrorModel:
    """For rows without gaps, `steps` that count from 1, and the forecast's `widths` at them, 0 if unknown."""
    models, state = _models(), _state_errors()[min(windows.shape[1], _MEMORY) - 1]
    parts = np.vstack([models.noise, models.shock / (1 - models.decay**2), models.walk, models.bend, state])
    # The growth is that from the first quarter of the steps to the last.
    quarter = -(-len(steps) // 4)
    ends = _error_model(parts, models.decay, steps[[(quarter - 1) // 2, -1 - (quarter - 1) // 2]])
    early, late = (ends.noise + ends.fast + ends.slow).T
    growth = ratio(widths[:, -quarter:].mean(1), widths[:, :quarter].mean(1))[:, None]
    miss = (np.log(np.where(growth > 0, growth, 1)) - np.log(late / early) / 2) * (growth > 0)
    evidence = _evidence(windows, period) - 2.5 * np.log1p((miss / _GROWTH_ERROR) ** 2 / 4)
    # The marginals set the scale, so the models are averaged at equal variance.
    weights = np.exp(evidence - evidence.max(1, keepdims=True)) / (early + late)
    averaged = parts @ weights.T
    return _error_model(averaged, ratio(weights @ (parts[1] * models.decay), averaged[1]), steps)


def with_copula(forecast: Distribution, errors: ErrorModel, shared: np.ndarray) -> Distribution:
    """A forecast whose steps depend on each other as the errors do. All share the width `shared`."""
    total = errors.noise + errors.fast + errors.slow
    common = np.minimum(ratio(shared, (forecast.lower_width + forecast.upper_width) / 2), 1) ** 2
    fast, slow = (1 - common) * ratio(errors.fast, total), (1 - common) * ratio(errors.slow, total)
    correlation = ratio(errors.to_end, np.sqrt(errors.slow * errors.slow[:, -1:])).clip(1e-6, 1)
    clock = np.maximum.accumulate(np.log(correlation), 1)
    return forecast._replace(
        fast_share=fast,
        slow_share=slow + common,
        fast_clock=np.log(errors.fast + 1e-300) / 2 - np.log(errors.decay + 1e-9).cumsum(1),
        slow_clock=(np.diff(clock, prepend=clock[:, :1]) * ratio(slow, slow + common)).cumsum(1),
    )


def _error_model(parts: np.ndarray, decay: np.ndarray, steps: np.ndarray) -> ErrorModel:
    """`parts` has the variances of noise, autoregression, walk and bend, and then the state's covariances."""
    noise, lasting, walk, bend, *state = parts[..., None]
    steps = steps.astype(float)
    left = decay[:, None] ** steps

    def slow_covariance(later: np.ndarray, later_left: np.ndarray) -> np.ndarray:
        pairs = product([left, 1, steps], [later_left, 1, later])
        start = sum(entry * first * second for entry, (first, second) in zip(state, pairs, strict=True))
        return np.maximum(start, 0) + walk * steps + bend * steps**2 * (3 * later - steps) / 6

    slow, to_end = slow_covariance(steps, left), slow_covariance(steps[-1:], left[:, -1:])
    return ErrorModel(noise + 0 * left, lasting * (1 - left**2), decay[:, None] + 0 * left, slow, to_end)


def _evidence(windows: np.ndarray, period: int) -> np.ndarray:
    """The log posterior of (series, models), by Whittle's likelihood of the cosine transform."""
    models, points = _models(), windows.shape[1]
    time, waves = np.arange(points) - (points - 1) / 2, np.arange(1, points)
    if 1 < period <= points / 2:
        detrended = windows - ratio(windows @ time, time @ time)[:, None] * time
        windows = windows - seasonal_means(detrended, period)[:, np.arange(-points, 0) % period]
    if points < 4:
        return np.tile(models.prior, (len(windows), 1))
    amplitudes, line = dct(windows, norm="ortho")[:, 1:], dct(time, norm="ortho")[1:]
    cosines = np.cos(np.pi * waves / points)[:, None]
    spectra = models.noise + models.shock / (1 + models.decay**2 - 2 * models.decay * cosines)
    spectra += (models.walk + models.bend / (2 - 2 * cosines)) / (2 - 2 * cosines)
    total = amplitudes**2 @ (1 / spectra)
    explained = ((amplitudes * line) @ (1 / spectra)) ** 2 / (line**2 @ (1 / spectra))
    # A slope is charged as Schwarz's criterion charges any parameter.
    fit = len(waves) * np.log(total - (1 - 1e-9) * models.trend * explained + 1e-30)
    return models.prior - (fit + np.log(spectra).sum(0) + models.trend * np.log(points)) / 2


@cache
def _models() -> _Models:
    """Simple models get most of the prior, so that noise stays noise unless the history says otherwise."""
    decays, small = [0.2, 0.4, 0.55, 0.7, 0.8, 0.88, 0.94], [0.001, 0.004, 0.015, 0.06, 0.25, 1, 4]
    families: list[tuple[int, list[tuple[float, ...]]]] = [
        (4, [(1, 0, 0, 0, 0)]),
        (2, [(0, 0, 1, 0, 0)]),
        (2, [(0, 1, 0, 0, decay) for decay in decays]),
        (2, [(1, 0, walk, 0, 0) for walk in small]),
        (2, [(1, shock, 0, 0, decay) for shock in small[2:] for decay in decays[2::2]]),
        (2, [(0, 1, walk, 0, decay) for walk in small[:-1] for decay in decays[::2]]),
        (1, [(1, shock, shock * walk, 0, 0.7) for shock in small[3:] for walk in small[1:-1]]),
        (1, [(noise, 0, 1, bend, 0) for noise in (0, 1, 10, 100) for bend in (*small[::2], 100)]),
    ]
    rows = [
        (*model, trend, np.log(mass / len(members)))
        for mass, members in families
        for model in members
        for trend in ([1] if model[3] else [0, 1])
    ]
    return _Models(*np.array(rows).T)


@cache
def _state_errors() -> np.ndarray:
    """By Kalman's filter, the covariances of autoregression, level and slope: (points seen, 9, models)."""
    models, diagonal = _models(), np.eye(3)
    transition = np.tile([[0.0, 0, 0], [0, 1, 1], [0, 0, 1]], (len(models.decay), 1, 1))
    transition[:, 0, 0] = models.decay
    shocks = np.stack([models.shock, models.walk, models.bend], 1)[..., None] * diagonal
    start = [
        models.shock / (1 - models.decay**2),
        np.full(len(shocks), 1e6),
        models.trend * (10 + models.bend),
    ]
    covariance, history = np.stack(start, 1)[..., None] * diagonal, []
    for _ in range(_MEMORY):
        covariance = transition @ covariance @ transition.mT + shocks
        gain = covariance[:, :, 0] + covariance[:, :, 1]
        covariance -= (
            gain[:, None] * gain[..., None] / (gain[:, 0] + gain[:, 1] + models.noise)[:, None, None]
        )
        history.append(covariance.reshape(-1, 9).T)
    return np.array(history)
