"""What the calendar and the wall clock show at the steps of a regular axis."""

from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas import offsets

_DAY, _QUARTER_HOUR = 86400, 900
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class Clock(NamedTuple):
    """For each step, the first local day that it covers, counted from 1970.

    `skipped` is the running total of the steps that the working week or the wall clock has made and the
    axis has not, as over an exchange holiday or at the start of summer time. It is None if there are none.
    """

    days: np.ndarray
    skipped: np.ndarray | None


def read_clock(axis: pd.DatetimeIndex | pd.PeriodIndex, first: int, stop: int) -> Clock:
    """The clock at the positions from `first`, which is on the axis, to `stop`, which may be past its end."""
    step, seconds = axis.freq, _seconds(axis, first, stop)
    skipped, zone = None, getattr(axis, "tz", None)
    if zone is not None:
        ahead = _utc_offsets(zone, seconds)
        seconds = seconds + ahead
        if isinstance(step, offsets.Tick) and step_days(step) < 1 and np.ptp(ahead):
            steps, rest = np.divmod((ahead - ahead[0]) * 10**9, step.nanos)
            skipped = None if rest.any() else steps
    days = seconds // _DAY
    if isinstance(step, offsets.CustomBusinessDay | offsets.CustomBusinessHour) and step.n == 1:
        skipped = _holiday_steps(step, days)
    if isinstance(axis, pd.DatetimeIndex) and _labels_the_end(step):
        days = np.concatenate([days[:1] - round(step_days(step)), days[:-1]]) + 1
    return Clock(days, skipped)


@lru_cache(maxsize=256)
def step_days(step: offsets.BaseOffset) -> float:
    """The mean length of a step, in days."""
    start = pd.Timestamp("2001-01-01") + step
    return (start + 10 * step - start) / pd.Timedelta(days=10)


def _seconds(axis: pd.DatetimeIndex | pd.PeriodIndex, first: int, stop: int) -> np.ndarray:
    if isinstance(axis, pd.PeriodIndex):
        ordinals = axis.asi8[0] + np.arange(first, stop) * axis.freq.n
        return pd.PeriodIndex.from_ordinals(ordinals, freq=axis.freq).asfreq("s", "start").asi8
    ticks, beyond, step = axis.asi8, max(stop - len(axis), 0), axis.freq
    # Only a clock change makes days and weeks uneven. pandas takes long even over even steps.
    even = axis.tz is None if isinstance(step, offsets.Day | offsets.Week) else isinstance(step, offsets.Tick)
    if even and len(ticks) > 1:
        onward = ticks[-1] + (ticks[-1] - ticks[-2]) * np.arange(1, beyond + 1)
    else:
        onward = _onward(int(ticks[-1]), step, beyond, axis.tz, axis.unit) if beyond else ticks[:0]
    return np.concatenate([ticks[first:stop], onward]) // _TICKS_A_SECOND[axis.unit]


@lru_cache(maxsize=16)
def _onward(last: int, step: offsets.BaseOffset, count: int, zone: tzinfo, unit: str) -> np.ndarray:
    """The series of a batch mostly share their ends."""
    start = pd.Timestamp(last, unit=unit, tz=zone)
    return pd.date_range(start, periods=count + 1, freq=step, tz=zone, unit=unit).asi8[1:]


def _utc_offsets(zone: tzinfo, seconds: np.ndarray) -> np.ndarray:
    """Looks up a table, since pandas asks the zone about every stamp."""
    years = seconds[[0, -1]].astype("M8[s]").astype("M8[Y]").astype(int) + 1970
    starts, ahead = np.hstack([_changes(zone, year) for year in range(years[0], years[1] + 1)])
    return np.repeat(ahead, np.diff(seconds.searchsorted(starts), append=len(seconds)))


@lru_cache(maxsize=1024)
def _changes(zone: tzinfo, year: int) -> np.ndarray:
    """The start of the year and each clock change in it, and the seconds ahead of UTC from then on."""

    def ahead(seconds: np.ndarray) -> np.ndarray:
        return (
            pd.to_datetime(seconds, unit="s", utc=True).tz_convert(zone).tz_localize(None).as_unit("s").asi8
            - seconds
        )

    start, end = (int(datetime(each, 1, 1, tzinfo=UTC).timestamp()) for each in (year, year + 1))
    days = np.arange(start, end + 1, _DAY)
    eves = days[np.flatnonzero(np.diff(ahead(days)))]
    times = np.append(start, eves[:, None] + np.arange(_QUARTER_HOUR, _DAY + 1, _QUARTER_HOUR))
    table = np.stack([times, ahead(times)])
    return table[:, np.append(True, np.diff(table[1]) != 0)]


def _holiday_steps(
    step: offsets.CustomBusinessDay | offsets.CustomBusinessHour, days: np.ndarray
) -> np.ndarray | None:
    passed = step.calendar.holidays.astype(int).searchsorted(days)
    steps_a_day = np.bincount(days - days[0]).max()
    return (passed - passed[0]) * steps_a_day if passed[-1] > passed[0] else None


def _labels_the_end(step: offsets.BaseOffset) -> bool:
    """pandas labels a week by its last day, but a Monday is nobody's end of the week."""
    return "End" in type(step).__name__ or (isinstance(step, offsets.Week) and bool(step.weekday))
