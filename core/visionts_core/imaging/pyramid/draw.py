"""Put the pyramid's picture together."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.windows import lengths_of, ratio
from ..geometry import PYRAMID_CYCLES, PYRAMID_FOLDS, Geometry
from .amplitudes import amplitudes, proportions, scaled_levels
from .analogues import find_analogues
from .blend import Guides
from .echo import echo
from .levels import Levels, extremes
from .regressions import autoregression, cycle_regression, harmonic_regression, kriging
from .rows import median, zeroed
from .scales import Variogram
from .season import Season, weekly_pattern
from .views import draw_views, resize, to_grey

CAPTION_FEATURES = 237
_SEASONAL_SHAPES, _SEASONAL_GUIDES, _SEASONAL_FEATURES = 5, 13, 53
_LEAST_REACH = 24


class Guidance(NamedTuple):
    """What a pyramid has beside its images. `captions` is (series, features).

    `contrast` brings a painted value at each step to the unit of the period's view.
    """

    captions: Tensor
    guides: Guides
    contrast: np.ndarray


class Pyramid(NamedTuple):
    """A painted value v means `baseline + scale * v`. Both are (series, steps)."""

    images: Tensor
    baseline: np.ndarray
    scale: np.ndarray
    guidance: Guidance


def draw_pyramid(windows: np.ndarray, known: np.ndarray, patterns: np.ndarray, geometry: Geometry) -> Pyramid:
    """Draw windows of unit range, which hold whole periods and have NaN only on the left.

    `patterns` were taken out of the windows, and run on to the last step.
    """
    windows, period, steps = windows.astype(np.float32), geometry.period, np.array(geometry.steps)
    # Of intraday data, only the regression of each cycle on the one before gains from looking further back.
    whole, cut = windows, max(windows.shape[1] - PYRAMID_CYCLES * period, 0) * (period >= 24)
    windows, known, patterns = windows[:, cut:], known[:, cut:], patterns[:, cut:]
    series, points = windows.shape
    lengths = lengths_of(windows)[:, None]

    season = Season(windows, period, lengths) if period > 1 else None
    profile = season.profile if season else np.zeros((series, 1), np.float32)
    residuals = (windows.reshape(series, -1, period) - profile[:, None]).reshape(series, points)
    level = median(residuals[:, -3:])
    residuals -= level
    baseline = level + profile[:, steps % period]
    # What an exact season leaves is rounding error, which must not be magnified.
    scales = Variogram(residuals, lengths, 1e-4 * np.abs(profile).max(1, keepdims=True))
    scale = scales.at(steps + 1)

    course = Levels(residuals, lengths, period, steps, scales)
    lowest, highest, resting = extremes(windows, scales)
    kriged, correlations = kriging(residuals, steps, block=max(8, period // 4))
    seasons = patterns + profile[:, np.arange(patterns.shape[1]) % period]
    shape, rescaled, swelling = amplitudes(residuals, seasons, period, steps, scales.at([1]))
    pattern = patterns[:, points + steps] - patterns[:, points - period : points].mean(1, keepdims=True)
    continued, fit = autoregression(residuals, lengths, steps)
    longest = max(geometry.cycles or [0])
    wave, waviness = harmonic_regression(residuals, longest, steps)
    echoed, likeness = echo(residuals, longest, period, steps)
    if season:
        shapes, seasonal, described = _seasonal(season, residuals, whole - level, steps, scales, course.usual)
    else:
        shapes = np.zeros((series, _SEASONAL_SHAPES, len(steps)))
        seasonal = np.zeros((series, _SEASONAL_GUIDES, len(steps)))
        described = np.zeros((series, _SEASONAL_FEATURES))

    multiplied, excess = proportions(residuals, seasons, period, steps, course.usual)
    # Analogues are compared with their seasons in them, and so with those seasons' rounding error.
    unit = np.maximum(scales.at([period]), 1e-3 * np.abs(seasons[:, :points]).max(1, keepdims=True))
    per_unit = np.minimum(ratio(1, unit), 1e9)  # so that no sum overflows
    analogues = find_analogues(residuals * per_unit, patterns * per_unit, seasons * per_unit, period, steps)

    # Those that `blend` also applies to the widths come first.
    forecasts = [
        np.stack([lowest - baseline, baseline - highest], 1),
        course.levels[:, :1, None].repeat(len(steps), 2),
        seasonal,
        course.levels[:, 1:, None].repeat(len(steps), 2),
        course.trends,
        kriged,
        rescaled,
        echoed,
        np.stack([continued, wave, _capped(pattern, np.abs(pattern), scale)], 1),
        multiplied,
    ]
    guides = np.concatenate(
        [np.stack([np.ones_like(scale), shape], 1), shapes, *forecasts], 1, dtype=np.float32
    )
    _standardise(guides[:, 2 + _SEASONAL_SHAPES :], scale)

    shortest = 0 if geometry.cycles is None else round(min(geometry.cycles, default=1))
    features = [
        np.column_stack([np.log(lengths) / 2 - 2, np.minimum(8 / lengths, 2), 1 - known[:, -8:].mean(1)]),
        np.tile(
            [np.log(period) / 2, *_kinds(period), geometry.cycles is None, *_kinds(shortest)], (series, 1)
        ),
        to_grey(np.concatenate([lowest, highest], 1) - level, scales.at([16])),
        *(
            scales.features,
            course.features,
            resting,
            correlations,
            fit,
            waviness,
            likeness,
            swelling,
            described,
            analogues.features,
            excess,
        ),
    ]
    captions = np.concatenate(features, 1, dtype=np.float32).clip(-6, 6)

    folds = [*PYRAMID_FOLDS[: geometry.grid.visible - 1][::-1], period]
    units = 2 * scales.at(2 * np.array(folds))
    images = torch.from_numpy(draw_views(residuals, known, folds, units))
    # Few training horizons are long beside their history, so the weights that are painted there run wild.
    held, gap_units = np.minimum(steps, np.maximum(lengths // 2, _LEAST_REACH)), ratio(unit, scale)
    sequels, gaps = _softened(analogues.sequels * gap_units[..., None]), _softened(analogues.gaps)
    fields = (guides, held, analogues.likeness, sequels, gaps, np.minimum(gap_units, 100))
    guidance = Guidance(
        torch.from_numpy(captions), Guides._make(map(torch.from_numpy, fields)), ratio(scale, units[:, -1:])
    )
    return Pyramid(images, baseline, scale, guidance)


def _seasonal(
    season: Season,
    residuals: np.ndarray,
    whole: np.ndarray,
    steps: np.ndarray,
    scales: Variogram,
    usual: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What a season adds: shapes without a unit, guides, and features."""
    series, period = season.profile.shape
    phases, cycles, scale = steps % period, 1 + steps // period, scales.at(steps + 1)
    amplitude, dispersion = season.profile.std(1, keepdims=True), season.dispersion[:, phases]
    shape, latest = ratio(season.profile, amplitude), residuals[:, -period:]
    angles = np.outer([1, 2], 2 * np.pi * (phases + 0.5) / period)
    waves = np.concatenate([np.cos(angles), np.sin(angles)])[None].repeat(series, 0) / 2

    week, weekly = weekly_pattern(residuals, period)
    regressed, skill = cycle_regression(whole - np.tile(season.profile, whole.shape[1] // period), period)
    excess = scaled_levels(residuals, season.dispersion, usual)
    guides = [
        _capped(season.profile[:, phases], amplitude, scale),
        *(excess.T[..., None] * (np.exp(dispersion) - 1) / 2),
        season.drift[:, phases] * (6 * cycles / (5 + cycles)),
        zeroed(latest)[:, phases],
        week[:, steps % (7 * period)],
        regressed[:, steps % (2 * period)] * (cycles <= 2),
    ]
    features = [
        to_grey(excess, scales.at([period])),
        *(season.features, weekly, skill, to_grey(amplitude, scales.at([period])) - 1),
        *(0.7 * resize(shape), resize(season.dispersion), shape[:, [0, -1]], season.dispersion[:, [0, -1]]),
    ]
    return (
        np.concatenate([dispersion[:, None], waves], 1),
        np.concatenate([np.stack(guides, 1), season.corrections[..., phases]], 1),
        np.concatenate(features, 1),
    )


def _capped(season: np.ndarray, amplitude: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A season far above the noise is scaled down, since a small error in its weight would be a large one."""
    return season * ratio(scale, amplitude / 2 + scale)


def _standardise(guides: np.ndarray, scale: np.ndarray) -> None:
    """Bring forecasts to the scale of their step, in place. The first two are extremes: far ones fade."""
    guides[:] = _softened(guides * ratio(1, scale)[:, None])
    extreme = np.minimum(guides[:, :2], 3)
    guides[:, :2] = extreme * np.exp(np.minimum(extreme, 0) / 2)


def _softened(values: np.ndarray) -> np.ndarray:
    """Small values as they are, and none beyond 12."""
    return 12 * np.tanh(values / 12)


def _kinds(period: int) -> list[bool]:
    """Whether a cycle is that of yearly, quarterly, monthly, weekly, daily or finer data."""
    return [period == 1, period == 4, period == 12, period == 52, period in (5, 7), 24 <= period != 52]
