"""Demand that is mostly zero. Its mean lies in the far tail, so it is taken from the history's own rate."""

import numpy as np
from scipy.special import ndtri, softmax

from ..base.windows import autocorrelation, ratio
from .marginals import Distribution

INTERMITTENT_POINTS = 512
_HALF_LIVES = (4, 8, 16, 32, 64, 128, 1024)
# Changes of the log rate over a history. Slow movers more often fade than grow.
_SLOPES = np.linspace(-4.5, 4.5, 13)
_SLOPE_PRIOR = np.exp(-((_SLOPES / 1.5) ** 2) / 2) * np.where(_SLOPES > 0, 0.35, 1)
_SLOPE_PRIOR /= _SLOPE_PRIOR[_SLOPES != 0].sum()
_EVEN_ODDS_POINTS = 40


def recency_weights(demand: np.ndarray) -> np.ndarray:
    """Weights that sum to 1 in each row: exponential smoothings, averaged by their Poisson likelihood."""
    size, dispersion = _size_and_dispersion(demand)
    known, demand = ~np.isnan(demand), np.nan_to_num(demand)
    discounts = 0.5 ** (np.arange(demand.shape[1])[::-1] / np.array(_HALF_LIVES)[:, None])
    evidence = np.empty((len(demand), len(discounts)))
    for column, discount in enumerate(discounts):
        # A little made-up demand keeps a sale after a long lull from being impossible.
        totals, counts = (discount * demand).cumsum(1), (discount * known).cumsum(1)
        rates = ((totals + 0.3 * size * discount) / (counts + 0.3 * discount))[:, :-1]
        evidence[:, column] = (known[:, 1:] * (demand[:, 1:] * np.log(rates) - rates) / dispersion).sum(1)
    # No smoothing is ruled out: an item that has stopped selling may only be out of stock.
    posterior = 0.7 * softmax(evidence, 1) + 0.3 / len(_HALF_LIVES)
    weights = known * ((posterior / (known @ discounts.T)) @ discounts)
    return weights / weights.sum(1, keepdims=True)


def trend_factors(demand: np.ndarray, weights: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The rate at `steps`, (series, steps) from 1, over the weighted one: a damped Poisson trend."""
    known, dispersion = ~np.isnan(demand), _size_and_dispersion(demand)[1]
    demand, span = np.nan_to_num(demand), demand.shape[1] - known.argmax(1)[:, None]
    time = known * np.arange(1 - demand.shape[1], 1) / span
    evidence, past = np.empty((2, len(demand), len(_SLOPES)))
    for column, slope in enumerate(_SLOPES):
        rates = known * np.exp(slope * time)
        evidence[:, column] = slope * (demand * time).sum(1) - demand.sum(1) * np.log(rates.sum(1))
        past[:, column] = (weights * rates).sum(1)
    # As in Schwarz's criterion, the odds against any trend grow with the root of the points.
    prior = np.where(_SLOPES == 0, np.sqrt(span / _EVEN_ODDS_POINTS), _SLOPE_PRIOR)
    # Real demand also wanders, so its points count for half.
    shares = softmax(evidence / (2 * dispersion) + np.log(prior), 1) / past
    ahead = -np.expm1(-2 * steps / span) / 2
    return np.sum(
        [share[:, None] * np.exp(slope * ahead) for share, slope in zip(shares.T, _SLOPES, strict=True)], 0
    )


def seasonal_means(windows: np.ndarray, period: int) -> np.ndarray:
    """The departure of each phase from its row's mean, shrunk by its noise. Phase 0 follows the window."""
    if period == 1:
        return np.zeros((len(windows), 1))
    centred = windows - np.nanmean(windows, 1, keepdims=True)
    padded = np.pad(centred, [(0, 0), (-windows.shape[1] % period, 0)], constant_values=np.nan)
    cycles = padded.reshape(len(windows), -1, period)
    counts = np.isfinite(cycles).sum(1)
    means = ratio(np.nansum(cycles, 1), counts)
    noise = ratio(np.nansum((cycles - means[:, None]) ** 2, (1, 2)), counts.sum(1) - period)
    return means * np.maximum(1 - ratio(noise * period, (counts * means**2).sum(1)), 0)[:, None]


def is_erratic(demand: np.ndarray, unexplained: np.ndarray) -> np.ndarray:
    """Whether each row is mostly noise, unlike sunshine or spells of rain, whose zeros can be foreseen."""
    centred = np.nan_to_num(demand - np.nanmean(demand, 1, keepdims=True))
    by_chance = 1 / np.sqrt((demand > 0).sum(1))
    return (unexplained > np.nanvar(demand, 1) / 2) & (autocorrelation(centred, 1)[:, 1] < 0.3 + by_chance)


def demand_distribution(means: np.ndarray, demand: np.ndarray) -> tuple[Distribution, np.ndarray]:
    """Distributions with these means and the sizes of past demand, and where they have a median of zero."""
    sizes = np.where(demand > 0, demand, np.nan)
    size = np.nanmean(sizes, 1, keepdims=True)
    chance = means / size
    # The tail at which the sizes vary about as much as they have.
    tail = np.clip(1.5 * np.nanstd(sizes, 1, keepdims=True) / size - 1.2, -0.6, 0.7)
    tail = np.where(np.abs(tail) < 1e-4, 1e-4, tail) + 0 * means
    score = -ndtri(chance.clip(1e-6, 0.5))
    one = np.ones_like(means)
    unit = Distribution(-np.expm1(tail * score) / tail, one, one, tail, tail, 0 * one)
    width = np.maximum(means, 1e-6 * size) / unit.mean()
    return unit._replace(centre=width * unit.centre, lower_width=width, upper_width=width), chance < 0.5


def _size_and_dispersion(demand: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The size of a typical sale, and the ratio of variance to mean, as (series, 1)."""
    size = ratio(np.nansum(demand**2, 1), np.nansum(demand, 1))[:, None]
    return size, np.maximum(size - np.nanmean(demand, 1, keepdims=True), 0.3 * size)
