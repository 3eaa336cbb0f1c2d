"""A recent step to a new level, in a history that has made no other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.windows import known_median
from .jumps import Jumps, jump_sizes
from .outliers import DOUBT

# The network follows a step that is older than this many periods and points.
_PERIODS, _POINTS = 3, 24
# The changes before a step that tell the growth, and that the old level was one.
_BEFORE = 10
# A step must dwarf the median swing from one period to the next, or it may be one of them.
_SWINGS = 10


class LevelShift(NamedTuple):
    """The last `age` points of a row lie higher by `size`. That may not last, which adds `error`."""

    row: int
    age: int
    size: float
    error: float


def find_level_shifts(windows: np.ndarray, jumps: Jumps, period: int) -> Iterator[LevelShift]:
    """The steps without which a row has no steep jump, and keeps its season. Sales that stop have none."""
    oldest = _PERIODS * period + _POINTS
    for row in (jumps.steep[:, -oldest:].any(1) & (windows[:, -1] != 0)).nonzero()[0].tolist():
        values, limit = windows[row].copy(), jumps.limits[row]
        steep = jump_sizes(values[None], period)[0] > limit
        age = len(steep) - int(steep.argmax())
        if not 1 < age <= oldest or np.isfinite(values[:-age]).sum() < period + _BEFORE:
            continue
        changes = values[period:] - values[:-period]
        across = changes[-age:][:period] - known_median(changes[-age - _BEFORE : -age])
        size = float(known_median(across))
        values[-age:] -= size
        steady = not (np.abs(across - size) > min(limit, abs(size) / 2)).any()
        swing = known_median(np.abs(changes[:-age] - known_median(changes[:-age])))
        if (
            abs(size) > max(limit / 2, _SWINGS * swing)
            and steady
            and jump_sizes(values[None], period).max() <= limit
        ):
            yield LevelShift(row, age, size, DOUBT * abs(size) / age)
