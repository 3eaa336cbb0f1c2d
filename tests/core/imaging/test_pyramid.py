import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from visionts_core.backbone.grid import Canvas
from visionts_core.base.windows import stack_ends, to_unit_range
from visionts_core.imaging.geometry import Problem, plan_pyramid
from visionts_core.imaging.pyramid.amplitudes import proportions
from visionts_core.imaging.pyramid.analogues import find_analogues
from visionts_core.imaging.pyramid.blend import GUIDES, PAINTED_PIXELS, STEP_LAYER, blend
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
    return draw_pyramid(windows, ~np.isnan(windows), patterns, geometry)


def any_maps(guides):
    """What one random painting makes of the guides."""
    seeded = torch.Generator().manual_seed(0)
    painting = 0.3 * torch.randn(1, PAINTED_PIXELS, generator=seeded)
    return blend(painting, guides, 0.1 * torch.randn(STEP_LAYER, generator=seeded)).mT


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
    images, baseline, scale, (captions, guides, _) = pyramid(history, period, 300)
    parts = images, baseline, scale, captions, *guides, any_maps(guides)
    assert all(np.isfinite(np.asarray(part)).all() for part in parts)
    assert (captions.shape, guides.forecasts.shape) == ((1, CAPTION_FEATURES), (1, GUIDES, 300))


@given(lengths, periods)
def test_neither_padding_nor_the_horizon_changes_the_picture(length, period):
    def parts(**options):
        images, baseline, scale, (captions, guides, _) = pyramid(series(length, period), period, **options)
        by_step = baseline, scale, guides.forecasts, any_maps(guides)
        return images, captions, *(part[..., :20] for part in by_step)

    for expected, part in zip(parts(), parts(horizon=700, padding=9), strict=True):
        assert_close(np.asarray(part), np.asarray(expected), 2e-3)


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


def test_a_season_at_twice_its_height_is_continued_at_twice_its_height():
    seasons = np.tile(np.float32([0, 0, 1, 4, 2, 0]), 9)[None]
    residuals = seasons[:, :48] * (np.arange(48) >= 30)
    guides, _ = proportions(residuals, seasons, 6, np.arange(6), np.zeros((1, 1)))
    assert_close(guides[0, 3], (seasons[0, :6] - seasons.mean()) / 1.15, 1e-5)


@given(st.integers(2, 70), st.sampled_from([1, 3, 24]))
def test_a_sequel_is_what_followed_its_analogue_from_the_present_level(cycles, period):
    points, steps = cycles * period, np.arange(2 * period + 1)
    values, nothing = row(series(points, period))[0], np.zeros((1, points + len(steps)), np.float32)
    _, sequels, gaps, _ = find_analogues(values, nothing, nothing, period, steps)
    assert sequels.shape[2] == min(cycles - 1, 56)
    for index, (sequel, own) in enumerate(zip(sequels[0].T, gaps[0].T, strict=True)):
        before, after = np.split(values[0], [points - (index + 1) * period])
        gap = after[-period:].mean() - before[-period:].mean()
        assert_close(sequel, np.resize(after, len(steps)) + gap, 1e-4)
        assert_close(own[:2], [gap, after[-1] - before[-1] - gap], 1e-4)


@pytest.mark.parametrize("period", [1, 2, 7, 24])
@pytest.mark.parametrize("kind", ["line", "flat", "periodic"])
def test_rounding_error_makes_no_analogue_more_alike(period, kind):
    time, nothing = np.arange(30 * period), np.zeros((1, 31 * period))
    values = {"line": time / period, "flat": 0 * time, "periodic": time % period}[kind]
    exact, rounded = (
        find_analogues(row(values + rng().normal(0, error, len(time)))[0], nothing, nothing, period, time[:1])
        for error in (0, 1e-6)
    )
    assert_close(rounded.likeness, exact.likeness, 0.05)


def test_a_day_off_is_most_like_the_other_days_off():
    working, resting, ages = rng().normal(size=24), rng(1).normal(size=24), [0, 4, 11, 18]
    days = np.array([resting if age in ages else working for age in range(21)])[::-1]
    values, nothing = row(days.ravel() + rng(2).normal(0, 0.1, days.size))[0], np.zeros((1, 22 * 24))
    likeness = find_analogues(values, nothing, nothing, 24, np.arange(24)).likeness
    assert sorted(1 + likeness[0, 0].argsort()[:3]) == ages[1:]


def test_a_constant_weight_adds_its_guide_to_the_median_at_every_step():
    guides, painting = pyramid(series(300, 7), 7, 3000).guidance.guides, torch.zeros(1, PAINTED_PIXELS)
    painting[0, 17 * 16] = 10
    maps = blend(painting, guides, torch.randn(STEP_LAYER))
    assert_close(maps[0, :, 0].sinh().numpy(), guides.forecasts[0, 17].numpy(), 1e-5)
    assert (maps[0, :, 1:3] == 1).all()


def test_a_search_without_a_query_averages_the_sequels_that_the_history_has():
    guides, painting = pyramid(series(35, 7), 7).guidance.guides, torch.zeros(1, PAINTED_PIXELS)
    painting[0, GUIDES * 16] = 10
    median = blend(painting, guides, torch.zeros(STEP_LAYER))[0, :, 0].sinh()
    assert guides.sequels.shape[2] > 4
    assert_close(median.numpy(), guides.sequels[0, :, :4].mean(1).numpy(), 1e-5)
