"""Turn dates into covariates: the holidays, and the events on which the history departs from its season."""

from datetime import date

import numpy as np

from ..base.windows import ratio
from .columns import Column
from .events import DAY_OF_MONTH, HOLIDAYS, NamedDays, events_in, fields_of
from .screening import departures, recurring_events, strongest_events

# An event moves a forecast if it falls in the horizon, or this many days or steps before or after it.
_BEFORE, _AFTER = 14, 3
# Fewer days hold too few repeats of any event.
_FEWEST_DAYS = 84
# More events than this in each month are one monthly pattern.
_MOST_MONTHLY = 3
_EPOCH = date(1970, 1, 1).toordinal()


class Dates:
    """The dates of a history of `points` steps and of its horizon, from the first day of each step.

    Events are looked for in units: steps, or whole days where steps are shorter.
    """

    def __init__(self, days: np.ndarray, step_days: float, points: int) -> None:
        self.step_days, self.points = step_days, points
        self.starts, self.unit_of_step, self.stride = days, np.arange(len(days)), 1
        if step_days < 1:
            new = np.append(True, days[1:] > days[:-1])
            self.starts, self.unit_of_step = days[new], new.cumsum() - 1
            self.stride = int(np.median(np.bincount(self.unit_of_step)))
        self.end = int(days[-1]) + max(round(step_days), 1)
        self.years = range(
            date.fromordinal(_EPOCH + days[0]).year, date.fromordinal(_EPOCH + self.end).year + 1
        )

    def unit_of(self, days: np.ndarray) -> np.ndarray:
        """The unit that holds each day, or -1. A working day does not hold the weekend after it."""
        units = self.starts.searchsorted(days, "right") - 1
        return np.where(days == self.starts[units] if self.step_days < 2 else days < self.end, units, -1)

    def near(self, days: np.ndarray) -> np.ndarray:
        """Whether an event on each day could move the forecast."""
        first = self.starts[max(self.unit_of_step[self.points] - _BEFORE, 0)]
        return (days >= first) & (days < self.end + _AFTER * max(self.step_days, 1))


def holiday_columns(target: np.ndarray, dates: Dates, holidays: NamedDays) -> list[Column]:
    """The holidays by name, which share an effect and may each have their own, if one is near."""
    days, names = np.array([day for day, _ in holidays], int), [name for _, name in holidays]
    if dates.step_days > 8 or not dates.near(days).any():  # longer steps nearly always hold one
        return []
    units, numbers = dates.unit_of(days), np.unique(names, return_inverse=True)[1]
    # Of holidays that share a unit, the one that has mattered most names it.
    jumps = np.nan_to_num(_departures(target, dates))
    sums = np.bincount(numbers, np.pad(jumps, (0, len(dates.starts) + 1 - len(jumps)))[units])
    codes, order = np.full(len(dates.starts) + 1, -1.0), np.abs(sums)[numbers].argsort(kind="stable")
    codes[units[order]] = numbers[order]
    return [Column(HOLIDAYS, codes[dates.unit_of_step], categorical=True, pooled=True, stride=dates.stride)]


def event_columns(target: np.ndarray, dates: Dates, holidays: NamedDays, holidays_only: bool) -> list[Column]:
    """A flag for each event that the history shows, if one of them is near."""
    finest = None if holidays_only or dates.step_days > 20 else "day" if dates.step_days < 2 else "week"
    last = dates.unit_of_step[dates.points - 1]
    if dates.starts[last] - dates.starts[0] < _FEWEST_DAYS or not (finest or holidays):
        return []
    jumps, events = _departures(target, dates), events_in(dates.years, finest, holidays)
    days = events.first_day + np.arange(events.matrix.shape[1])
    units = dates.unit_of(days)
    passed = recurring_events(jumps, events.matrix, units, events.thresholds, events.least_repeats)
    if not len(passed) or not (near := (events.matrix @ dates.near(days))[passed] > 0).any():
        return []
    flags, (rows, columns) = np.zeros((len(passed), len(dates.starts) + 1)), events.matrix[passed].nonzero()
    flags[rows, units[columns]] = 1
    seen, jumps = flags[:, : len(jumps)] * ~np.isnan(jumps), np.nan_to_num(jumps)
    chosen, result = strongest_events(jumps, seen, events.thresholds[passed]), []
    if finest == "day" and sum(events.kinds[passed[row]] == DAY_OF_MONTH for row in chosen) > _MOST_MONTHLY:
        _, day, _ = fields_of(dates.starts.astype("M8[D]"))
        past = day[: len(jumps)]
        jumps -= ratio(np.bincount(past, jumps), np.bincount(past))[past]
        chosen = strongest_events(jumps, seen, events.thresholds[passed])
        result.append(
            Column(DAY_OF_MONTH, day[dates.unit_of_step].astype(float), categorical=True, stride=dates.stride)
        )
    elif not near[chosen].any():
        return []
    return result + [
        Column(
            events.kinds[passed[row]],
            flags[row, dates.unit_of_step],
            plain=dates.stride == 1,
            stride=dates.stride,
        )
        for row in chosen
    ]


def _departures(target: np.ndarray, dates: Dates) -> np.ndarray:
    """By unit, with NaN for gaps. Weeks have no season here, since the events are their season."""
    series = target if dates.step_days >= 1 else _daily_means(target, dates.unit_of_step[: dates.points])
    if dates.step_days < 2:
        jumps = departures(series, dates.starts[: len(series)] % 7, 21)
    else:
        period = round(365.25 / dates.step_days) if dates.step_days > 20 else 1
        jumps = departures(series, np.arange(len(series)) % period, 9)
    return np.where(np.isnan(series), np.nan, jumps)


def _daily_means(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """NaN for a day that lacks many of its steps."""
    known = ~np.isnan(values)
    counts = np.bincount(units, known)
    return np.where(
        counts > 0.9 * counts.max() - 1, ratio(np.bincount(units, np.where(known, values, 0)), counts), np.nan
    )
