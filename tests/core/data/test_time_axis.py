import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.tseries.holiday import USFederalHolidayCalendar
from visionts_core import VisionTS
from visionts_core.data.histories import Inputs, read_histories
from visionts_core.data.time_axis import positions_of, regularise, stamps_at

from ...interfaces import rng

WORKING_CALENDARS = [
    pd.offsets.CustomBusinessDay(weekmask="1111110"),
    pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu"),
    pd.offsets.CustomBusinessDay(weekmask="Mon Wed Fri"),
    pd.offsets.BusinessHour(),
    pd.offsets.BusinessHour(start="08:00", end="19:00"),
    pd.offsets.BusinessHour(start=["08:30", "13:30"], end=["12:30", "17:30"]),
    pd.offsets.CustomBusinessHour(start="10:00", end="00:00", weekmask="0111111"),
    pd.offsets.CustomBusinessHour(start="07:00", end="22:00", weekmask="1111111"),
    pd.offsets.SemiMonthBegin(),
    pd.offsets.SemiMonthEnd(),
    *(pd.DateOffset(months=1, day=day) for day in (15, 29, 30)),
]
EXCHANGE = pd.offsets.CustomBusinessDay(calendar=USFederalHolidayCalendar())
ZONES = st.sampled_from([None, "Europe/Berlin", "America/New_York"])
STARTS = st.dates(pd.Timestamp("2015").date(), pd.Timestamp("2025").date())


def calendar(start, count, freq, tz=None):
    return pd.date_range(start, periods=count + 1, freq=freq, tz=tz)[1:]


@pytest.mark.parametrize(
    "freq", ["D", "B", "W-TUE", "2W", "MS", "ME", "BME", "QS", "QE", "YS", "YE", "30min"]
)
@pytest.mark.parametrize("tz", [None, "Europe/Berlin"])
def test_shuffled_stamps_with_missing_rows_find_their_axis(freq, tz):
    axis = pd.date_range("2019-03-01", periods=40, freq=freq, tz=tz)
    kept = rng().permutation(np.delete(np.arange(40), [1, 7, 8, 30]))
    found, rows = regularise(axis[kept], "y")
    assert found.equals(axis)
    assert rows.tolist() == kept.tolist()


@pytest.mark.parametrize(
    "stamps",
    [
        ["2020-01-01 00:00", "2020-01-01 01:00", "2020-01-01 02:07", "2020-01-01 03:00"],
        ["2020-01-01 00:00:00", "2020-01-01 00:00:01", "2090-01-01 00:00:00"],
        ["2020-01-03", "2020-02-11", "2020-03-09", "2020-04-22"],
    ],
)
def test_irregular_stamps_are_refused(stamps):
    with pytest.raises(ValueError, match="Series 0 has irregular time stamps"):
        VisionTS().periods([pd.Series(1.0, pd.to_datetime(stamps))])


@pytest.mark.parametrize("freq", WORKING_CALENDARS, ids=str)
@settings(max_examples=5)
@given(start=STARTS, tz=ZONES, seed=st.integers(0, 99))
def test_a_working_calendar_is_inferred_and_continued(freq, start, tz, seed):
    hourly = isinstance(freq, pd.offsets.BusinessHour)
    whole = calendar(start, count := 450 if hourly else 110, freq, tz)
    kept = np.delete(np.arange(count - 30), rng(seed).integers(1, count - 31, 3))
    axis, rows = regularise(whole[kept], "y")
    assert rows.tolist() == kept.tolist()
    assert stamps_at(axis, np.arange(count)).equals(whole)


@pytest.mark.parametrize("freq", ["15min", "h", "24h", "D", "3D", "B", "W-WED", "2W", "MS", "QE"])
@settings(max_examples=6)
@given(start=STARTS, tz=ZONES, count=st.integers(50, 120), missing=st.integers(0, 2))
def test_long_stamps_without_a_frequency_are_continued(freq, start, tz, count, missing):
    whole = calendar(start, count + 9, freq, tz)
    kept = np.delete(np.arange(count), [17, 31][: missing * (freq != "24h")])
    axis, rows = regularise(pd.DatetimeIndex(list(whole[kept])), "y")
    assert rows.tolist() == kept.tolist()
    assert stamps_at(axis, np.arange(count)).equals(whole[:count])


def test_series_whose_stamps_look_alike_keep_their_own_axes():
    hours = pd.date_range("2024-01-01", periods=5, freq="h", tz="UTC")
    days = pd.date_range("2024-01-01", periods=5)
    indices = [
        hours,
        hours,
        hours.tz_convert("Asia/Tokyo"),
        days,
        pd.bdate_range("2024", periods=5),
        days[::-1],
    ]
    histories = list(
        read_histories(Inputs([pd.Series(np.arange(5) + row, index) for row, index in enumerate(indices)]))
    )
    assert [(each.axis.freqstr, each.axis[0].hour, each.values[0]) for each in histories] == [
        ("h", 0, 0),
        ("h", 0, 1),
        ("h", 9, 2),
        ("D", 0, 3),
        ("B", 0, 4),
        ("D", 0, 9),
    ]


def test_rows_missing_at_random_make_no_working_calendar():
    days = pd.date_range("2024-01-01", periods=28)
    kept = (np.append(0, 1 + np.flatnonzero(rng(seed).random(27) < 0.8)) for seed in range(100))
    assert {regularise(days[rows], "y")[0].freqstr for rows in kept} == {"D"}


@pytest.mark.parametrize("freq", [None, pd.DateOffset(months=1)])
def test_months_on_the_30th_return_to_it_after_february(freq):
    stamps = pd.DatetimeIndex([f"2022-{month}-30" for month in range(7, 13)], freq=freq)
    onward = stamps_at(regularise(stamps, "y")[0], np.arange(6, 9))
    assert onward.astype(str).tolist() == ["2023-01-30", "2023-02-28", "2023-03-30"]


@pytest.mark.parametrize(
    "freq", ["h", "D", "B", "2W", "BME", "QS", "2bh", EXCHANGE, *WORKING_CALENDARS], ids=str
)
@settings(max_examples=5)
@given(start=STARTS | st.just("2023-10-27"), tz=ZONES, cut=st.integers(0, 80), size=st.integers(1, 20))
def test_stamps_and_positions_agree_before_on_and_past_the_axis(freq, start, tz, cut, size):
    whole = calendar(start, 100, freq, tz)
    axis, chosen = whole[cut : cut + size], np.sort(rng(cut).choice(100, size, replace=False))
    assert stamps_at(axis, chosen - cut).equals(whole[chosen])
    stamps = whole[chosen].tz_convert("UTC") if tz else whole[chosen]
    assert positions_of(axis, stamps).tolist() == (chosen - cut).tolist()


def test_stamps_beyond_the_range_of_their_unit_are_refused():
    axis = pd.date_range("2020", periods=5, unit="ns")
    with pytest.raises((OverflowError, pd.errors.OutOfBoundsDatetime)):
        stamps_at(axis, np.array([100_000]))
    assert stamps_at(axis.as_unit("s"), np.array([146_097])).tolist() == [pd.Timestamp("2420")]


@pytest.mark.parametrize(
    "whole", [pd.RangeIndex(-6, 90, 3), pd.period_range("2020-01", periods=32, freq="2M")]
)
def test_periods_and_integers_keep_their_step(whole):
    axis, positions = whole[10:20], np.array([-10, -1, 0, 9, 21])
    assert stamps_at(axis, positions).tolist() == whole[positions + 10].tolist()
    assert positions_of(axis, whole[positions + 10]).tolist() == positions.tolist()


@pytest.mark.parametrize(
    ("stamp", "cause"),
    [("2024-01-01 00:09:30", "does not fall"), ("1970", "past the limit"), ("2200", "past the limit")],
)
def test_a_stamp_that_has_no_position_is_named(stamp, cause):
    with pytest.raises(ValueError, match=f"^{stamp}.*{cause}"):
        positions_of(pd.date_range("2024", periods=5, freq="min"), pd.to_datetime([stamp]))


@pytest.mark.parametrize(
    ("freq", "slip"),
    [("D", "12h"), ("D", "1s"), ("h", "30min"), ("15min", "5min"), ("W", "1D"), ("MS", "3D"), ("ME", "14D")],
)
@settings(max_examples=8)
@given(start=STARTS, count=st.integers(8, 200), seed=st.integers(0, 99), moved=st.booleans())
def test_one_stamp_off_the_grid_is_named(freq, slip, start, count, seed, moved):
    stamps, row = calendar(start, count, freq), seed % count
    odd = stamps[row] + pd.Timedelta(slip)
    with pytest.raises(ValueError, match=f"{odd} is off the grid"):
        regularise((stamps.delete(row) if moved else stamps).insert(0, odd), "y")


def test_one_saturday_among_business_days_is_named():
    with pytest.raises(ValueError, match=r"2024-02-03.* is off the grid"):
        regularise(pd.bdate_range("2024", periods=60).insert(0, pd.Timestamp("2024-02-03")), "y")


@pytest.mark.parametrize("freq", ["min", "h", "D", "W-THU", "MS"])
@pytest.mark.parametrize(("count", "stray"), [(20, "1970"), (200, "1970"), (60, "1900"), (30, "2204")])
def test_a_stray_stamp_is_named(freq, count, stray):
    with pytest.raises(ValueError, match=f"{stray}-01-01 00:00:00 lies"):
        regularise(pd.date_range("2010", periods=count, freq=freq).insert(0, pd.Timestamp(stray)), "y")


def test_a_long_pause_after_the_first_sale_is_no_stray():
    axis, rows = regularise(pd.date_range("2024-09-01", periods=10).insert(0, pd.Timestamp("2024")), "y")
    assert (axis.freqstr, rows[1]) == ("D", 244)


def test_mid_month_quarters_of_thirteen_weeks_each_are_not_weeks():
    stamps = pd.DatetimeIndex(["2024-01-15", "2024-04-15", "2024-07-15"])
    assert regularise(stamps, "y")[0].freq == pd.DateOffset(months=3)
