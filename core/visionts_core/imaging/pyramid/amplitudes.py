"""Guides for seasons that swell and shrink: a busy morning foretells a busy evening, and not a busy night."""

import numpy as np

from ...base.windows import ratio
from .rows import zeroed
from .views import to_grey


def amplitudes(
    residuals: np.ndarray, seasons: np.ndarray, period: int, steps: np.ndarray, unit: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How much stronger than usual the `seasons` have lately been, which run on past the residuals.

    Returns their future shape without a unit, its rescaling by each of three spans, and features.
    """
    points, day = residuals.shape[1], period if period > 1 else 12
    spans = np.minimum([day, 3 * day, 7 * day], points)
    recent, past = residuals[:, -spans[-1] :], seasons[:, points - spans[-1] : points]
    future = seasons[:, points + steps]
    inside = ((np.arange(spans[-1])[::-1] < spans[:, None]) & ~np.isnan(recent)[:, None]).astype(np.float32)
    inside /= inside.sum(2, keepdims=True)
    levels = inside @ past[..., None]
    centred = past[:, None] - levels
    variances, covariances = (
        (inside * centred**2).sum(2),
        ((inside * centred) @ zeroed(recent)[..., None])[..., 0],
    )
    variance = variances[:, -1:]
    slopes = ratio(covariances, variances + 0.2 * variance + 0.1 * unit**2)
    departures = future[:, None] - levels
    shape = np.arcsinh(ratio(departures[:, -1], np.sqrt(variance) + unit))
    features = [np.arcsinh(4 * slopes), to_grey(np.sqrt(variance), unit) - 1]
    return shape, slopes[..., None] * departures, np.concatenate(features, 1)


def proportions(
    residuals: np.ndarray, seasons: np.ndarray, period: int, steps: np.ndarray, level: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The season's height above the week's low, rescaled by the excess over `level` in each of four spans.

    Returns what that adds to a plain change of level, and features.
    """
    points, day = residuals.shape[1], period if period > 1 else 12
    spans, week = np.minimum([1, max(day // 6, 2), day, 3 * day], points), min(7 * day, points)
    low = np.fmin.reduce(residuals[:, -week:] + seasons[:, points - week : points], 1, keepdims=True)
    past, future = np.split(np.maximum(seasons[:, points - spans[-1] :] + level - low, 0), spans[-1:], 1)
    inside = ((np.arange(spans[-1])[::-1, None] < spans) / spans).astype(np.float32)
    typical = past.mean(1, keepdims=True)
    excess = ratio(zeroed(residuals[:, -spans[-1] :] - level) @ inside, past @ inside + 0.15 * typical)
    excess = excess.clip(-2, 2)
    return excess[..., None] * (future[:, steps] - typical)[:, None], np.arcsinh(3 * excess)


def scaled_levels(residuals: np.ndarray, dispersion: np.ndarray, level: np.ndarray) -> np.ndarray:
    """The latest departures from `level` over three spans, as multiples of the noise of their phases."""
    period = dispersion.shape[1]
    noise, departures = np.exp(dispersion), zeroed(residuals[:, -period:] - level)
    spans = np.array([1, max(period // 6, 2), period])
    inside = (np.arange(period)[::-1, None] < spans) / spans
    return (noise * departures) @ inside / (noise**2 @ inside + 0.1)
