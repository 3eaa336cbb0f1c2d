"""The units in which events are looked for: steps, or whole days where steps are shorter."""

from datetime import date
from functools import cached_property

import numpy as np

from ..base.windows import ratio

# An event moves a forecast if it falls in the horizon, or this many units before or after it.
_BEFORE, _AFTER = 14, 3
_EPOCH = date(1970, 1, 1).toordinal()


class Units:
    """Those of a history and its horizon, from the first day of each step.

    `starts` holds the first day of each unit, and `means` the history's mean in each that it has reached.
    """

    def __init__(self, history: np.ndarray, days: np.ndarray, step_days: float) -> None:
        self.history, self.steps, self.step_days = history, len(days), step_days
        self.first_steps, self.starts, self.means = np.arange(len(days)), days, history
        if step_days < 1:
            self.first_steps = np.concatenate([[0], (days[1:] > days[:-1]).nonzero()[0] + 1])
            self.starts = days[self.first_steps]
            self.means = _daily_means(history, self.first_steps[self.first_steps < len(history)])
        self.end = int(days[-1]) + max(round(step_days), 1)
        self.years = range(
            date.fromordinal(_EPOCH + int(days[0])).year, date.fromordinal(_EPOCH + self.end).year + 1
        )

    @cached_property
    def of_steps(self) -> np.ndarray:
        """The unit that holds each step."""
        return np.repeat(np.arange(len(self.starts)), np.diff(self.first_steps, append=self.steps))

    @cached_property
    def stride(self) -> int:
        """The steps in a usual unit."""
        return int(np.median(np.bincount(self.of_steps)))

    def of_days(self, days: np.ndarray) -> np.ndarray:
        """The unit that holds each day, or -1. A working day does not hold the weekend after it."""
        first, units = self.starts[0] - 1, np.arange(len(self.starts))
        by_day = np.full(self.end - first + 1, -1)
        if self.step_days < 2:
            by_day[self.starts - first] = units
        else:
            by_day[1:-1] = units.repeat(np.append(self.starts[1:], self.end) - self.starts)
        return by_day.take(days - first, mode="clip")

    def near(self, days: np.ndarray) -> np.ndarray:
        """Whether an event on each day could move the forecast."""
        first = self.starts[max(len(self.means) - _BEFORE, 0)]
        return (days >= first) & (days < self.end + _AFTER * max(self.step_days, 1))


def _daily_means(values: np.ndarray, first_steps: np.ndarray) -> np.ndarray:
    """NaN for a day that lacks many of its steps."""
    known = ~np.isnan(values)
    counts = np.add.reduceat(known, first_steps, dtype=int)
    sums = np.add.reduceat(np.where(known, values, 0), first_steps)
    return np.where(counts > 0.9 * counts.max() - 1, ratio(sums, counts), np.nan)
