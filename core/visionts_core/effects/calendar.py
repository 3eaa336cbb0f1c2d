"""Turn dates into covariates: the holidays, and the events on which the history departs from its season."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..base.windows import ratio
from .columns import Column, Shapes
from .departures import departures
from .events import DAY_OF_MONTH, HOLIDAYS, Events, NamedDays, events_in, fields_of
from .screening import recurring_events, stand_out, strongest_events
from .units import Units

# Fewer days hold too few repeats of any event.
_FEWEST_DAYS = 84
# More events than this in each month are one monthly pattern.
_MOST_MONTHLY = 3


def calendar_columns(
    batch: Sequence[Units], holidays: NamedDays, holidays_only: bool
) -> Iterator[tuple[list[Column], list[Column]]]:
    """For histories of one step and the same years: the columns of the events, and of the holidays."""
    step, years = batch[0].step_days, batch[0].years
    finest = None if holidays_only or step > 20 else "day" if step < 2 else "week"
    all_jumps, events = _departures(batch), events_in(years, finest, holidays)
    held, repeats = [units.of_days(events.days) for units in batch], events.least_repeats(2 <= step <= 20)
    passed = recurring_events(all_jumps, held, events.matrix, events.thresholds, repeats)
    for units, jumps, numbers in zip(batch, all_jumps, passed, strict=True):
        yield (
            _event_columns(units, jumps, events, numbers) if len(numbers) else [],
            _holiday_columns(units, jumps, holidays) if holidays else [],
        )


def _holiday_columns(units: Units, jumps: np.ndarray, holidays: NamedDays) -> list[Column]:
    """The holidays by name, which share an effect and may each have their own, if one is near.

    Unless they stand out in the history, they can be days off and no more.
    """
    days, names = np.array([day for day, _ in holidays], int), [name for _, name in holidays]
    if units.step_days > 8 or not units.near(days).any():  # longer steps nearly always hold one
        return []
    held, numbers = units.of_days(days), np.unique(names, return_inverse=True)[1]
    # Of holidays that share a unit, the one that has mattered most names it.
    sums = np.bincount(numbers, np.pad(np.nan_to_num(jumps), (0, len(units.starts) + 1 - len(jumps)))[held])
    codes, order = np.full(len(units.starts) + 1, -1.0), np.abs(sums)[numbers].argsort(kind="stable")
    codes[held[order]] = numbers[order]
    shapes = Shapes.DAYS if stand_out(jumps, codes[: len(jumps)] >= 0) else Shapes.DAY_OFF
    values = codes[units.of_steps]
    return [Column(HOLIDAYS, values, categorical=True, pooled=True, shapes=shapes, stride=units.stride)]


def _event_columns(units: Units, jumps: np.ndarray, events: Events, passed: np.ndarray) -> list[Column]:
    """A flag for each of the events that `passed` and that the others do not explain, if one is near."""
    days = [events.days_of(number) for number in passed]
    near = np.array([units.near(each).any() for each in days])
    if not near.any() or units.starts[len(jumps) - 1] - units.starts[0] < _FEWEST_DAYS:
        return []
    flags = np.zeros((len(passed), len(units.starts) + 1))
    flags[np.arange(len(days)).repeat([len(each) for each in days]), units.of_days(np.concatenate(days))] = 1
    seen, jumps = flags[:, : len(jumps)] * ~np.isnan(jumps), np.nan_to_num(jumps)
    chosen, result = strongest_events(jumps, seen, events.thresholds[passed]), []
    kinds, stride = [events.kinds[number] for number in passed], units.stride
    if units.step_days < 2 and sum(kinds[row] == DAY_OF_MONTH for row in chosen) > _MOST_MONTHLY:
        _, day, _ = fields_of(units.starts.astype("M8[D]"))
        past = day[: len(jumps)]
        jumps -= ratio(np.bincount(past, jumps), np.bincount(past))[past]
        chosen = strongest_events(jumps, seen, events.thresholds[passed])
        values = day[units.of_steps].astype(float)
        result.append(Column(DAY_OF_MONTH, values, categorical=True, shapes=Shapes.DAYS, stride=stride))
    elif not near[chosen].any():
        return []
    shapes = Shapes.CONSTANT if stride == 1 else Shapes.DAYS
    return result + [
        Column(kinds[row], flags[row, units.of_steps], shapes=shapes, stride=stride) for row in chosen
    ]


def _departures(batch: Sequence[Units]) -> list[np.ndarray]:
    """By unit. Weeks have no season here, since the events are their season."""
    step, means = batch[0].step_days, [units.means for units in batch]
    if step < 2:
        return departures(means, [units.starts[: len(units.means)] % 7 for units in batch], 21)
    period = round(365.25 / step) if step > 20 else 1
    return departures(means, [np.arange(len(each)) % period for each in means], 9)
