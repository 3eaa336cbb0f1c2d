"""Covariates as the regression takes them. Scales and codes come from the history alone."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .smooths import recent_means, soft_kinks

_MOST_LEVELS = 48
# Zeros are a closure if chance would give them this seldom.
_CLOSURE_CHANCE = 1e-3


class Shapes(Enum):
    """What a column's effect may be. The calendar's few days could support nearly any shape by chance."""

    ANY = auto()
    # A level, a shape of the day, and the days on each side: no long lags, means or interactions.
    DAYS = auto()
    # Only that a day follows the week's day off.
    DAY_OFF = auto()
    # One size, for an event that has passed a test of its own.
    CONSTANT = auto()


class Column(NamedTuple):
    """A covariate over a history and its horizon, with NaN for gaps.

    A `categorical` one holds codes, with -1 for an empty cell. If it is `pooled`, a code that the history
    lacks shares the effect of the others. Its leads and lags count in units of `stride` steps. One that is
    not `known` has no values over the horizon.
    """

    name: str
    values: np.ndarray
    categorical: bool = False
    known: bool = True
    pooled: bool = False
    shapes: Shapes = Shapes.ANY
    stride: int = 1

    @property
    def plain(self) -> bool:
        """Whether the effect is one constant."""
        return self.shapes is Shapes.CONSTANT

    @property
    def refinable(self) -> bool:
        """Whether the effect may spread to neighbours in time, and vary with the season."""
        return self.known and self.shapes in (Shapes.ANY, Shapes.DAYS)


@dataclass(frozen=True)
class Encoded:
    """A column in float32. Its effect is stated relative to the points of the history at `reference`.

    `signal` is the standardised number, or for a `flag` whether the value is other than the usual one.
    `levels` has a row for each of several such values. `period` is the target's.
    """

    column: Column
    signal: np.ndarray
    flag: bool
    levels: np.ndarray
    reference: np.ndarray
    period: int

    @cached_property
    def curves(self) -> np.ndarray:
        """The bends that a straight line may get. Every fit to the target or its logs shares them."""
        return soft_kinks(self.signal, len(self.reference), 5)

    @cached_property
    def averages(self) -> np.ndarray:
        """The signal's recent means, from the fastest to the slowest."""
        return recent_means(self.signal, len(self.reference), self.period)


def encode(column: Column, observed: np.ndarray, period: int) -> Encoded | None:
    """None if the column does not vary over the points of the history at which the target is `observed`."""
    values, points = column.values, len(observed)
    seen = values[:points][observed]
    distinct, first, counts = np.unique(seen[~np.isnan(seen)], return_index=True, return_counts=True)
    if len(distinct) < 2:
        return None
    by_count, no_levels = distinct[np.lexsort((first, -counts))], np.empty((0, len(values)), np.float32)
    if column.categorical:
        unusual = by_count[1:][by_count[1:] >= 0]
        if not 0 < len(unusual) <= len(seen) / 2:  # free text and row ids hardly repeat
            return None
        levels = (values == unusual[:_MOST_LEVELS, None]).astype(np.float32)
        signal = values >= 0 if column.pooled else np.isin(values, unusual)
        levels = levels if len(levels) > 1 else no_levels
        return Encoded(column, signal.astype(np.float32), True, levels, ~signal[:points], period)

    # A few wild values must not set the scale.
    trim = -(-len(distinct) // 100) if len(distinct) > 20 else 0
    low, high = distinct[trim], distinct[-1 - trim]
    values = np.clip((values - low) / (high - low), -1, 2)
    history = values[:points][observed & ~np.isnan(values[:points])]
    mean, deviation = history.mean(), history.std()
    values = values.clip(history.min() - deviation, history.max() + deviation)
    if (gaps := np.isnan(values)).any():
        values = np.interp(np.arange(len(values)), np.flatnonzero(~gaps), values[~gaps])
    if len(distinct) == 2:
        values = values if by_count[0] == low else 1 - values
        reference = column.values[:points] == (0 if 0 in distinct else by_count[0])
        return Encoded(column, values.astype(np.float32), True, no_levels, reference, period)
    zeros = column.values[:points] == 0  # no discount, no rain
    reference = zeros if zeros.mean() > 0.2 else observed
    signal = ((values - mean) / deviation).astype(np.float32)
    return Encoded(column, signal, False, no_levels, reference, period)


def closures(column: Column, target: np.ndarray) -> np.ndarray:
    """Where a column has a value at which the target has always been zero, such as a shop's closed flag."""
    values, zero = column.values, target == 0
    closed, active = np.zeros(len(values), bool), np.abs(target) > 0
    for candidate in [values, values >= 0] if column.pooled else [values]:
        history = candidate[: len(target)]
        # A run of zeros counts once, since it may have another cause.
        starts = zero & np.append(True, history[1:] != history[:-1])
        levels, spells = np.unique(history[starts], return_counts=True)
        levels = levels[(spells > 1) & (np.mean(zero) ** spells < _CLOSURE_CHANCE)]
        closed |= np.isin(candidate, levels[~np.isin(levels, history[active])])
    return closed
