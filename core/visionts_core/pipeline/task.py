"""One forecast on its way through the pipeline."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from ..data.histories import History
from ..effects.regression import Regression
from .timeline import Timeline


class Task(NamedTuple):
    """What the network is to paint for a history, and how that becomes its forecast.

    Attributes
    ----------
    observed
        The recent part of the history, from a number to the last number. `steps` counts from its end.
    values
        The end of `observed`, less the effects: the residual that the network sees.
    period, fold_period
        The period that was given or found, and the one that the image is folded by.
    shift, gain, error
        The effects over `steps`. A painted value v forecasts `shift + gain * v`, give or take the
        standard `error` of the effects. That is then cut off at `floor` and `ceiling`.
    rising
        Whether the series is a running total, whose forecast never falls.
    effects
        By name, what each effect adds to the series, for `explain`. Each ends with the last of `steps`.
    outliers
        The positions of the points that were set aside, counted back from the end of `observed`.
    regression
        The effects of covariates and the calendar, which are part of `shift` and `gain`.
    timeline
        The dates, if they can matter. `observed` and `steps` are on its grid.
    picture
        The preset's picture, which decides what the effects have to take out.
    pattern
        The sum of the cycles and growth that `values` lack, to the last of `steps`.
        The network may rescale it.
    """

    history: History
    observed: np.ndarray
    values: np.ndarray
    steps: range
    floor: float
    period: int = 1
    fold_period: int = 1
    shift: np.ndarray | float = 0.0
    gain: np.ndarray | float = 1.0
    error: np.ndarray | float = 0.0
    effects: Mapping[str, np.ndarray] = MappingProxyType({})
    outliers: tuple[int, ...] = ()
    ceiling: float = np.inf
    rising: bool = False
    regression: Regression | None = None
    timeline: Timeline | None = None
    picture: str = "pyramid"
    pattern: np.ndarray | None = None

    @property
    def picks(self) -> np.ndarray | None:
        """Which of `steps` each step of the horizon is. None if they are the same."""
        return None if self.timeline is None else self.timeline.picks

    def on_grid(self, future: np.ndarray) -> np.ndarray:
        """Values along the horizon, at their places in `steps`."""
        if self.picks is None:
            return future
        values = np.full((*future.shape[:-1], len(self.steps)), np.nan)
        values[..., self.picks] = future
        return values

    def without_effects(self, future: np.ndarray | float) -> np.ndarray:
        """The values that the network would have to paint for this future, NaN where none would."""
        gain = np.broadcast_to(self.gain, len(self.steps))
        return (future - self.shift) / np.where(gain > 0, gain, np.nan)


def effects_of(tasks: Sequence[Task]) -> np.ndarray:
    """The shift, gain and error of tasks with one horizon, as (3, series, steps)."""
    effects = np.empty((3, len(tasks), len(tasks[0].steps)))
    for row, task in enumerate(tasks):
        effects[0, row], effects[1, row], effects[2, row] = task.shift, task.gain, task.error
    return effects
