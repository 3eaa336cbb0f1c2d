"""What the dates of a history tell, on the real weights."""

import holidays
import numpy as np
import pandas as pd
import pytest
from dateutil.easter import easter
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from visionts_core import VisionTS
from visionts_core.data.histories import Inputs, read_histories
from visionts_core.pipeline.prepare import prepare
from visionts_core.pipeline.presets import PRESETS

WEEK = np.array([90, 95, 100, 105, 120, 130, 60.0])
SEEDS = st.integers(0, 10_000)
few = settings(max_examples=6)


def miss(truth, horizon, seed=0, noise=3, **parameters):
    """The errors of a forecast of the last points of `truth`, from the others with noise."""
    history = truth[:-horizon] + np.random.default_rng(seed).normal(0, noise, len(truth) - horizon)
    return (VisionTS(**parameters).predict([history], horizon)[0] - truth[-horizon:]).abs()


def daily(end, days, extra):
    dates = pd.date_range(end=end, periods=days)
    return pd.Series(WEEK[dates.dayofweek] + extra(dates), dates)


@few
@given(st.integers(2000, 2040), st.sampled_from([(12, 25), (7, 4), (3, 1), (10, 31)]), SEEDS)
def test_a_fixed_date_keeps_its_day_in_leap_years(year, date, seed):
    end = pd.Timestamp(year, *date) + pd.Timedelta(days=5)
    truth = daily(end, 1130, lambda dates: -50 * ((dates.month == date[0]) & (dates.day == date[1])))
    assert miss(truth, 14, seed).max() < 12


MONTHLY = {
    "first": lambda dates: dates.day == 1,
    "last": lambda dates: dates.is_month_end,
    "15th and last": lambda dates: (dates.day == 15) | dates.is_month_end,
    "last working day": lambda dates: dates.isin(pd.date_range(dates[0], dates[-1], freq="BME")),
    "first working day": lambda dates: dates.isin(pd.date_range(dates[0], dates[-1], freq="BMS")),
    "25th or the Friday before": lambda dates: dates.isin(
        dates[dates.day == 25].map(pd.offsets.BDay().rollback)
    ),
    "third Friday": lambda dates: (dates.dayofweek == 4) & (dates.day > 14) & (dates.day < 22),
    "first ten days": lambda dates: dates.day <= 10,
}


@pytest.mark.parametrize("event", MONTHLY)
@pytest.mark.parametrize(("end", "days"), [("2024-04-03", 900), ("2021-08-10", 400)])
def test_days_of_the_month(event, end, days):
    assert miss(daily(end, days, lambda dates: 60 * MONTHLY[event](dates)), 62).max() < 15


def test_a_wild_reading_on_a_payday_is_still_an_outlier():
    truth = daily("2024-04-03", 900, lambda dates: 60 * (dates.day == 1))
    truth["2024-01-01"] = 9999
    assert miss(truth, 14).max() < 15


@pytest.mark.parametrize("freq", ["W-MON", "W-SUN", "W-FRI"])
@pytest.mark.parametrize("year", range(2019, 2025))
def test_the_week_that_holds_christmas(freq, year):
    weeks = pd.date_range(f"{year - 5}-01-01", f"{year + 1}-01-10", freq=freq)
    starts = weeks if freq == "W-MON" else weeks - pd.Timedelta(days=6)
    truth = pd.Series(100.0 - 60 * ((starts.month == 12) & (starts.day >= 19) & (starts.day <= 25)), weeks)
    assert miss(truth, 8, year).max() < 12


@few
@given(st.integers(2005, 2035), SEEDS)
def test_a_moving_feast_and_its_eve(year, seed):
    ascension = pd.to_datetime([easter(each) for each in range(year - 4, year + 1)]) + pd.Timedelta(days=39)
    eves = ascension - pd.Timedelta(days=1)
    truth = daily(
        ascension[-1] + pd.Timedelta(days=4),
        1300,
        lambda dates: 40 * dates.isin(eves) - 70 * dates.isin(ascension),
    )
    assert miss(truth, 14, seed, holidays="DE").max() < 15


@pytest.mark.parametrize("preset", ["tuned", "compact", "paper"])
def test_a_holiday_never_seen_shares_the_effect_of_the_others(preset):
    days = list(holidays.US(years=2023))
    truth = daily("2023-11-26", 320, lambda dates: -50 * dates.isin(pd.to_datetime(days)))
    assert miss(truth, 7, holidays="US", preset=preset)["2023-11-23"] < 12
    assert miss(truth, 7, preset=preset)["2023-11-23"] > 40


def test_own_dates_need_no_pattern():
    dates = pd.to_datetime(["2023-02-07", "2023-03-30", "2023-06-18", "2023-08-12", "2023-10-04"])
    assert (
        miss(daily("2023-10-10", 280, lambda days: 80 * days.isin(dates)), 14, holidays=list(dates)).max()
        < 12
    )


def test_the_month_that_holds_easter():
    months = pd.period_range("2008-01", "2024-06", freq="M")
    fridays = pd.PeriodIndex([easter(year) - pd.Timedelta(days=2) for year in range(2008, 2025)], freq="M")
    truth = pd.Series(100 + 10 * np.cos(months.month / 2) + 40 * months.isin(fridays), months)
    assert miss(truth, 6, holidays="GB").max() < 12


def test_hours_of_a_holiday_and_of_a_yearly_date():
    hours = pd.date_range("2021-06-01", "2023-12-26 23:00", freq="h")
    busy = (hours.hour >= 8) & (hours.hour < 18)
    truth = pd.Series(20.0 + 80 * (busy & ~((hours.month == 12) & (hours.day == 25))), hours)
    assert miss(truth, 72).max() < 20
    days_off = hours.normalize().isin(pd.to_datetime(list(holidays.US(years=2023))))
    assert miss(pd.Series(20.0 + 80 * (busy & ~days_off), hours)[-5000:], 72, holidays="US").max() < 20


@pytest.mark.parametrize("first_hour", [0, 12])
@pytest.mark.parametrize("day", ["2024-05-20", "2024-05-21"], ids=["Whit Monday", "the day after"])
def test_a_holiday_takes_the_shape_of_a_sunday_and_leaves_no_trace(day, first_hour):
    hours = pd.date_range(f"2024-01-02 {first_hour}:00", f"{day} 23:00", freq="h")
    off = (hours.dayofweek == 6) | hours.normalize().isin(pd.to_datetime(list(holidays.DE(years=2024))))
    rush_hours, afternoon = 70 * np.isin(hours.hour, [7, 8, 16, 17]), 35 * np.isin(hours.hour, range(11, 19))
    assert miss(pd.Series(20.0 + np.where(off, afternoon, rush_hours), hours), 24, holidays="DE").max() < 8


def test_holidays_seldom_move_a_series_that_follows_the_weather():
    hours = pd.date_range(end="2024-12-31 23:00", periods=2500, freq="h")
    clouds = lfilter([0.2], [1, -0.98], np.random.default_rng(0).normal(size=(40, len(hours))))
    sun = np.sin(np.pi * (hours.hour.to_numpy() - 6) / 12).clip(0)
    histories = [pd.Series(sun / (1 + np.exp(2 * each)), hours) for each in clouds]
    moves = VisionTS(holidays="DE").predict(histories, 24) - VisionTS().predict(histories, 24)
    assert np.mean(np.abs(moves).max(1) > 0.1) <= 0.1


CHANGES = [
    ("Europe/Berlin", "2024-03-31"),
    ("Europe/London", "2023-10-29"),
    ("America/New_York", "2025-03-09"),
    ("Australia/Sydney", "2022-04-03"),
    ("America/Santiago", "2023-09-03"),
]


def around(zone, day, hours_after, freq="h"):
    end = pd.Timestamp(day, tz="UTC") + pd.Timedelta(hours=hours_after)
    return pd.date_range(end - pd.Timedelta(days=35), end, freq=freq).tz_convert(zone)


@settings(max_examples=15)
@given(st.sampled_from(CHANGES), st.integers(12, 200), st.sampled_from(["h", "30min"]), SEEDS)
def test_people_follow_the_wall_clock(change, hours_after, freq, seed):
    stamps = around(*change, hours_after, freq)
    stamps = pd.DatetimeIndex(stamps, freq=freq)
    truth = pd.Series(np.where((stamps.hour >= 8) & (stamps.hour < 17), 100.0, 20), stamps)
    assert miss(truth, 48 if freq == "h" else 96, seed, noise=2).max() < 15


@pytest.mark.parametrize("change", CHANGES)
def test_the_sun_does_not(change):
    stamps = around(*change, 140)
    truth = pd.Series(
        100 * np.sin(np.pi * stamps.tz_convert("UTC").hour / 12).to_numpy().clip(0) + 10, stamps
    )
    assert miss(truth, 48, noise=2).max() < 8


@pytest.mark.parametrize("change", CHANGES[:2])
def test_a_series_without_a_day_ignores_the_clock(change):
    stamps = around(*change, 24)
    ramp = pd.Series(np.arange(len(stamps), dtype=float), stamps)[:-48]
    model = VisionTS(dtype="float32")
    np.testing.assert_allclose(model.predict([ramp], 48), model.predict([ramp.to_numpy()], 48, freq="h"))


@pytest.mark.parametrize("end", ["2023-07-10", "2023-07-20", "2024-01-03"])
def test_an_exchange_holiday_does_not_shift_the_week(end):
    calendar = pd.offsets.CustomBusinessDay(holidays=list(holidays.NYSE(years=[2022, 2023, 2024])))
    days = pd.date_range("2022-09-01", end, freq=calendar)
    assert miss(pd.Series(np.array([50, 100, 150, 100, 200.0])[days.dayofweek], days), 10).max() < 12


def test_covariates_stay_with_their_hours_over_a_clock_change():
    stamps = around(*CHANGES[0], 30)
    price = pd.DataFrame({"price": np.random.default_rng(1).normal(size=len(stamps))}, stamps)
    truth = 100 + 80 * ((stamps.hour >= 8) & (stamps.hour < 17)) - 20 * price.price
    history = truth[:-48] + np.random.default_rng(0).normal(0, 1, len(stamps) - 48)
    explanation = VisionTS().explain(history, 48, future_covariates=price)
    assert np.abs(explanation.forecast - truth[-48:]).max() < 10
    assert np.abs(explanation.effects["price"] + 20 * price.price[explanation.times]).max() < 5


def test_origins_on_both_sides_of_a_clock_change_equal_the_loop():
    stamps = around(*CHANGES[1], 60, "30min")
    series = pd.Series(np.sin(stamps.hour / 4) + np.random.default_rng(0).normal(0, 0.1, len(stamps)), stamps)
    model, origins = VisionTS(dtype="float32"), range(len(series) - 126, len(series) - 114)
    loop = [model.predict([series[:origin]], 6)[0] for origin in origins]
    np.testing.assert_allclose(model.predict([series], 6, origins=[origins]), loop, atol=1e-4)


def test_dates_seldom_find_anything_in_series_without_events():
    rng, dates = np.random.default_rng(0), pd.date_range("2021-01-01", periods=1000)
    noises = [
        *rng.normal(size=(70, 1000)),
        *rng.standard_t(2, (70, 1000)),
        *rng.normal(size=(60, 1000)).cumsum(1),
    ]
    histories = read_histories(Inputs([pd.Series(WEEK[dates.dayofweek] + noise, dates) for noise in noises]))
    tasks = [task for block in prepare(histories, 14, PRESETS["tuned"]) for task in block]
    assert np.mean([task.regression is not None for task in tasks]) < 0.06


def test_the_bends_of_a_yearly_season_are_seldom_events():
    rng, weeks = np.random.default_rng(0), pd.date_range("2019-01-06", periods=320, freq="W")
    series = 3 * np.sin(2 * np.pi * (np.arange(320) / 52 + rng.random((300, 1)))) + rng.normal(
        0, 0.5, (300, 320)
    )
    histories = [pd.Series(values, weeks)[: 260 + number % 52] for number, values in enumerate(series)]
    blocks = prepare(read_histories(Inputs(histories)), 8, PRESETS["tuned"])
    assert np.mean([task.regression is not None for block in blocks for task in block]) < 0.02


def test_events_do_not_depend_on_the_batch():
    rng, model = np.random.default_rng(0), VisionTS("small", dtype="float32", holidays="DE")
    histories = [
        daily("2024-04-28", 500 + day, lambda dates, day=day: 60 * (dates.day == day))
        + rng.normal(0, 3, 500 + day)
        for day in (1, 3, 20, 30)
    ]
    alone = [model.predict([history], 7)[0] for history in histories]
    np.testing.assert_allclose(model.predict(histories, 7), alone, atol=1e-2)


def test_explain_shows_the_calendar_and_the_outliers():
    truth = daily("2024-03-20", 500, lambda dates: 60 * (dates.day == 1))
    history = truth + np.random.default_rng(0).normal(0, 3, 500)
    history["2024-03-13"] = 9999
    explanation = VisionTS().explain(history, 14)
    effect = pd.Series(explanation.effects["calendar: day of the month"], explanation.times)
    assert effect["2024-04-01"] == pytest.approx(60, abs=8)
    assert effect["2024-03-21":"2024-03-31"].abs().max() < 3
    assert list(explanation.times[list(explanation.outliers)]) == [pd.Timestamp("2024-03-13")]


@pytest.mark.parametrize("preset", ["paper", "compact"])
def test_point_presets_use_dates_only_for_the_frequency(preset):
    history, model = daily("2024-03-25", 400, lambda dates: 60 * (dates.day == 1)), VisionTS(preset)
    np.testing.assert_array_equal(
        model.predict([history], 14), model.predict([history.to_numpy()], 14, freq="D")
    )
