"""Bring windows to the brightness of an image, in float64."""

from typing import NamedTuple

import numpy as np

from ..base.profiles import seasonal_profile
from ..base.windows import autocorrelation, ratio
from .geometry import Geometry

# The MAE cannot connect the foot of a column of more points than this to the head of the next.
_TALL_COLUMN = 16
_RECENT_PERIODS = 16


class Normalised(NamedTuple):
    """`pixels` is (series, channels, points). A painted pixel p means the value `baseline + scale * p`."""

    pixels: np.ndarray
    baseline: np.ndarray
    scale: np.ndarray


def by_moments(windows: np.ndarray, known: np.ndarray, geometry: Geometry, contrast: float) -> Normalised:
    """The paper's rule: centre on the mean, and scale the standard deviation to `contrast`."""
    mean = np.nanmean(windows, 1, keepdims=True)
    return _by_root_mean_square(windows - mean, mean, contrast)


def by_recent_level(
    windows: np.ndarray, known: np.ndarray, geometry: Geometry, contrast: float
) -> Normalised:
    """Centre on the latest level, since the MAE paints towards mid-grey, and fade a dominant season.

    In a tall image the baseline also continues from the last point.
    """
    rest, baseline = _about_recent_level(windows, geometry)
    if geometry.period > _TALL_COLUMN and geometry.columns > 1:
        baseline += _decaying_residual(windows, geometry.period, geometry.steps)
    return _by_root_mean_square(rest, baseline, contrast)


def by_asinh(windows: np.ndarray, known: np.ndarray, geometry: Geometry, contrast: float) -> Normalised:
    """Like `by_recent_level`, with outliers compressed. A second channel marks padding and filled gaps."""
    rest, baseline = _about_recent_level(windows, geometry)
    recency = ~np.isnan(rest) / (3 * geometry.fold + np.arange(rest.shape[1])[::-1])
    rest = np.where(recency > 0, rest, 0)
    # A mean of roots, so that one old spike does not wash out the rest.
    scale = np.average(np.sqrt(np.abs(rest)), 1, recency, keepdims=True) ** 2 / contrast
    return Normalised(np.stack([np.arcsinh(ratio(rest, scale)), ~known], 1), baseline, scale)


def _by_root_mean_square(rest: np.ndarray, baseline: np.ndarray, contrast: float) -> Normalised:
    """Scale, and repeat the first value on the left."""
    padding = np.isnan(rest)
    scale = np.sqrt(np.nanmean(rest**2, 1, keepdims=True)) / contrast
    first = np.take_along_axis(rest, padding.argmin(1)[:, None], 1)
    return Normalised(ratio(np.where(padding, first, rest), scale)[:, None], baseline, scale)


def _about_recent_level(windows: np.ndarray, geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """The windows less a baseline, and that baseline over the forecast's steps."""
    period = geometry.period
    season = _excess_season(windows, period)
    rest = windows - np.tile(season, windows.shape[1] // period)
    level = np.nanmean(rest[:, -max(period, 2) :], 1, keepdims=True)
    return rest - level, level + season[:, np.array(geometry.steps) % period]


def _excess_season(windows: np.ndarray, period: int) -> np.ndarray:
    """The part of each seasonal profile that stands above the noise, as (series, period).

    Left in, it would take up the image's contrast and hide the changes that decide the forecast.
    """
    if period == 1:
        return np.zeros((len(windows), 1))
    profile, noise = seasonal_profile(windows, period)
    return profile * np.maximum(1 - ratio(noise, profile.std(1)), 0)[:, None]


def _decaying_residual(windows: np.ndarray, period: int, steps: range) -> np.ndarray:
    """What lasts to each step of the last point's departure from its level and season."""
    recent = windows[:, -_RECENT_PERIODS * period :]
    profile, _ = seasonal_profile(recent, period)
    rest = recent - np.tile(profile, recent.shape[1] // period)
    totals, known = np.nancumsum(rest, 1), ~np.isnan(rest[:, :-period])
    residuals = np.where(known, rest[:, period:] - (totals[:, period:] - totals[:, :-period]) / period, 0)
    residuals -= known * ratio(residuals.sum(1), known.sum(1))[:, None]
    shares = np.minimum.accumulate(autocorrelation(residuals, period), 1).clip(0)
    shares[:, period] = 0
    return residuals[:, -1:] * shares[:, np.minimum(np.array(steps) + 1, period)]
