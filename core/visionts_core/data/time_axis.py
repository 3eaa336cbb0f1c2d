"""Place time stamps on a regular axis, so that missing rows keep their places."""

import re
from datetime import tzinfo
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..base.checks import MAX_HORIZON
from .dates import as_dates
from .time_steps import likely_steps

# Stamps that fill less of their axis than this are not a regular series with gaps.
_MOST_STEPS_PER_ROW = 1000
# A stray stamp lies this many usual steps from the others, and this many times their span.
_STRAY_STEPS, _STRAY_SPANS = 100, 10
# Steps of one length on the wall clock, which may start anywhere.
_EVEN = pd.offsets.Tick | pd.offsets.Day
# Calendars that hold the same dates wherever they start.
_ANCHORED = re.compile(r"B|C|W-\w+|B?M[SE]|Q[SE]-\w+|Y[SE]-\w+")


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
    stamps = as_dates(stamps, name)
    if isinstance(stamps, pd.DatetimeIndex) and _keeps_its_freq(stamps):
        return stamps, np.arange(len(stamps))
    if stamps.hasnans:
        raise ValueError(f"{name} has a missing time stamp (NaT).")
    if not stamps.is_unique:
        raise ValueError(f"{name} has the duplicate time stamp {stamps[stamps.duplicated()][0]}.")
    ordered = stamps if stamps.is_monotonic_increasing else stamps.sort_values()
    if isinstance(stamps, pd.DatetimeIndex):
        if len(stamps) == 1 and hint is None:
            return stamps, np.arange(1)
        steps = likely_steps(
            ordered, hint if hint is None or _keeps_its_day(hint, ordered[-1]) else None, name
        )
    else:
        steps = iter([getattr(stamps, "freq", None)])

    _refuse_strays(ordered, name)
    first, last = ordered[0], ordered[-1]
    for step in steps:
        if _roughly_count(first, last, step) <= _MOST_STEPS_PER_ROW * len(stamps):
            axis = _range(first, last, step).rename(stamps.name)
            wanted, held = _numbers(stamps), _numbers(axis)
            rows = held.searchsorted(wanted)
            if rows.max() < len(held) and (held[rows] == wanted).all():
                return axis, rows
    raise ValueError(
        f"{name} has irregular time stamps, or under one row in {_MOST_STEPS_PER_ROW} steps. "
        "Resample it to a regular frequency."
    )


def stamps_at(axis: pd.Index, positions: np.ndarray) -> pd.Index:
    """The stamps at positions on a regular axis, which may lie before its start or past its end."""
    if not is_dated(axis):
        return pd.Index(axis[0] + positions * getattr(axis, "step", 1), name=axis.name)
    if axis.freq is None:
        raise ValueError("One date does not tell the next. Give the index a freq.")
    if isinstance(axis, pd.PeriodIndex):
        ordinals = axis[0].ordinal + positions * axis.freq.n
        return pd.PeriodIndex.from_ordinals(ordinals, freq=axis.freq, name=axis.name)
    first, last, end = positions.min(), positions.max(), len(axis) - 1
    if end and axis.tz is None and isinstance(axis.freq, _EVEN):
        # Steps of one length need no calendar, unless they overflow, which that reports.
        start, second = axis.asi8[:2].tolist()
        if abs(start) + (second - start) * int(max(-first, last)) < 2**63:
            return pd.DatetimeIndex((start + (second - start) * positions).view(axis.dtype), name=axis.name)
    if last <= end:
        stamps = axis[max(first, 0) :]
    else:
        stamps = _date_range(axis[-1], None, last - end + 1, axis.freq, axis.tz, axis.unit).rename(axis.name)
        stamps = axis[max(first, 0) : end].append(stamps) if first < end else stamps[first - end :]
    return (_before(axis, -first).append(stamps) if first < 0 else stamps)[positions - first]


def positions_of(axis: pd.Index, stamps: pd.Index) -> np.ndarray:
    """The positions of stamps on a regular axis. They are negative before its start."""
    if getattr(axis, "tz", None) is not None and getattr(stamps, "tz", None) is not None:
        stamps = stamps.tz_convert(axis.tz)
    step, earliest, latest = getattr(axis, "freq", None), stamps.min(), stamps.max()
    if isinstance(axis, pd.DatetimeIndex) and step is None:
        raise ValueError("One date does not tell the next. Give the index a freq.")
    stride = getattr(axis, "step", 1)
    before, beyond = (
        _roughly_count(earliest, axis[0], step) / stride,
        _roughly_count(axis[-1], latest, step) / stride,
    )
    if max(before, beyond) > MAX_HORIZON:
        far = earliest if before > beyond else latest
        raise ValueError(
            f"{far} lies about {max(before, beyond):,.0f} steps away, past the limit of {MAX_HORIZON:,}."
        )
    first, last = -int(before) - 1 if before > 0 else 0, len(axis) + int(max(beyond, 0))
    while (onward := stamps_at(axis, np.arange(first, last + 1)))[0] > earliest or onward[-1] < latest:
        first, last = 2 * first, 2 * last - len(axis) + 1  # the count was short, as it can be with weekends
    positions = onward.get_indexer(stamps)
    if (positions < 0).any():
        raise ValueError(f"{stamps[positions < 0][0]} does not fall on the time steps of the series.")
    return positions + first


def _keeps_its_freq(stamps: pd.DatetimeIndex) -> bool:
    step = stamps.freq
    if step is None or step.n < 1:
        return False
    return isinstance(step, _EVEN) or (step.is_on_offset(stamps[0]) and _keeps_its_day(step, stamps[-1]))


def _keeps_its_day(step: pd.offsets.BaseOffset, stamp: pd.Timestamp) -> bool:
    """`DateOffset(months=1)` from the 30th stays on the 28th after February."""
    return type(step) is not pd.DateOffset or step.kwds.keys() != {"months"} or stamp.day <= 28


def _before(axis: pd.DatetimeIndex, count: int) -> pd.DatetimeIndex:
    """The stamps that lead up to an axis, counted forwards: business hours differ backwards."""
    return _range(axis[0] - (count + 1) * axis.freq, axis[0], axis.freq)[-count - 1 : -1].rename(axis.name)


def _range(first: Any, last: Any, step: pd.offsets.BaseOffset | None) -> pd.Index:
    if isinstance(first, pd.Timestamp):
        if (
            step
            and _ANCHORED.fullmatch(step.freqstr)
            and first.tz is None
            and 1700 < first.year <= last.year < 2250
        ):
            # Series of any lengths are cut from the same few calendars.
            start, end = first.replace(first.year // 8 * 8, 1, 1), first.replace(last.year + 1, 1, 1)
            calendar = _date_range(start, end, None, step, None, first.unit)
            return calendar[calendar.searchsorted(first) : calendar.searchsorted(last, "right")]
        return _date_range(first, last, None, step, first.tz, first.unit)
    if isinstance(first, pd.Period):
        return pd.period_range(first, last, freq=step)
    return pd.RangeIndex(first, last + 1)


def _numbers(index: pd.Index) -> np.ndarray:
    return index.asi8 if is_dated(index) else index.to_numpy(np.int64)


@lru_cache(maxsize=16)
def _date_range(
    first: pd.Timestamp,
    last: pd.Timestamp | None,
    count: int | None,
    step: pd.offsets.BaseOffset,
    zone: tzinfo | None,
    unit: str,
) -> pd.DatetimeIndex:
    """Calendars are stepped through in Python, and the series of a batch mostly share their ends."""
    return pd.date_range(first, last, count, freq=step, tz=zone, unit=unit)


def _roughly_count(first: Any, last: Any, step: pd.offsets.BaseOffset | None) -> float:
    if step is None:
        return int(last) - int(first)
    if isinstance(first, pd.Period):
        return (last.ordinal - first.ordinal) / step.n
    first, last = first.tz_localize(None), last.tz_localize(None)
    return (last - first) / (first + 10 * step - first) * 10


def _refuse_strays(ordered: pd.Index, name: str) -> None:
    """Name a first or last stamp that is years from the rest, as an empty date becomes 1970."""
    if len(ordered) < 4:
        return
    dates = ordered.to_timestamp() if isinstance(ordered, pd.PeriodIndex) else ordered
    gaps = np.diff(_numbers(dates)).astype(float)
    widest = gaps.argmax()
    if gaps[widest] < _STRAY_STEPS * gaps.min():
        return
    steps, spans = gaps[widest] / np.median(gaps), gaps[widest] / (gaps.sum() - gaps[widest])
    early, few = 2 * widest < len(gaps), min(widest + 1, len(gaps) - widest) <= max(1, len(ordered) // 100)
    if not few or steps < _STRAY_STEPS:
        return
    stray = widest if early else widest + 1
    years = is_dated(dates) and dates[widest + 1].year - dates[widest].year > 1
    epoch = years and dates[stray].year in (1899, 1900, 1969, 1970) and dates[widest + 1].year > 1990
    if epoch or (years and spans > _STRAY_SPANS) or steps > _MOST_STEPS_PER_ROW * len(ordered):
        raise ValueError(
            f"{name} has irregular time stamps: {ordered[stray]} lies {steps:,.0f} steps from the others. "
            "Drop or correct it."
        )
