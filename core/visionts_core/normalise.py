"""Bring windows to the brightness of an image, in float64."""

from typing import NamedTuple

import numpy as np

from .geometry import Geometry
from .windows import ratio, seasonal_profile


class Normalised(NamedTuple):
    """`pixels` is (series, channels, points). A painted pixel p means the value `baseline + scale * p`."""

    pixels: np.ndarray
    baseline: np.ndarray
    scale: np.ndarray


def by_moments(windows: np.ndarray, known: np.ndarray, geometry: Geometry, contrast: float) -> Normalised:
    """The paper's rule: mean zero, deviation `contrast`, and the first value repeated on the left."""
    inside = ~np.isnan(windows)
    mean = windows.mean(1, where=inside, keepdims=True)
    scale = windows.std(1, where=inside, keepdims=True) / contrast
    first = np.take_along_axis(windows, inside.argmax(1)[:, None], 1)
    pixels = ratio(np.where(inside, windows, first) - mean, scale)
    return Normalised(pixels[:, None], mean, scale)


def by_recent_level(windows: np.ndarray, known: np.ndarray, geometry: Geometry, contrast: float) -> Normalised:
    """Centre on the latest level, fade a dominant season, and soften outliers.

    A second channel marks the padding and the filled gaps.
    """
    period, points = geometry.period, windows.shape[1]
    season = _excess_season(windows, period)
    inside = ~np.isnan(windows)
    rest = windows - np.tile(season, points // period)
    latest = slice(-max(period, 2), None)
    level = rest[:, latest].mean(1, where=inside[:, latest], keepdims=True)
    rest = np.where(inside, rest - level, 0)
    recency = inside / (3 * geometry.fold + np.arange(points)[::-1])
    # A mean of roots, so that one old spike does not wash out the rest.
    scale = np.average(np.sqrt(np.abs(rest)), 1, recency, keepdims=True) ** 2 / contrast
    pixels = np.stack([np.arcsinh(ratio(rest, scale)), ~known], 1)
    return Normalised(pixels, level + season[:, np.array(geometry.steps) % period], scale)


def _excess_season(windows: np.ndarray, period: int) -> np.ndarray:
    """The part of each seasonal profile that stands above the noise, as (series, period).

    Left in, it would take up the image's contrast and hide the changes that decide the forecast.
    """
    if period == 1:
        return np.zeros((len(windows), 1))
    profile, noise = seasonal_profile(windows, period)
    return profile * np.maximum(1 - ratio(noise, profile.std(1)), 0)[:, None]
