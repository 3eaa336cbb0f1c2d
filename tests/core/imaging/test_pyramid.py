import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from visionts_core.backbone.grid import Canvas
from visionts_core.base.windows import stack_ends, to_unit_range
from visionts_core.imaging.geometry import Problem, plan_pyramid
from visionts_core.imaging.pyramid.blend import GUIDES, PAINTED_PIXELS, blend
from visionts_core.imaging.pyramid.draw import CAPTION_FEATURES, draw_pyramid
from visionts_core.imaging.pyramid.echo import echo
from visionts_core.imaging.pyramid.levels import Levels
from visionts_core.imaging.pyramid.regressions import (
    autoregression,
    cycle_regression,
    harmonic_regression,
    kriging,
)
from visionts_core.imaging.pyramid.scales import Variogram
from visionts_core.imaging.pyramid.season import Season, weekly_pattern
from visionts_core.imaging.pyramid.views import draw_views

from ...interfaces import assert_close, rng

lengths, periods = st.integers(1, 1500), st.sampled_from([1, 2, 4, 7, 12, 24, 52, 365])


def row(values):
    return np.asarray(values, np.float32)[None], np.array([[len(values)]])


def series(length, period, seed=0):
    noise = rng(seed).normal(size=(2, length))
    return 3 * np.sin(2 * np.pi * np.arange(length) / period) + noise[0].cumsum() / 3 + noise[1]


def pyramid(history, period, horizon=20, padding=0):
    geometry = plan_pyramid(
        Problem(len(history), period, range(horizon), (7, 365.25)), Canvas(6, 16), None, 0.4
    )
    windows = to_unit_range(stack_ends([history], (geometry.columns + padding) * period))[0]
    patterns = np.zeros((1, windows.shape[1] + horizon), np.float32)
    images, baseline, scale, (captions, guides, *_) = draw_pyramid(
        windows, ~np.isnan(windows), patterns, geometry
    )
    return images.numpy(), captions.numpy(), guides.numpy(), baseline, scale


@given(lengths, periods, st.sampled_from(["ordinary", "flat", "rare", "exploding", "periodic"]))
def test_any_history_gives_a_finite_picture_of_the_right_size(length, period, kind):
    time = np.arange(length)
    history = {
        "ordinary": series(length, period),
        "flat": np.ones(length),
        "rare": (time == length // 3) * 1e12,
        "exploding": 1.3**time,
        "periodic": time % period * 1.0,
    }[kind]
    parts = pyramid(history, period, 300)
    assert all(np.isfinite(part).all() for part in parts)
    assert (parts[1].shape, parts[2].shape) == ((1, CAPTION_FEATURES), (1, GUIDES, 300))


@given(lengths, periods)
def test_neither_padding_nor_the_horizon_changes_the_picture(length, period):
    history = series(length, period)
    plain, padded = pyramid(history, period), pyramid(history, period, horizon=700, padding=9)
    for index, (expected, part) in enumerate(zip(plain, padded, strict=True)):
        assert_close(part if index < 2 else part[..., :20], expected, 2e-3)


@pytest.mark.parametrize(("length", "views"), [(5, 2), (64, 2), (65, 3), (256, 3), (1024, 4), (9000, 5)])
def test_a_history_gets_only_the_views_that_it_needs(length, views):
    assert pyramid(series(length, 1), 1)[0].shape == (1, 2, 16, 16 * views)


def test_a_pixel_is_the_mean_of_the_points_that_it_covers():
    values = rng().normal(size=500).astype(np.float32)
    image = draw_views(values[None], np.ones((1, 500), bool), [24, 64], np.array([[2.0, 1.0]]))[0]
    for column in range(16):
        halves = values[500 - 24 * (16 - column) :][:24].repeat(2)
        assert_close(image[0, :, column], np.arcsinh(halves.reshape(16, 3).mean(1) / 2), 1e-5)
    assert image[1, :, 16:].T.ravel().tolist() == [1] * 131 + [0] * 125


def test_the_scale_is_flat_for_noise_and_grows_as_a_root_for_a_walk():
    noise, lags = rng().normal(size=(200, 2000)).astype(np.float32), [1, 4, 16]
    for values, growth in [(noise, [1, 1, 1]), (noise.cumsum(1), [1, 2, 4])]:
        scales = Variogram(values, np.full((200, 1), 2000), np.zeros((200, 1))).at(lags).mean(0)
        np.testing.assert_allclose(scales / scales[0], growth, rtol=0.25)


def test_levels_add_up_to_plain_means_and_trends_start_at_plain_slopes():
    values, length = row(series(300, 1))
    course = Levels(values, length, 1, np.arange(1), Variogram(values, length, np.zeros((1, 1))))
    latest, means = values[0, ::-1], course.levels[0, 0] + np.cumsum(course.levels[0, 1:9]) / 1.5
    assert_close(means, [latest[:n].mean() for n in (2, 4, 8, 16, 64, 256, 300, 300)], 1e-5)
    slopes = [(latest[:n].mean() - latest[n : 2 * n].mean()) * 6 / (6 * n + 1) for n in (2, 4, 8, 16, 32)]
    assert_close(course.trends[0, :5, 0], slopes, 1e-5)


def test_the_profile_finds_a_season_under_a_trend_and_ignores_one_spike():
    pattern = np.array([3.0, -1, 0, 2, -4, 0])
    history = np.tile(pattern, 30) + 0.5 * np.arange(180) + rng().normal(0, 0.1, 180)
    values, length = row(history)
    assert_close(Season(values, 6, length).profile[0], pattern, 0.1)
    values[0, 100] += 50
    assert_close(Season(values, 6, length).profile[0], pattern, 0.35)


def test_a_season_seen_once_is_a_guide_and_stays_out_of_the_baseline():
    pattern = np.array([3.0, -1, 0, 2, -4, 0])
    season = Season(row([np.nan] * 4 + [*pattern[4:], *pattern])[0], 6, np.array([[8]]))
    assert not season.profile.any()
    assert_close(season.corrections[0, 0], pattern, 1e-5)


def test_the_weekly_pattern_of_identical_weeks_is_that_week():
    week = rng().normal(size=(7, 3))
    pattern, agreement = weekly_pattern(row(np.tile(week.ravel(), 4))[0], 3)
    assert_close(pattern[0], (week - week.mean(0)).ravel(), 1e-5)
    assert_close(agreement[0], [3, 3], 1e-4)


def test_kriging_solves_the_equations_of_the_sample_autocovariance():
    values, time = lfilter([1], [1, -0.8], rng().normal(size=200)), np.arange(200)
    line = np.polyval(np.polyfit(time, values, 1), time)
    rest, lags = values - line, np.arange(24)
    covariance = np.array([rest[lag:] @ rest[: 200 - lag] for lag in range(40)])
    covariance[0] *= 1.002
    weights = np.linalg.solve(covariance[np.abs(lags[:, None] - lags)], rest[:-25:-1])
    expected = [line[-1] + covariance[step + 1 + lags] @ weights for step in range(10)]
    assert_close(kriging(row(values)[0], np.arange(10), block=8)[0][0, 0], expected, 1e-3)


@pytest.mark.parametrize("wavelength", [7.3, 19.7, 61.0])
def test_the_autoregression_continues_a_clean_wave(wavelength):
    wave = np.sin(2 * np.pi * np.arange(340) / wavelength)
    assert_close(autoregression(*row(wave[:300]), np.arange(40))[0][0], wave[300:], 0.02)


def test_the_cycle_regression_learns_which_phases_follow_the_last_point():
    cycles = rng().normal(0, 0.1, (160, 8))
    cycles[:, -1] = rng(1).normal(size=160)
    cycles[-1, -1] = 2
    cycles[1:, 2] += cycles[:-1, -1]
    forecast, (skill,) = cycle_regression(row(cycles.ravel())[0], 8)
    assert_close(forecast[0, :7], [0, 0, 2, 0, 0, 0, 0], 0.3)
    assert skill[0] < -1


def test_a_part_of_a_year_shows_how_its_wave_goes_on():
    wave = np.sin(2 * np.pi * np.arange(60) / 52 + 1)
    change = harmonic_regression(row(wave[:47])[0], 52, np.arange(13))[0][0]
    assert_close(change, wave[47:] - wave[46], 0.15)


@pytest.mark.parametrize(("cycle", "period", "lag"), [(52.18, 1, 52), (365.25, 7, 364), (365.25, 1, 365)])
def test_the_echo_repeats_a_feast_that_was_seen_once(cycle, period, lag):
    history = 0.01 * rng().normal(size=lag + 20)
    history[25] += 3
    (detail, course), expected = echo(row(history)[0], cycle, period, np.arange(10))[0][0], np.zeros(10)
    expected[5] = 3
    assert_close(detail, expected, 0.05)
    assert_close(course, np.zeros(10), 0.05)
    assert not echo(row(history[20:])[0], cycle, period, np.arange(10))[0].any()


def test_a_constant_weight_adds_its_guide_to_the_median_at_every_step():
    painting, guides = torch.zeros(1, PAINTED_PIXELS // 16, 16), torch.randn(1, GUIDES, 3000)
    painting[0, 17, 0] = 10
    maps = blend(painting, guides, torch.arange(3000))
    assert_close(maps[0, :, 0].sinh().numpy(), guides[0, 17].numpy(), 1e-5)
    assert (maps[0, :, 1:3] == 1).all()
