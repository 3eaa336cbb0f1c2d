"""What a person sees at a glance, on the real weights, over periods, sizes and seeds."""

import numpy as np
import pytest
from visionts_core import VisionTS

from ..interfaces import assert_close, rng

WEEK = np.array([90, 95, 100, 105, 120, 130, 60.0])
YEAR = np.array([60, 60, 70, 90, 120, 160, 190, 180, 120, 90, 70, 60.0])
DAY = 100 + 30 * np.sin(np.arange(24) * np.pi / 12) + 15 * (np.arange(24) == 18)
SERIES = {
    "short daily": (WEEK, 35, "D"),
    "daily": (WEEK, 500, "D"),
    "monthly": (YEAR, 50, "MS"),
    "hourly": (DAY, 700, "h"),
    "no frequency": (WEEK, 150, None),
    "no season": (np.array([100.0]), 80, "D"),
}


@pytest.fixture(params=["tuned", "small"])
def model(request):
    return VisionTS(request.param)


def noisy(name, horizon, rows, seed=0):
    """Histories with noise of 3, their future without it, and the frequency."""
    shape, length, freq = SERIES[name]
    truth = np.resize(shape, length + horizon)
    return truth[:length] + rng(seed).normal(0, 3, (rows, length)), truth[length:], freq


@pytest.mark.parametrize("name", SERIES)
def test_a_wild_reading_is_set_aside_once_ordinary_points_follow(model, name):
    histories, future, freq = noisy(name, 14, 8)
    histories[np.arange(8), [-2, -3, -7, -12] * 2] = [9999, -9999, 400, 1e9, 400, 9999, 9999, -200]
    assert np.abs(model.predict(histories, 14, freq=freq) - future).mean(1).max() < 6


@pytest.mark.parametrize("name", SERIES)
def test_a_wild_last_point_widens_the_interval_more_than_it_moves_the_median(model, name):
    histories, _, freq = noisy(name, 7, 1)
    histories = histories + np.outer([0, 300, 9999], np.arange(-histories.shape[1], 0) == -1)
    low, median, high = model.predict_quantiles(histories, 7, [0.1, 0.5, 0.9], freq=freq).mean(1).T
    assert ((high - low)[1:] - (high - low)[0] > 2 * np.abs(median[1:] - median[0])).all()


@pytest.mark.parametrize("name", SERIES)
def test_a_real_step_is_followed(model, name):
    histories, future, freq = noisy(name, 14, 5)
    sizes = np.array([9999, 200, 200, -500, 1000])
    histories += sizes[:, None] * (np.arange(histories.shape[1], 0, -1) <= np.c_[[2, 4, 8, 11, 15]])
    assert np.abs(model.predict(histories, 14, freq=freq) - future - sizes[:, None]).mean(1).max() < 6


def test_a_fresh_step_is_less_certain_than_one_that_has_lasted(model):
    histories = noisy("daily", 7, 1)[0] + 200 * (np.arange(500, 0, -1) <= np.c_[[2, 8, 32, 0]])
    widths = np.ptp(model.predict_quantiles(histories, 7, [0.1, 0.9], freq="D"), 2).mean(1)
    assert widths[0] > 2 * widths[1] > 2 * widths[2] > 2 * widths[3]


@pytest.mark.parametrize(
    "opened", [[-1], [-3, -9], range(-60, -5)], ids=["last week", "twice", "until lately"]
)
def test_a_day_that_is_seldom_or_no_longer_open_sells_nothing(model, opened):
    history = np.tile(WEEK, 60) * rng().normal(1, 0.1, 420)
    history[6::7] *= np.isin(np.arange(-60, 0), opened)
    assert ((model.predict([history], 70, freq="D")[0] == 0) == (np.arange(70) % 7 == 6)).all()


@pytest.mark.parametrize("horizon", [9, 56, 57, 75, 364])
@pytest.mark.parametrize(
    ("shape", "length", "freq"),
    [
        (WEEK * (np.arange(7) < 6), 728, "D"),
        (WEEK * (np.arange(7) % 4 > 0), 61, "D"),
        (YEAR * (np.arange(12) != 7), 77, "MS"),
        (np.outer(np.arange(7) < 6, DAY * (np.abs(np.arange(24) - 13) < 6)).ravel(), 1000, "h"),
    ],
    ids=["Sundays", "two days", "August", "nights and Sundays"],
)
def test_a_growing_shop_sells_nothing_while_it_is_closed(model, shape, length, freq, horizon):
    truth = np.resize(shape, length + horizon)
    history = truth[:length] * np.linspace(1, 2, length) * rng(horizon).normal(1, 0.1, length)
    forecast = model.predict([history], horizon, freq=freq)[0]
    assert ((forecast == 0) == (truth[length:] == 0)).all()


@pytest.mark.parametrize(("shape", "length", "freq"), [(WEEK, 400, "D"), (YEAR, 96, "MS"), (DAY, 900, "h")])
def test_a_season_keeps_its_proportions_as_the_level_grows(model, shape, length, freq):
    period = len(shape)
    truth = np.resize(shape, length + 12 * period) * np.linspace(1, 4, length + 12 * period)
    history = truth[:length] * rng().normal(1, 0.03, length)
    last = model.predict([history], 12 * period, freq=freq)[0, -period:]
    assert_close(last / last.mean(), truth[-period:] / truth[-period:].mean(), 0.06)


@pytest.mark.parametrize("weeks", [2, 3, 4])
@pytest.mark.parametrize("repeats", [3, 6, 25])
@pytest.mark.parametrize(("weekly", "freq"), [(0, "D"), (1, "D"), (1, None)])
def test_a_cycle_of_several_weeks_is_kept_beside_the_week(model, weeks, repeats, weekly, freq):
    days = np.arange(7 * weeks * (repeats + 1) + repeats)
    truth = 18 + weekly * WEEK[days % 7] + 90 * (days % (7 * weeks) == 3)
    history = (truth + rng(repeats).normal(0, 2, len(days)))[: -7 * weeks]
    assert_close(model.predict([history], 7 * weeks, freq=freq)[0], truth[-7 * weeks :], 15)


@pytest.mark.parametrize(
    ("freq", "cycle", "length"),
    [("MS", 12, 15), ("MS", 12, 18), ("MS", 12, 23), ("W", 52, 70), ("W", 52, 100), ("D", 365, 500)],
)
def test_a_strong_season_is_used_before_it_has_repeated_in_full(model, freq, cycle, length):
    time = np.arange(length + cycle) + cycle * np.arange(4)[:, None] / 4
    truth = np.interp(time * 12 / cycle, np.arange(12), YEAR, period=12)
    histories = truth[:, :length] + rng(length).normal(0, 5, (4, length))
    errors = np.abs(model.predict(histories, cycle, freq=freq) - truth[:, length:]).mean(1)
    assert errors.mean() < 2 * np.abs(histories[:, -cycle:] - truth[:, length:]).mean()


def test_a_season_that_has_repeated_for_one_month_is_still_uncertain(model):
    histories = np.resize(YEAR, 13) + rng().normal(0, 5, (8, 13))
    assert np.ptp(model.predict_quantiles(histories, 12, [0.1, 0.9], freq="MS"), 2).min() > 10


def test_a_wild_last_point_is_less_in_doubt_where_earlier_spikes_fell_back(model):
    histories = np.tile(noisy("no season", 7, 1)[0], (2, 1))
    histories[:, -1], histories[1, [20, 50]] = 400, 300
    first, second = np.ptp(model.predict_quantiles(histories, 7, [0.1, 0.9], freq="D"), 2).mean(1)
    assert first > 100 > 40 > second
