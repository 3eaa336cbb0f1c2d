"""Place time stamps on a regular axis, so that missing rows keep their places."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

# Stamps that fill less of their axis than this are not a regular series with gaps.
_MOST_STEPS_PER_ROW = 1000


def is_dated(index: pd.Index) -> bool:
    """Whether an index holds dates or periods."""
    return isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)


def regularise(
    stamps: pd.Index, name: str, hint: pd.offsets.BaseOffset | None = None
) -> tuple[pd.Index, np.ndarray]:
    """The regular axis from the first stamp to the last, and each stamp's position on it.

    Stamps are dates, periods or integers, in any order. `hint` is the frequency to assume unless the stamps
    plainly follow another. The axis lacks a frequency only if it has one date and there is no hint.
    """
    if stamps.hasnans:
        raise ValueError(f"{name} has a missing time stamp (NaT).")
    if not stamps.is_unique:
        raise ValueError(f"{name} has the duplicate time stamp {stamps[stamps.duplicated()][0]}.")
    ordered = stamps if stamps.is_monotonic_increasing else stamps.sort_values()
    if isinstance(stamps, pd.DatetimeIndex):
        if stamps.freq is not None and ordered is stamps:
            return stamps, np.arange(len(stamps))
        if len(stamps) == 1 and hint is None:
            return stamps, np.arange(1)
        steps = _likely_steps(ordered, hint)
    else:
        steps = iter([getattr(stamps, "freq", None)])

    for step in steps:
        if _roughly_count(ordered, step) <= _MOST_STEPS_PER_ROW * len(stamps):
            axis = _range(ordered, step)
            rows = axis.get_indexer(stamps)
            if (rows >= 0).all():
                return axis, rows
    raise ValueError(
        f"{name} has irregular time stamps, or under one row in {_MOST_STEPS_PER_ROW} steps. "
        "Resample it to a regular frequency."
    )


def stamps_at(axis: pd.Index, positions: np.ndarray) -> pd.Index:
    """The stamps at positions on a regular axis, which may lie past its end."""
    if not is_dated(axis):
        return pd.Index(axis[0] + positions * getattr(axis, "step", 1), name=axis.name)
    if axis.freq is None:
        raise ValueError("One date does not tell the next. Give the index a freq.")
    first = min(positions.min(), len(axis) - 1)
    count = positions.max() - first + 1
    if isinstance(axis, pd.PeriodIndex):
        onward = pd.period_range(axis[first], periods=count, freq=axis.freq, name=axis.name)
    else:
        onward = pd.date_range(axis[first], periods=count, freq=axis.freq, name=axis.name, unit=axis.unit)
    return onward[positions - first]


def positions_of(axis: pd.Index, stamps: pd.Index) -> np.ndarray:
    """The positions of stamps on a regular axis, or past its end."""
    onward = _range(axis[:1].append(stamps.sort_values()[-1:]), getattr(axis, "freq", None))
    positions = onward.get_indexer(stamps)
    if (positions < 0).any():
        raise ValueError(f"{stamps[positions < 0][0]} does not fall on the time steps of the series.")
    return positions


def _range(ordered: pd.Index, step: pd.offsets.BaseOffset | None) -> pd.Index:
    first, last = ordered[0], ordered[-1]
    if isinstance(ordered, pd.DatetimeIndex):
        return pd.date_range(first, last, freq=step, name=ordered.name, unit=ordered.unit)
    if isinstance(ordered, pd.PeriodIndex):
        return pd.period_range(first, last, freq=step, name=ordered.name)
    return pd.RangeIndex(first, last + 1, name=ordered.name)


def _roughly_count(ordered: pd.Index, step: pd.offsets.BaseOffset | None) -> float:
    if step is not None and isinstance(ordered, pd.DatetimeIndex):
        return (ordered[-1] - ordered[0]) / (ordered[0] + 10 * step - ordered[0]) * 10
    ticks = ordered.asi8 if isinstance(ordered, pd.PeriodIndex) else ordered
    return ticks[-1] - ticks[0]


def _likely_steps(
    ordered: pd.DatetimeIndex, hint: pd.offsets.BaseOffset | None
) -> Iterator[pd.offsets.BaseOffset]:
    """Frequencies that the stamps may follow, likeliest first."""
    if hint is not None and (len(ordered) < 3 or ordered[0] + hint == ordered[1]):
        yield hint
    if len(ordered) >= 3 and (inferred := pd.infer_freq(ordered)):
        yield to_offset(inferred)
    if hint is not None:
        yield hint
    if len(ordered) == 1:
        return
    clock = ordered.tz_localize(None)  # days and longer steps follow the wall clock across summer time
    if (clock - clock.normalize()).nunique() > 1:
        yield to_offset((ordered[1:] - ordered[:-1]).min())
        return

    months, month = int(np.gcd.reduce(np.diff(clock.year * 12 + clock.month))), clock[0].month
    offsets = pd.offsets
    for on_day, monthly, quarterly, yearly in [
        (clock.day == 1, offsets.MonthBegin, offsets.QuarterBegin, offsets.YearBegin),
        (clock.day == clock.days_in_month, offsets.MonthEnd, offsets.QuarterEnd, offsets.YearEnd),
    ]:
        if on_day.all() and months % 12 == 0:
            yield yearly(months // 12, month=month)
        elif on_day.all():
            yield monthly(months) if months % 3 else quarterly(months // 3, startingMonth=month)
    if clock.day.nunique() == 1:
        yield pd.DateOffset(months=months)
    days = np.diff(clock.to_numpy().astype("datetime64[D]").astype(int))
    step = int(np.gcd.reduce(days))
    if step % 7 == 0:
        yield offsets.Week(step // 7, weekday=clock[0].dayofweek)
    if days.min() >= 26:
        yield from (offsets.BusinessMonthBegin(max(months, 1)), offsets.BusinessMonthEnd(max(months, 1)))
    if days.min() <= 3 * step:
        if step == 1 and days.sum() >= 7 and (clock.dayofweek < 5).all():
            yield offsets.BusinessDay()
        yield offsets.Day(step)
