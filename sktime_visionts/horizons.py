"""Turn sktime's horizons into steps from each instance's end, and steps back into stamps."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sktime.forecasting.base import ForecastingHorizon
from visionts_core.base.checks import MAX_HORIZON, check_count
from visionts_core.data.time_axis import positions_of, stamps_at

from .instances import Instance


def steps_of(fh: ForecastingHorizon, cutoff: pd.Index, instances: Sequence[Instance]) -> np.ndarray:
    """How far each point of the horizon lies past each instance's own end: (instances, points), ascending.

    Stamps are placed on the instance's axis, since sktime can count steps on few calendars.
    """
    points = fh.to_pandas()
    if fh.is_relative and points.dtype.kind in "iu":
        check_count("fh", max(points[-1], -points[0], 1), MAX_HORIZON)
        return np.broadcast_to(points.to_numpy(np.int64), (len(instances), len(points)))
    stamps = fh.to_absolute_index(cutoff) if fh.is_relative else points
    if (kinds := [_kind_of(stamps), _kind_of(cutoff)])[0] != kinds[1]:
        raise ValueError(
            f"fh holds {kinds[0]}, and y is indexed by {kinds[1]}. Pass the same kind, or steps."
        )
    axes = {id(instance.axis): instance.axis for instance in instances}
    positions = {key: positions_of(axis, stamps) for key, axis in axes.items()}
    return np.array([positions[id(instance.axis)] - instance.end for instance in instances])


def _kind_of(stamps: pd.Index) -> str:
    if isinstance(stamps, pd.DatetimeIndex):
        return f"dates {'without' if stamps.tz is None else 'with'} a time zone"
    return f"periods of {stamps.freqstr!r}" if isinstance(stamps, pd.PeriodIndex) else "integers"


def stamps_of(instances: Sequence[Instance], steps: np.ndarray) -> pd.Index:
    """The stamps at `steps`, instance by instance."""
    positions = steps + np.array([instance.end for instance in instances])[:, None]
    by_axis = defaultdict(list)
    for number, instance in enumerate(instances):
        by_axis[id(instance.axis)].append(number)
    first, *others = [
        stamps_at(instances[group[0]].axis, positions[group].ravel()) for group in by_axis.values()
    ]
    if not others:
        return first
    order = np.argsort(np.concatenate(list(by_axis.values())))
    return first.append(others)[np.arange(positions.size).reshape(positions.shape)[order].ravel()]


def forecast_index(index: pd.Index, instances: Sequence[Instance], steps: np.ndarray) -> pd.Index:
    """The index of forecasts at `steps`, for instances that were split from a frame with `index`."""
    stamps = stamps_of(instances, steps)
    if not isinstance(index, pd.MultiIndex):
        return stamps
    keys = index[[instance.row for instance in instances]].remove_unused_levels()
    codes, level = stamps.factorize(sort=True)
    return pd.MultiIndex(
        [*keys.levels[:-1], level],
        [*(each.repeat(steps.shape[1]) for each in keys.codes[:-1]), codes],
        names=index.names,
        verify_integrity=False,
    )
