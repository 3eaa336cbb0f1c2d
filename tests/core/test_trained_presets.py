"""What the shipped weights of "tuned" and "small" must both do."""

import numpy as np
import pytest
from scipy.signal import lfilter
from visionts_core import VisionTS
from visionts_core.backbone import cache
from visionts_core.backbone.checkpoint import SHIPPED_WEIGHTS

from ..interfaces import assert_close, rng, seasonal


@pytest.fixture(params=["tuned", "small"])
def model(request):
    return VisionTS(request.param, dtype="float32")


@pytest.mark.parametrize(("length", "period", "freq"), [(500, 1, None), (90, 12, "MS"), (3000, 24, "h")])
def test_the_first_steps_do_not_depend_on_the_horizon(model, length, period, freq):
    histories = rng().normal(size=(8, length)).cumsum(1) + 5 * np.sin(2 * np.pi * np.arange(length) / period)
    near, far = (model.predict_quantiles(histories, steps, [0.1, 0.5], period, freq) for steps in (3, 365))
    assert_close(far[:, :3], near, 1e-3)


def test_one_step_of_a_smooth_series_is_nearly_as_good_as_its_true_model(model):
    shocks = rng().normal(size=(200, 601))
    series = lfilter([1], [1, -1.7, 0.72], shocks)
    misses = model.predict(series[:, :-1], 1)[:, 0] - series[:, -1]
    assert np.abs(misses).mean() < 1.1 * np.abs(shocks[:, -1]).mean()


def test_intervals_cover_on_short_yearly_series(model):
    slopes = 1 + 0.25 * rng().normal(size=(400, 20)).cumsum(1)
    series = 100 + (slopes + rng(1).normal(size=slopes.shape)).cumsum(1)
    low, high = model.predict_quantiles(series[:, :14], 6, [0.1, 0.9], freq="YS").transpose(2, 0, 1)
    # Real years surprise more than these do, so intervals that fit them are too wide here.
    assert 0.82 < ((low < series[:, 14:]) & (series[:, 14:] < high)).mean() < 0.92


def test_steady_growth_does_not_turn_into_a_fall_far_ahead(model):
    week = np.resize([90, 95, 100, 105, 120, 0, 0.0], 85) * 5 ** (np.arange(85) / 85)
    mondays = model.predict(week * rng().normal(1, 0.1, (4, 85)), 200, freq="D")[:, 6::7]
    assert mondays.min() > 0.75 * week[-1]


def test_hours_of_another_season_do_not_move_the_level(model):
    history = seasonal(4000, 24) + lfilter([1], [1, -0.98], rng(1).normal(size=4000)) / 3
    colder = history - 5 * (np.arange(4000) < 1500)
    usual, moved = model.predict([history, colder], 400, freq="h")[:, 200:].mean(1)
    assert moved == pytest.approx(usual, abs=0.25)


def test_promotions_every_other_week_are_followed_though_their_rota_slips(model):
    offers = np.array([*[0, 1] * 6, 0, *[0, 1] * 5, 1, *[0, 1] * 4, 0, *[0, 1] * 4])
    weeks = np.array([5, 5, 5, 5, 6, 4, 2]) + np.outer(offers, [4, 3, 2, 2, 1, 0, 0])
    sales = weeks.ravel() * rng().normal(1, 0.05, (8, weeks.size))
    # The noise alone gives 0.21, and the mean week 0.86.
    assert np.abs(model.predict(sales[:, :-14], 14, freq="D") - sales[:, -14:]).mean() < 0.35


def test_a_surge_of_a_few_hours_does_not_last_the_night(model):
    day = 100 + 80 * np.sin(2 * np.pi * (np.arange(24 * 41) / 24 - 0.7))
    load = day + lfilter([1], [1, -0.8], rng().normal(0, 6, (8, len(day))))
    load[:, -27:-24] += [25, 50, 70]
    assert np.abs(model.predict(load[:, :-24], 24, freq="h") - day[-24:])[:, 8:].mean() < 20


def test_small_reads_no_checkpoint_and_fits_in_15_megabytes(monkeypatch):
    monkeypatch.setattr(cache, "read_checkpoint", None)
    assert cache.Source("any/model", None, "small-1").read().fingerprint.startswith("empty+")
    (file,) = (SHIPPED_WEIGHTS / "small-1").iterdir()
    assert file.stat().st_size <= 15_000_000


def test_a_daily_season_gets_an_index_for_growth_and_not_for_weather(model):
    day = 2 + np.sin(2 * np.pi * np.arange(24 * 40) / 24)
    growth, weather = np.linspace(1, 3, len(day)), np.exp(0.3 * np.sin(np.arange(len(day)) / 37))
    noise = rng().normal(1, 0.03, len(day))
    found = [model.explain(day * level * noise, 24, freq="h").effects for level in (growth, weather)]
    assert ["seasonal index" in effects for effects in found] == [True, False]
