"""The recurring events of the calendar, as a sparse matrix of (event, day)."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from dateutil.easter import easter
from scipy import sparse

HOLIDAYS = "calendar: holidays"
DAY_OF_MONTH = "calendar: day of the month"
_WEEKDAY = "calendar: weekday of the month"
# Events this likely to matter need no repeat to be believed.
_LIKELY = 0.01
# Christmas and the turn of the year, as 100 * month + day.
_YEAR_END = {1225: 2 * _LIKELY, 101: 1.5 * _LIKELY, 1224: _LIKELY, 1226: _LIKELY, 1231: _LIKELY}
# Carnival, Holy Week and the days after it, Ascension, Whitsun and Corpus Christi, in days from Easter.
_FEASTS = np.array([-48, -47, *range(-7, 3), 39, 49, 50, 60])
_AROUND_HOLIDAYS = np.arange(-3, 4)

# Each holiday's day and name.
NamedDays = tuple[tuple[int, str], ...]


class Events(NamedTuple):
    """`matrix` spans `days`. Each event has the name of its kind, and the p-value that it needs."""

    days: np.ndarray
    matrix: sparse.csr_array
    kinds: list[str]
    thresholds: np.ndarray

    def days_of(self, number: int) -> np.ndarray:
        """The days of one event. Indexing the matrix would take far longer."""
        return self.days[self.matrix.indices[self.matrix.indptr[number] : self.matrix.indptr[number + 1]]]

    def least_repeats(self, weekly: bool) -> np.ndarray:
        """One week does not tell which of its days mattered, so there only Christmas needs no repeat."""
        return np.where(self.thresholds < (_YEAR_END[1225] if weekly else _LIKELY), 2, 1)


class _Kind(NamedTuple):
    """The event `codes[i]` falls on `days[i]`."""

    name: str
    codes: np.ndarray
    days: np.ndarray
    thresholds: np.ndarray | float


@lru_cache(maxsize=32)
def events_in(years: range, finest: str | None, holidays: NamedDays) -> Events:
    """The holidays, and the events that steps of a "day" or a "week" can show, if `finest` is either."""
    days = np.arange(*(np.datetime64(f"{year:04}-01-01") for year in (years.start, years.stop)))
    kinds = [*(_by_date(days, years) if finest else ()), *(_by_weekday(days) if finest == "day" else ())]
    first, rows, columns, names, thresholds = int(days[0].astype(int)), [], [], list[str](), []
    for kind in [*kinds, _around(holidays)]:
        _, examples, numbers = np.unique(kind.codes, return_index=True, return_inverse=True)
        rows.append(len(names) + numbers)
        columns.append(kind.days.astype(int) - first)
        thresholds.append(np.broadcast_to(kind.thresholds, len(numbers))[examples])
        names += [kind.name] * len(examples)
    row, column = np.concatenate(rows), np.concatenate(columns)
    inside = (column >= 0) & (column < len(days))
    ones = np.ones(inside.sum(), np.float32)
    matrix = sparse.csr_array((ones, (row[inside], column[inside])), (len(names), len(days)))
    return Events(days.astype(int), matrix, names, np.concatenate(thresholds))


def _by_date(days: np.ndarray, years: range) -> Iterator[_Kind]:
    month, day, _ = fields_of(days)
    dates = 100 * month + day
    odds = np.select([dates == date for date in _YEAR_END], list(_YEAR_END.values()), 1e-4)
    yield _Kind("calendar: date", dates, days, odds)
    yield _Kind(DAY_OF_MONTH, day, days, np.where(np.isin(day, (1, 15)), 2e-3, 3e-4))
    feasts = np.array([easter(year) for year in years], "M8[D]").astype(int)[:, None] + _FEASTS
    yield _Kind("calendar: Easter", np.tile(_FEASTS, len(years)), feasts.ravel(), 1e-3)


def _by_weekday(days: np.ndarray) -> Iterator[_Kind]:
    (month, day, left), weekday = fields_of(days), (days.astype(int) + 3) % 7
    ends = left < 3
    yield _Kind(DAY_OF_MONTH, left[ends], days[ends], 1e-3)
    # A payday that falls on a weekend moves to the Friday before it or the Monday after.
    for roll in ("backward", "forward"):
        moved = np.busday_offset(days, 0, roll)
        yield _Kind(DAY_OF_MONTH, np.where(left, day, 31), moved, 1e-4)
    for offset in (1, 2):
        firsts, lasts = days[day == 1], days[left == 0]
        for moved in (
            np.busday_offset(firsts, offset, "forward"),
            np.busday_offset(lasts, -offset, "backward"),
        ):
            yield _Kind(DAY_OF_MONTH, np.zeros(len(moved)), moved, 1e-4)
    # The third Friday, the last Monday of May, and the day after the fourth Thursday of November.
    nth, last = 7 * ((day - 1) // 7) + weekday, left < 7
    for yearly, threshold in [(0, 1e-4), (100 * month, 3e-5)]:
        yield _Kind(_WEEKDAY, yearly + nth, days, threshold)
        yield _Kind(_WEEKDAY, (yearly + weekday)[last], days[last], threshold)
    yield _Kind(_WEEKDAY, 100 * month + nth, days.astype(int) + 1, 1e-5)


def _around(holidays: NamedDays) -> _Kind:
    _, names = np.unique([name for _, name in holidays], return_inverse=True)
    days = np.array([day for day, _ in holidays], int)[:, None] + _AROUND_HOLIDAYS
    codes = len(_AROUND_HOLIDAYS) * names[:, None] + _AROUND_HOLIDAYS
    odds = np.tile(np.where(_AROUND_HOLIDAYS, 1e-3, _LIKELY), len(names))
    return _Kind(HOLIDAYS, codes.ravel(), days.ravel(), odds)


def fields_of(days: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The month, the day of the month, and the days that are left of the month."""
    months = days.astype("M8[M]")
    left = (months + np.timedelta64(1, "M") - days).astype(int) - 1
    return months.astype(int) % 12 + 1, (days - months).astype(int) + 1, left
