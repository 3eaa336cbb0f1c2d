"""Demand that is mostly zero. Its mean lies in the far tail, so it is taken from the history's own rate."""

import numpy as np
import torch

from ..base.windows import autocorrelation, ratio
from .marginals import Distribution

INTERMITTENT_POINTS = 512
_HALF_LIVES = (4, 8, 16, 32, 64, 128, 1024)


def recency_weights(demand: np.ndarray) -> np.ndarray:
    """Weights that sum to 1 in each row: exponential smoothings, averaged by their Poisson likelihood."""
    known, demand = ~np.isnan(demand), np.nan_to_num(demand)
    size = ratio((demand**2).sum(1), demand.sum(1))[:, None]
    dispersion = np.maximum(size - demand.sum(1, keepdims=True) / known.sum(1, keepdims=True), 0.3 * size)
    discounts = 0.5 ** (np.arange(demand.shape[1])[::-1] / np.array(_HALF_LIVES)[:, None])
    evidence = np.empty((len(demand), len(discounts)))
    for column, discount in enumerate(discounts):
        # A little made-up demand keeps a sale after a long lull from being impossible.
        totals, counts = (discount * demand).cumsum(1), (discount * known).cumsum(1)
        rates = ((totals + 0.3 * size * discount) / (counts + 0.3 * discount))[:, :-1]
        evidence[:, column] = (known[:, 1:] * (demand[:, 1:] * np.log(rates) - rates) / dispersion).sum(1)
    posterior = np.exp(evidence - evidence.max(1, keepdims=True))
    weights = known * ((posterior / (known @ discounts.T)) @ discounts)
    return weights / weights.sum(1, keepdims=True)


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
    return (unexplained > np.nanvar(demand, 1) / 2) & (autocorrelation(centred, 1)[:, 1] < 0.4)


def demand_distribution(means: np.ndarray, demand: np.ndarray) -> tuple[Distribution, np.ndarray]:
    """Distributions with these means and the sizes of past demand, and where they have a median of zero."""
    sizes = np.where(demand > 0, demand, np.nan)
    size = np.nanmean(sizes, 1, keepdims=True)
    chance = means / size
    # The tail at which the sizes vary about as much as they have.
    tail = np.clip(1.5 * np.nanstd(sizes, 1, keepdims=True) / size - 1.2, -0.6, 0.7)
    tail = np.where(np.abs(tail) < 1e-4, 1e-4, tail) + 0 * means
    score = -torch.special.ndtri(torch.from_numpy(chance.clip(1e-6, 0.5))).numpy()
    one = np.ones_like(means)
    unit = Distribution(-np.expm1(tail * score) / tail, one, one, tail, tail, 0 * one)
    width = np.maximum(means, 1e-6 * size) / unit.mean()
    return unit._replace(centre=width * unit.centre, lower_width=width, upper_width=width), chance < 0.5
