"""Smooth functions of one signal, as rows. They are fitted to its first `points`, which are the history."""

import numpy as np

from .filters import convolve, moving_averages


def standardised(values: np.ndarray, points: int) -> np.ndarray:
    """In float32, with the history's mean at 0 and its deviation at 1."""
    return ((values - values[:points].mean()) / (values[:points].std() + 1e-9)).astype(np.float32)


def soft_kinks(signal: np.ndarray, points: int, count: int) -> np.ndarray:
    """Bends without their linear part, between the history's quantiles and even steps."""
    history, levels = np.sort(signal[:points]), (np.arange(count) + 0.5) / count
    knots = 0.7 * np.interp(levels * (points - 1), np.arange(points), history)
    knots += 0.3 * (history[0] + levels * (history[-1] - history[0]))
    kinks = np.sqrt((signal - knots[:, None].astype(np.float32)) ** 2 + 0.1)
    line = standardised(signal, points)
    return kinks - (kinks[:, :points] @ line[:points] / points)[:, None] * line


def recent_means(signal: np.ndarray, points: int, period: int) -> np.ndarray:
    """Moving averages with half-lives from one step to about two periods."""
    longest = max(min(2 * max(period, 8), points / 16), 2)
    return convolve(signal[None], moving_averages(longest ** (np.arange(4) / 3), int(6 * longest)))
