"""The bounds of a forecast: those that the user gave, else those that the history shows."""

import math
from typing import NamedTuple

import numpy as np

from ..base.windows import without_gaps
from ..distribution.bounds import ceiling_of, heads_through_zero, is_running_total, piles_up
from .presets import Preset


class Bounds(NamedTuple):
    """A forecast stays from `floor` to `ceiling`, and never falls if it is `rising`."""

    floor: float = -math.inf
    ceiling: float = math.inf
    rising: bool = False


def check_within(values: np.ndarray, name: str, preset: Preset) -> None:
    """Refuse a history that leaves the bounds that were given."""
    lower, upper = preset.bounds
    if lower is not None and (lowest := np.nanmin(values)) < lower:
        raise ValueError(f"{name} holds {lowest}, below the lower bound of bounds={preset.bounds}.")
    if upper is not None and (highest := np.nanmax(values)) > upper:
        raise ValueError(f"{name} holds {highest}, above the upper bound of bounds={preset.bounds}.")


def bounds_of(values: np.ndarray, preset: Preset) -> Bounds:
    """For a history that may have gaps."""
    known, (lower, upper) = without_gaps(values), preset.bounds
    lowest = known.item(known.argmin())
    floor, ceiling, rising = _by_evidence(known, lowest) if preset.infers_bounds else Bounds()
    if lower is not None and not (rising and lower > -math.inf):
        floor, rising = lower, False
    if preset.nonnegative and lowest >= 0:
        floor = max(floor, 0.0)
    return Bounds(floor, ceiling if upper is None else upper, rising)


def _by_evidence(values: np.ndarray, lowest: float) -> Bounds:
    if is_running_total(values):
        return Bounds(float(values[-1]), ceiling_of(values), rising=True)
    if lowest == 0 or piles_up(values, lowest):
        floor = lowest
    else:
        floor = 0.0 if lowest > 0 and not heads_through_zero(values) else -math.inf
    return Bounds(floor, ceiling_of(values))
