"""Guides that are fitted to each history. Each gives its forecasts, and features that tell their worth."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...base.windows import autocorrelation, ratio, total
from .rows import mean, running_totals, zeroed
from .views import overlaps

_KRIGING_POINTS, _KRIGING_LAGS = 512, 24
_AR_POINTS, _AR_LAGS, _AR_STEPS = 400, 16, 256
# Distant lags are shrunk hardest. The last two terms are the level and the drift.
_AR_PENALTIES = np.diag([*(2 * np.arange(_AR_LAGS, 0, -1) ** 1.3), 30, 2])
_REGRESSION_CYCLES = 170
_WAVE_CYCLES, _LONGEST_WAVE = 4, 400
# Of the level, the slope, the cosine and the sine, for each point.
_WAVE_PENALTIES = np.diag([1e-6, 0.03, 0.005, 0.005])


def kriging(residuals: np.ndarray, steps: np.ndarray, block: int) -> tuple[np.ndarray, np.ndarray]:
    """The best linear forecast if the sample autocorrelation were the true one, as (series, 2, steps).

    The first is from the latest points. The second is from the means of blocks, and so looks further back.
    """
    series, points = len(residuals), min(residuals.shape[1], _KRIGING_POINTS)
    blocks = min(residuals.shape[1] // block, points)
    both = np.full((series, 2, points), np.nan, np.float32)
    both[:, 0] = residuals[:, -points:]
    both[:, 1, -blocks:] = residuals[:, -blocks * block :].reshape(series, blocks, block).mean(2)
    forecasts, features = _krige(both.reshape(-1, points), min(steps.max() + 2, _KRIGING_POINTS))
    # A step lies between the centres of two blocks.
    position = np.minimum((steps + (block + 1) / 2) / block, _KRIGING_POINTS - 1)
    before, share = position.astype(int), (position % 1).astype(np.float32)
    coarse = forecasts[1::2, before] * (1 - share) + forecasts[1::2, before + 1] * share
    fine = forecasts[::2, np.minimum(steps + 1, _KRIGING_POINTS)]
    return np.stack([fine, coarse], 1), features.reshape(series, -1)


def _krige(values: np.ndarray, furthest: int) -> tuple[np.ndarray, np.ndarray]:
    """Forecasts from zero to `furthest` steps ahead, and features."""
    points, known, level = values.shape[1], ~np.isnan(values), mean(values)
    time = np.arange(-points, 0) + (known.sum(1, keepdims=True) + 1) / 2
    time, values = (time * known).astype(np.float32), zeroed(values - level)
    line = time * ratio((time * values).sum(1), (time**2).sum(1))[:, None]
    values -= line
    acf = np.zeros((len(values), _KRIGING_POINTS + _KRIGING_LAGS))
    acf[:, :points], acf[:, 0] = autocorrelation(values, points - 1), 1.002

    lags, first = np.arange(_KRIGING_LAGS), acf[:, 1 : _KRIGING_LAGS + 1]
    sides = np.stack([values[:, : -_KRIGING_LAGS - 1 : -1], first], 2)
    solved = np.linalg.solve(acf[:, np.abs(lags[:, None] - lags)], sides)
    windows = sliding_window_view(acf, _KRIGING_LAGS, 1)[:, : furthest + 1]
    forecasts = np.einsum("shl,sl->sh", windows, solved[..., 0]) + level + line[:, -1:]
    unexplained = np.maximum(acf[:, :1] - (solved[..., 1] * first).sum(1, keepdims=True), 1e-4)
    return forecasts, np.concatenate(
        [
            1.5 * acf[:, [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64]],
            2 * solved[:, [0, 1, 2, 3, 4, 5, 6, 11], 1],
            np.log(unexplained) / 2,
            2 * np.log(unexplained / (2 * (acf[:, :1] - acf[:, 1:2]))),
        ],
        1,
    )


def autoregression(
    residuals: np.ndarray, lengths: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A ridge regression of each change on the changes and the level before it. It continues clean waves."""
    values = residuals[:, -_AR_POINTS:].astype(np.float64)
    level, (series, points) = mean(values), values.shape
    values = zeroed(values - level)
    ages = np.arange(points - 1)[::-1]
    changes = np.zeros((series, _AR_LAGS + points - 1))
    changes[:, _AR_LAGS:] = (values[:, 1:] - values[:, :-1]) * (ages < lengths - 1)
    # The first changes lack some lags. Only a short history cannot do without them.
    used = ages < np.minimum(lengths, points) - 1 - np.minimum(lengths // 5, _AR_LAGS)
    targets = changes[:, _AR_LAGS:]
    size = np.sqrt(ratio((targets**2 * used).sum(1), used.sum(1)))[:, None]
    weights = used / (1 + ages / 100) / np.maximum(ratio(np.abs(targets), 3 * size), 1)

    terms = np.empty((series, _AR_LAGS + 3, points - 1))
    terms[:, :_AR_LAGS] = sliding_window_view(changes, points - 1, 1)[:, :-1]
    terms[:, -3], terms[:, -2], terms[:, -1] = values[:, :-1], size, targets
    terms *= ratio(np.sqrt(weights), size)[:, None]
    products, count, noise = terms @ terms.swapaxes(1, 2), weights.sum(1)[:, None, None], np.ones((1, 1, 1))
    # Terms far larger than the changes would swallow the penalties in rounding.
    gram = products[:, :-1, :-1] * (1 + 1e-12 * np.eye(_AR_LAGS + 2))
    for _ in range(3):  # the closer the fit, the weaker the penalty
        fit = np.linalg.solve(gram + noise * _AR_PENALTIES, products[:, :-1, -1:])
        signed = np.concatenate([fit, -np.ones((series, 1, 1))], 1)
        noise = ratio(signed.swapaxes(1, 2) @ products @ signed * (count + 8), count * (count + 1))
        noise = noise.clip(1e-7, 1)

    fit, state = fit[..., 0], np.concatenate([changes[:, -_AR_LAGS:], values[:, -1:], size], 1)
    forecasts = _continued(fit, state, np.minimum(steps, _AR_STEPS - 1))
    features = [np.log(noise[:, 0, 0]) / 2, 2 * np.tanh(fit[:, :-2].sum(1))]
    return (forecasts + level).clip(-20, 20), np.column_stack([*features, np.arcsinh(fit[:, -2:] * [20, 3])])


def _continued(fit: np.ndarray, state: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The level at each step. Squaring the transition matrix doubles the steps that are known."""
    transition = np.zeros((len(fit), _AR_LAGS + 2, _AR_LAGS + 2))
    transition[:, : _AR_LAGS - 1, 1:_AR_LAGS] = np.eye(_AR_LAGS - 1)
    transition[:, -3:-1] = fit[:, None]
    transition[:, -2:, -2:] += np.eye(2)
    states = transition @ state[..., None]
    while states.shape[2] <= steps.max():
        states = np.concatenate([states, transition @ states], 2)
        transition = (transition @ transition).clip(-1e6, 1e6)
    return states[:, -2, steps]


def harmonic_regression(
    residuals: np.ndarray, cycle: float, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How a sine wave as long as `cycle` goes on from here. A part of one year can show where it is going."""
    if not 2 < cycle <= _LONGEST_WAVE:
        return np.zeros((len(residuals), len(steps))), np.zeros((len(residuals), 6))
    values = residuals[:, -int(_WAVE_CYCLES * cycle) :]
    known, turns = ~np.isnan(values), np.arange(1 - values.shape[1], 1) / cycle
    values, count = zeroed(values - mean(values)), known.sum(1, keepdims=True)
    terms = np.stack([np.ones_like(turns), turns, np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
    products = (known @ (terms[:, None] * terms).reshape(16, -1).T / count).reshape(
        -1, 4, 4
    ) + _WAVE_PENALTIES
    moments, variance = (values @ terms.T / count)[..., None], (values**2).sum(1, keepdims=True) / count
    fit, line = np.linalg.solve(products, moments), np.linalg.solve(products[:, :2, :2], moments[:, :2])
    left = ratio(np.maximum(variance - (fit * moments).sum(1), 0), variance) + 0.01
    left_by_line = ratio(np.maximum(variance - (line * moments[:, :2]).sum(1), 0), variance) + 0.01
    angles, wave = 2 * np.pi * (steps + 1) / cycle, fit[:, 2:, 0]
    features = [
        *(np.log(left), 2 * np.log(left_by_line / left), np.arcsinh(count * np.log(left_by_line / left) / 8)),
        *(ratio(wave, np.sqrt(variance)), np.log(count / cycle)),
    ]
    return wave @ np.stack([np.cos(angles) - 1, np.sin(angles)]), np.concatenate(features, 1)


def cycle_regression(residuals: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """The next two periods, by a ridge regression of what followed each past cycle on that cycle.

    Cycles end at the phase of the origin, so it learns what, say, an evening tells about the next day.
    """
    cycles = residuals[:, -_REGRESSION_CYCLES * period :].reshape(len(residuals), -1, period)
    series, count, _ = cycles.shape
    if count < 6:
        return np.zeros((series, 2 * period)), np.zeros((series, 2))
    levels = total(cycles) / period
    whole, ages = ~np.isnan(levels), np.arange(count, dtype=np.float32)[::-1]
    cycles, levels = zeroed(cycles), zeroed(levels)[..., None]
    starts = np.maximum(np.arange(count)[:, None] - [1, 7, 28], 0)
    sums, counts = running_totals(levels[..., 0]), running_totals(whole)
    before = ratio(sums[:, :-1, None] - sums[:, starts], counts[:, :-1, None] - counts[:, starts])
    inputs = np.concatenate([(cycles - levels) @ _summaries(period), before - levels], 2, dtype=np.float32)
    # The last cycle but one has only one successor, which stands in for both.
    following = np.concatenate([cycles[:, 1:], cycles[:, -1:], cycles[:, -1:]], 1)
    first, second = following[:, :-1] - levels, following[:, 1:] - levels

    weights = (whole & (counts[:, :-1] > 0) & (ages > 0)) / (1 + ages / 40)
    power = np.vecdot(inputs, inputs) / inputs.shape[2]
    variance = ratio(np.vecdot(weights, power), total(weights))[:, None]
    power += (np.vecdot(first, first) + np.vecdot(second, second)) / (4 * period)
    weights /= np.maximum(ratio(power, 3 * variance), 1)
    calendar = np.broadcast_to(np.stack([1.5 * (ages % 7 == 0), np.full(count, 6)], 1), (series, count, 2))
    inputs = np.concatenate([ratio(inputs, np.sqrt(variance)[..., None]), calendar], 2, dtype=np.float32)

    weighted = inputs * weights[..., None]
    solved = inputs @ np.linalg.inv(weighted.mT @ inputs + 5 * np.eye(inputs.shape[2], dtype=np.float32))
    fitted = solved @ (weighted.mT @ first)
    held_out = total(np.abs(first - fitted)) / (1 - np.vecdot(solved, weighted))
    skill = ratio(np.vecdot(weights, held_out), np.vecdot(weights, total(np.abs(first))))
    forecast = np.concatenate([fitted[:, -1], (solved[:, -1:] @ weighted.mT @ second)[:, 0]], 1)
    enough = whole.sum(1, keepdims=True) >= 6
    features = np.column_stack([4 * np.log(skill + 0.01), np.ones(series)])
    return (forecast + levels[:, -1]) * enough, features * enough


@lru_cache(maxsize=64)
def _summaries(period: int) -> np.ndarray:
    """The matrix that takes a cycle to its eighths, its last point, its last change and its late mean."""
    late = np.arange(period) >= period - max(period // 8, 2)
    last, previous = np.eye(2, period, dtype=np.float32)[:, ::-1]
    eighths = overlaps(period).reshape(period, -1, 2).mean(2)
    return np.column_stack([0.6 * eighths, 1.5 * last, last - previous, late / late.sum()]).astype(np.float32)
