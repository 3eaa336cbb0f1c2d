"""Read dates in the forms that people hold them in."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

_QUARTER, _ISO_WEEK, _ISO_DATE = r"\d{4}-?Q[1-4]", r"\d{4}-W\d\d", r"\d{4}[-/]\d\d?([-/]\d\d?([T ].*)?)?"
_THREE_NUMBERS, _UTC_OFFSET = r"\d\d?[-/.]\d\d?[-/.]\d\d", r"(?<=\d)\s?(Z|[-+]\d\d:?\d\d)$"
_MONTH_LAYOUTS = "%b %Y", "%B %Y", "%b-%Y", "%m/%Y", "%m.%Y"
# Numbers such as 20241, 202401 and 20240131: the factor of the year, and the most that may follow it.
_NUMBERED_DATES = {10: 4, 100: 53, 10_000: 1231}


def as_dates(index: pd.Index, name: str) -> pd.Index:
    """A DatetimeIndex or PeriodIndex if the index holds dates in any form, else the index itself."""
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex | pd.RangeIndex | pd.MultiIndex) or not len(index):
        return index
    if isinstance(index, pd.CategoricalIndex):
        return as_dates(pd.Index(index.to_numpy(), name=index.name), name)
    if index.dtype.kind in "iu":
        _refuse_numbered_dates(index, name)
        return index
    if index.dtype.kind == "M":
        return pd.DatetimeIndex(index)
    kind = pd.api.types.infer_dtype(index)
    if kind == "period":
        return pd.PeriodIndex(index)
    if kind in ("date", "datetime", "datetime64"):
        zones = {getattr(stamp, "tzinfo", None) for stamp in index}
        return pd.DatetimeIndex(index) if len(zones) == 1 else _from_text(index.map(str), name)
    return _from_text(index, name) if kind == "string" and len(index.dropna()) else index


def _from_text(index: pd.Index, name: str) -> pd.Index:
    text = index.str.strip()
    first = text.dropna()[0]
    if text.str.fullmatch(_QUARTER).all():
        return pd.PeriodIndex(text, freq="Q")
    if re.fullmatch(_ISO_WEEK, first):
        return _parsed(text + "-1", "%G-W%V-%u", name)
    if re.fullmatch(_ISO_DATE, first):
        return _parsed(text, "ISO8601", name)
    if first.isdigit():  # row numbers, unless all are dates
        layout = {6: "%Y%m", 8: "%Y%m%d"}.get(len(first)) if first.startswith(("19", "20")) else None
        return _parsed(text, layout, name) if layout and _fits(text, layout) else index

    with warnings.catch_warnings(action="ignore"):  # that the other order fits better
        guesses = {guess_datetime_format(first, day_first) for day_first in (False, True)}
    layouts = {layout for layout in guesses if layout and "%Y" in layout}
    layouts |= {layout for layout in _MONTH_LAYOUTS if _fits(pd.Index([first]), layout)}
    if not layouts and not re.match(_THREE_NUMBERS, first):
        return index
    fitting = [layout for layout in layouts if _fits(text, layout)]
    if not layouts or (len(fitting) > 1 and not any("%b" in layout.lower() for layout in fitting)):
        raise ValueError(
            f"{name} has ambiguous dates such as {first!r}: the day or the month may come first. "
            "Convert the index with pd.to_datetime(index, format=...)."
        )
    return _parsed(text, min(fitting or layouts), name)


def _fits(text: pd.Index, layout: str) -> bool:
    return not pd.to_datetime(text, format=layout, errors="coerce", utc=True).hasnans


def _parsed(text: pd.Index, layout: str, name: str) -> pd.DatetimeIndex:
    instants = pd.to_datetime(text, format=layout, errors="coerce", utc=True)
    if (unread := instants.isna() & text.notna()).any():
        raise ValueError(
            f"{name} has an index of dates, but {text[unread][0]!r} is not a date like the first."
        )
    try:
        return pd.to_datetime(text, format=layout)
    except ValueError:  # several UTC offsets, as across a clock change
        clock = pd.to_datetime(text.str.replace(_UTC_OFFSET, "", regex=True), format=layout.replace("%z", ""))
        return clock if len(set(clock.time)) == 1 else instants


def _refuse_numbered_dates(index: pd.Index, name: str) -> None:
    numbers = index.dropna().to_numpy(np.int64)
    for factor, most in _NUMBERED_DATES.items():
        if len(numbers) > 2 and 1800 * factor < numbers.min() and numbers.max() < 2200 * factor:
            within, part = numbers % factor, min(factor, 100)
            jumps = numbers.min() // part < numbers.max() // part
            if jumps and ((within % part > 0) & (within <= most) & (within % part <= 53)).all():
                raise ValueError(
                    f"{name} has an index of numbers such as {numbers[0]} that stand for dates, and so "
                    "do not count its steps. Convert it, as with pd.to_datetime(index, format='%Y%m')."
                )
