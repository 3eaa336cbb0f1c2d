"""The seasonal cycles that a sampling frequency suggests."""

import re
from datetime import timedelta
from functools import lru_cache

import pandas as pd
from pandas.tseries.frequencies import to_offset

type Frequency = str | pd.offsets.BaseOffset | timedelta | None

_OLD_ALIASES = {
    **{"N": "ns", "U": "us", "L": "ms", "S": "s", "T": "min", "H": "h", "BH": "bh", "CBH": "cbh"},
    **{"d": "D", "w": "W", "b": "B", "m": "ME", "M": "ME", "BM": "BME", "CBM": "CBME", "SM": "SME"},
    **{"Q": "QE", "BQ": "BQE", "A": "YE", "Y": "YE", "AS": "YS", "BA": "BYE", "BY": "BYE", "BAS": "BYS"},
}
_MINUTE, _HOUR, _DAY, _YEAR = 60, 3600, 86400, 365.25
# Cycles in steps of each calendar unit, by the start of its pandas name.
_CALENDAR_CYCLES = {
    "D": (7, _YEAR),
    "W": (_YEAR / 7,),
    "SM[ES]": (24,),
    "C?B?M[ES]|WOM|LWOM": (12,),
    "B?Q[ES]|REQ": (4,),
    "B?HY[ES]": (2,),
}


def offset_of(freq: Frequency) -> pd.offsets.BaseOffset | None:
    """A frequency as an offset, from old aliases too."""
    try:
        return None if freq is None else _offset_of(freq)
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"freq must be a pandas offset or alias such as 'h' or 'MS', not {freq!r}."
        ) from error


@lru_cache(maxsize=256)
def _offset_of(freq: Frequency) -> pd.offsets.BaseOffset:
    if isinstance(freq, str):
        freq = re.sub(r"(?<![-A-Za-z])[A-Za-z]+", lambda word: _OLD_ALIASES.get(word[0], word[0]), freq)
    offset = to_offset(freq)
    if offset.n < 1:
        raise ValueError("time must run forwards")
    return offset


@lru_cache(maxsize=256)
def cycles_of(offset: pd.offsets.BaseOffset | None) -> tuple[float, ...] | None:
    """Cycle lengths in steps, shortest first; None where the frequency tells nothing."""
    if offset is not None and type(offset) is pd.DateOffset:
        offset = _named(offset)
    if offset is None:
        return None
    lengths: tuple[float, ...]
    if isinstance(offset, pd.offsets.Tick):
        step = offset.nanos / 1e9
        if step < 1:
            return None
        spans = (_DAY, 7 * _DAY) if step >= _MINUTE else (_MINUTE, _HOUR, _DAY)
        lengths = tuple(span / step for span in (spans if step < _DAY else (7 * _DAY, _YEAR * _DAY)))
    else:
        lengths = tuple(cycle / offset.n for cycle in _calendar_cycles(offset))
    # Rounding a short cycle would lose its phase within a few repeats.
    return tuple(length for length in lengths if length >= 2 and (length >= 20 or length % 1 == 0))


def _named(offset: pd.DateOffset) -> pd.offsets.BaseOffset | None:
    """The named offset of the same length as one such as `DateOffset(months=1, day=30)`."""
    spans = {unit: count for unit, count in offset.kwds.items() if unit.endswith("s")}
    months = spans.pop("months", 0) + 12 * spans.pop("years", 0)
    if months:
        return None if spans else pd.offsets.MonthBegin(offset.n * months)
    return to_offset(offset.n * pd.Timedelta(**spans)) if spans else None


def _calendar_cycles(offset: pd.offsets.BaseOffset) -> tuple[float, ...]:
    """The cycles in the offset's units. A working calendar has as many as it has hours and days."""
    days = int(offset.calendar.weekmask.sum()) if getattr(offset, "calendar", None) else 5
    if isinstance(offset, pd.offsets.BusinessHour):
        minutes = sum(
            (60 * (end.hour - start.hour) + end.minute - start.minute) % (24 * 60)
            for start, end in zip(offset.start, offset.end, strict=True)
        )
        return minutes / 60, days * minutes / 60
    if isinstance(offset, pd.offsets.BusinessDay):
        return days, _YEAR * days / 7
    unit = offset.rule_code.split("-")[0]
    return next((cycles for name, cycles in _CALENDAR_CYCLES.items() if re.fullmatch(name, unit)), ())
