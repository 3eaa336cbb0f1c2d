"""Put a dated history on the grid of the wall clock and the working week, where seasons keep their phase."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.clock import read_clock, step_days
from ..data.histories import History
from ..data.time_axis import is_dated
from ..effects.local_time import follows_the_sun
from .presets import Preset

# A longer horizon would leave the dates that pandas and the holidays package know.
_MOST_DAYS = 36_525
# Hourly data needs more points than the picture does to show a yearly event.
_YEARS_POINTS = 36_000


class Timeline(NamedTuple):
    """The latest points of a history on that grid.

    `days` holds the first local day of each slot, and runs on over the horizon. `slots` holds the slot of
    each of these points and of each step of the horizon. It is None if the grid is the history's own axis.
    """

    values: np.ndarray
    days: np.ndarray
    step_days: float
    slots: np.ndarray | None = None

    @property
    def horizon(self) -> int:
        """The slots that the horizon spans."""
        return len(self.days) - len(self.values)

    @property
    def picks(self) -> np.ndarray | None:
        """Which of those slots each step of the horizon is."""
        return None if self.slots is None else self.slots[self.slots >= len(self.values)] - len(self.values)


def timeline_of(history: History, points: int, horizon: int, preset: Preset, regrid: bool) -> Timeline | None:
    """At least `points` points, or None where no date can matter. Only holidays matter to monthly steps."""
    axis, end = history.axis, history.start + len(history.values)
    if (
        axis is None
        or not (preset.all_effects or history.holidays)
        or not is_dated(axis)
        or axis.freq is None
    ):
        return None
    length = step_days(axis.freq)
    if length > (100 if history.holidays else 20) or horizon * length > _MOST_DAYS:
        return None
    if length < 1 and length * _YEARS_POINTS > 366 and not preset.context_length:
        points += _YEARS_POINTS
    values = history.values[-points:]
    days, skipped = read_clock(axis, end - len(values), end + horizon)
    clock_changes = isinstance(axis.freq, pd.offsets.Tick)
    if (
        skipped is None
        or not regrid
        or (clock_changes and follows_the_sun(values, skipped, round(1 / length)))
    ):
        return Timeline(values, days, length)

    slots, points = np.arange(len(days)) + skipped, len(values)
    # An hour that comes twice has one slot. The origin may fall between its two passes.
    last = max(slots[points - 1], 0)
    slots = np.append(slots[:points].clip(0, last), np.maximum(slots[points:], last + 1))
    rows = rows_of(slots)
    values = values[rows[: last + 1]].astype(float)
    days, inserted = days[rows], np.arange(len(rows)) - slots[rows]
    if not clock_changes:  # a holiday is a gap, where a skipped hour just repeats the one before
        values[inserted[: last + 1] > 0] = np.nan
    return Timeline(values, days + inserted * (length >= 1), length, slots)


def rows_of(slots: np.ndarray) -> np.ndarray:
    """For each slot, the last point that falls on it or before it."""
    rows = np.zeros(slots.max() + 1, int)
    np.maximum.at(rows, slots, np.arange(len(slots)))
    return np.maximum.accumulate(rows)
