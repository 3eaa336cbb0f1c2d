"""The holidays that a user names: those of a country, or dates of their own."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

type Holidays = str | Collection[Any] | None
# A country code, or the name of each ISO date. Plain values, so that they pickle safely.
type PlainHolidays = str | dict[str, str] | None


def check_holidays(holidays: Holidays) -> PlainHolidays:
    """Reduce the `holidays` parameter to plain values."""
    if holidays is None:
        return None
    if getattr(holidays, "expand", False) and (country := getattr(holidays, "country", None)):
        # An object of the holidays package is empty until it is asked about a year.
        holidays = "-".join(filter(None, [country, getattr(holidays, "subdiv", None)]))
    if isinstance(holidays, str):
        _country_year(holidays, 2000)
        return holidays
    try:
        if any(isinstance(day, int | float | np.number) for day in holidays):
            raise TypeError("a number is no date")
        days = [pd.to_datetime(day, format="ISO8601") if isinstance(day, str) else day for day in holidays]
        dates = [f"{day.year:04}-{day.month:02}-{day.day:02}" for day in map(_to_day, days)]
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"holidays must be a country code such as 'DE' or 'US-CA', or a collection of dates such as "
            f"'2024-12-25', not {holidays!r:.200}."
        ) from error
    names = map(str, holidays.values()) if isinstance(holidays, Mapping) else [""] * len(dates)
    return dict(zip(dates, names, strict=True))


def holidays_in(holidays: PlainHolidays, years: range) -> tuple[tuple[int, str], ...]:
    """The day, counted from 1970, and the name of each holiday: at least those of these years."""
    if isinstance(holidays, str):
        return tuple(holiday for year in years for holiday in _country_year(holidays, year))
    return _numbered(holidays) if holidays else ()


def _numbered(names: Mapping[Any, str]) -> tuple[tuple[int, str], ...]:
    return tuple(
        sorted(zip(np.array(list(names), "M8[D]").astype(int).tolist(), names.values(), strict=True))
    )


def _to_day(day: Any) -> pd.Timestamp:
    stamp = day.start_time if isinstance(day, pd.Period) else pd.Timestamp(day)
    if stamp is pd.NaT:
        raise ValueError("a date is missing")
    return stamp


@lru_cache(maxsize=4096)
def _country_year(code: str, year: int) -> tuple[tuple[int, str], ...]:
    from holidays import country_holidays  # slow to import

    country, _, subdivision = code.partition("-")
    try:
        days = country_holidays(country.upper(), subdivision or None, years=year, language="en_US")
    except NotImplementedError as error:
        raise ValueError(
            f"holidays must be a country code such as 'DE' or 'US-CA', not {code!r}: {error}."
        ) from error
    return tuple((day, name) for day, names in _numbered(days) for name in names.split("; "))
