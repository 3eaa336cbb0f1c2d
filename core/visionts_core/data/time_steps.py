"""Tell the step of time stamps that have no frequency, and the stamps that break it."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas import offsets
from pandas.tseries.frequencies import to_offset

_DAY, _HOUR = np.timedelta64(1, "D"), np.timedelta64(1, "h")
_HALF_MONTH, _ENOUGH_STAMPS = 13 * _DAY, 64
# Stamps are off the grid, and no sign of a finer one, if they are at most this share.
_ODD_SHARE = 0.05
# The chance that rows which are missing at random would spare a weekday or an hour every time.
_CHANCE = 1e-3


def likely_steps(
    ordered: pd.DatetimeIndex, hint: offsets.BaseOffset | None, name: str
) -> Iterator[offsets.BaseOffset]:
    """Frequencies that the stamps may follow, likeliest first."""
    if hint is not None and (len(ordered) < 3 or ordered[0] + hint == ordered[1]):
        yield hint
    clock = ordered.tz_localize(None)  # days and longer steps follow the wall clock across summer time
    frequent = len(clock) > 1 and np.diff(clock.to_numpy()).min() < _HALF_MONTH
    # pandas is slow to tell what the rules below can, once there are enough stamps.
    ask_pandas = len(clock) >= 3 and (hint is not None or not frequent or len(clock) < _ENOUGH_STAMPS)
    # Unlike `infer_freq`, this gives an offset and no warning. The Series sheds any stated frequency.
    inferred = pd.DatetimeIndex(ordered.to_series(), freq="infer").freq if ask_pandas else None
    # A few months or years may have equally many days by chance.
    if inferred and (not isinstance(inferred, offsets.Day | offsets.Week) or len(set(ordered.day)) > 1):
        yield inferred
    if hint is not None:
        yield hint
    if len(ordered) == 1:
        return
    whole_days = not (np.diff(clock.to_numpy()) % _DAY).any()
    if whole_days and not frequent:
        yield from _months(clock)
    if (odd := _off_grid(ordered, clock)).any():
        raise ValueError(
            f"{name} has irregular time stamps: {ordered[odd][0]} is off the grid of the others. "
            "Drop or move it, or resample the series."
        )
    if whole_days:
        yield from _days(clock)
    else:
        yield from _working_hours(clock)
        yield to_offset(pd.Timedelta(np.diff(ordered.asi8).min(), ordered.unit))


def _months(clock: pd.DatetimeIndex) -> Iterator[offsets.BaseOffset]:
    dates = clock.to_numpy().astype("M8[D]")
    starts = dates.astype("M8[M]")
    months, month = int(np.gcd.reduce(np.diff(starts.view(int)))), clock[0].month
    first, last = dates == starts, dates + _DAY == starts + np.timedelta64(1, "M")
    day = int((dates - starts).view(int).max()) + 1
    for on_day, monthly, quarterly, yearly in [
        (first, offsets.MonthBegin, offsets.QuarterBegin, offsets.YearBegin),
        (last, offsets.MonthEnd, offsets.QuarterEnd, offsets.YearEnd),
    ]:
        if on_day.all() and months % 12 == 0:
            yield yearly(months // 12, month=month)
        elif on_day.all():
            yield monthly(months) if months % 3 else quarterly(months // 3, startingMonth=month)
    if _on_day(clock, day).all():
        # Without its day, the offset would stay on the 28th after February.
        yield pd.DateOffset(months=months, day=day) if day > 28 else pd.DateOffset(months=months)
    for edge, semimonthly in [(first, offsets.SemiMonthBegin), (last, offsets.SemiMonthEnd)]:
        if len(clock) > 3 and (edge | (clock.day == 15)).all():
            yield semimonthly()
    if np.diff(clock.to_numpy()).min() >= 26 * _DAY and clock.day_of_week.nunique() > 1:
        yield from (offsets.BusinessMonthBegin(max(months, 1)), offsets.BusinessMonthEnd(max(months, 1)))


def _days(clock: pd.DatetimeIndex) -> Iterator[offsets.BaseOffset]:
    days = np.diff(clock.to_numpy()) // _DAY
    step = int(np.gcd.reduce(days))
    if step % 7 == 0:
        yield offsets.Week(step // 7, weekday=clock[0].day_of_week)
    if days.min() <= 3 * step:
        weekdays, span = _weekdays(clock), days.sum() + 1
        by_design = step == 1 and not weekdays.all() and _always_spared(weekdays, len(clock), span)
        if step == 1 and span > 7 and not weekdays[5:].any() and (weekdays[:5].all() or not by_design):
            yield offsets.BusinessDay()
        if by_design:
            yield offsets.CustomBusinessDay(weekmask=_mask(weekdays))
        yield offsets.Day(step)


def _working_hours(clock: pd.DatetimeIndex) -> Iterator[offsets.BaseOffset]:
    gaps = np.diff(clock.to_numpy())
    if gaps.min() != _HOUR or gaps.max() == _HOUR or (gaps % _HOUR).any():
        return
    hours = np.bincount(_count(clock, _HOUR) % 24, minlength=24) > 0
    if hours.all():
        return
    days = clock.normalize().unique()
    if _always_spared(hours, len(clock), 24 * len(days)):
        starts, ends = (
            [f"{hour:02}:{clock[0].minute:02}" for hour in np.flatnonzero(edges)]
            for edges in (hours & ~np.roll(hours, 1), ~hours & np.roll(hours, 1))
        )
        weekdays, span = _weekdays(days), (days[-1] - days[0]).days + 1
        if span >= 7 and not weekdays[5:].any():
            yield offsets.BusinessHour(start=starts, end=ends)
        worked = weekdays | (not _always_spared(weekdays, len(days), span))
        yield offsets.CustomBusinessHour(start=starts, end=ends, weekmask=_mask(worked))


def _off_grid(ordered: pd.DatetimeIndex, clock: pd.DatetimeIndex) -> np.ndarray:
    """The few stamps, if any, that break the step which the others keep."""
    if not np.diff(ordered.asi8, 2).any():
        return np.zeros(len(clock), bool)
    usual = _commonest(np.diff(clock.to_numpy()))
    times = (clock if usual >= _DAY else ordered).asi8
    grids = [times % (usual // np.timedelta64(1, clock.unit))]
    if usual >= 28 * _DAY:
        grids = [*grids, _on_day(clock, int(_commonest(clock.day.to_numpy()))), clock.is_month_end]
    for places in grids:
        odd = places != _commonest(places) if places.dtype != bool else ~places
        if len(clock) > 4 and 0 < odd.sum() <= max(1, _ODD_SHARE * len(clock)):
            return odd
    # One stamp on a day of the week that is otherwise never worked.
    weekdays = _weekday_of(clock)
    counts = np.bincount(weekdays, minlength=7)
    lone = (
        usual == _DAY
        and (counts == 1).sum() == 1
        and counts[counts > 1].min(initial=99) > 0.8 * counts.max() > 6
    )
    return (counts == 1)[weekdays] & lone


def _always_spared(used: np.ndarray, rows: int, span: int) -> bool:
    """Whether `rows` stamps in `span` steps leave the unused places of a cycle empty by design."""
    unused, missing = int((~used).sum()), span - rows
    spared = np.arange(min(span * unused // len(used), missing))
    # Of all the ways to lose this many rows, the share that leaves as many places of the cycle empty.
    chance = math.comb(len(used), unused) * np.prod((missing - spared) / (span - spared))
    return bool(chance < _CHANCE and 2 * rows > span - len(spared))


def _on_day(clock: pd.DatetimeIndex, day: int) -> np.ndarray:
    return np.asarray(clock.day == np.minimum(clock.days_in_month, day))


def _weekdays(clock: pd.DatetimeIndex) -> np.ndarray:
    return np.bincount(_weekday_of(clock), minlength=7) > 0


def _weekday_of(clock: pd.DatetimeIndex) -> np.ndarray:
    return (_count(clock, _DAY) + 3) % 7  # 1970 began on a Thursday


def _count(clock: pd.DatetimeIndex, step: np.timedelta64) -> np.ndarray:
    """The whole steps since 1970, which is much faster than pandas' fields."""
    return clock.asi8 // (step // np.timedelta64(1, clock.unit))


def _mask(weekdays: np.ndarray) -> str:
    return "".join(map(str, weekdays.astype(int)))


def _commonest(values: np.ndarray) -> np.ndarray:
    middle = values[len(values) // 2]
    if 2 * np.count_nonzero(values == middle) > len(values):
        return middle
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()]
