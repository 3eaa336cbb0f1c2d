"""Split sktime's frames into series on regular time axes, and date their forecasts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sktime.forecasting.base import ForecastingHorizon
from visionts_core.base.checks import MAX_HORIZON, check_count
from visionts_core.data.time_axis import positions_of, regularise, stamps_at


class Instance(NamedTuple):
    """One instance of a frame. `values` is (time, columns), and its last row lies at `end` on `axis`.

    Instances on the same time steps share one `axis` object. `row` is one of its rows in the frame.
    """

    key: tuple
    row: int
    axis: pd.Index
    end: int
    values: np.ndarray

    @property
    def name(self) -> str:
        return _name(self.key)

    @property
    def freq(self) -> pd.offsets.BaseOffset | None:
        return getattr(self.axis, "freq", None)


def times_of(frame: pd.DataFrame) -> pd.Index:
    """The time stamp of each row."""
    return frame.index.get_level_values(-1)


def frequency_of(frame: pd.DataFrame) -> pd.offsets.BaseOffset | None:
    """The frequency of a frame's dates, going by its longest instance."""
    index = frame.index
    if not isinstance(index, pd.MultiIndex):
        return getattr(regularise(index, "y")[0], "freq", None)
    numbers = _instance_numbers(index)
    longest = index[numbers == np.bincount(numbers).argmax()]
    hint = getattr(index.levels[-1], "freq", None)
    return getattr(regularise(longest.get_level_values(-1), _name(longest[0][:-1]), hint)[0], "freq", None)


def split(frame: pd.DataFrame, freq: pd.offsets.BaseOffset | None) -> list[Instance]:
    """The instances in order of first appearance, with NaN for their missing rows."""
    index, values = frame.index, frame.to_numpy(np.float64, na_value=np.nan)
    if not isinstance(index, pd.MultiIndex):
        return [_lay_out((), 0, *regularise(index, "y", freq), values)]

    times = times_of(frame)
    codes, stamps = times.factorize(sort=True, use_na_sentinel=False)
    try:
        axis, positions = regularise(stamps, "y", freq)
        shared = getattr(axis, "freq", None) == freq
    except ValueError:  # each instance may be regular all the same, and if not its error will name it
        shared = False

    numbers = _instance_numbers(index)
    order = np.lexsort((codes, numbers))
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    instances = []
    for key, rows in zip(index[order[starts]], np.split(order, starts[1:]), strict=True):
        if shared and (len(rows) == 1 or np.diff(positions[codes[rows]]).min() == 1):
            place = axis, positions[codes[rows]]
        else:
            place = regularise(times[rows], _name(key[:-1]), freq)
        instances.append(_lay_out(key[:-1], rows[0], *place, values[rows]))
    return instances


def merge(history: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Both frames by time stamp. Where both have a value, the new one wins."""
    if history.shape[1] == new.shape[1] == 1:
        history = history.set_axis(new.columns, axis=1)
    if set(history.columns) != set(new.columns):
        raise ValueError(
            f"y has the columns {list(new.columns)}, but was fitted with {list(history.columns)}."
        )
    if not new.index.is_unique:
        raise ValueError(f"y has the duplicate time stamp {new.index[new.index.duplicated()][0]}.")
    first_stamps = times_of(history.iloc[:1]).append(times_of(new.iloc[:1]))
    if history.index.nlevels != new.index.nlevels or first_stamps.dtype == object:
        raise ValueError("y must have the same kind of index as in fit, with the same levels and time zone.")
    both = pd.concat([history[new.columns], new.rename_axis(history.index.names)])
    if both.index.is_unique:
        return both
    return both.groupby(level=list(range(both.index.nlevels)), sort=False, observed=True, dropna=False).last()


def steps_of(fh: ForecastingHorizon, cutoff: pd.Index, instances: Sequence[Instance]) -> np.ndarray:
    """How far each point of the horizon lies from each instance's own end: (instances, points), from 1."""
    relative = fh.to_relative(cutoff).to_pandas()
    if relative.dtype.kind in "iu":
        check_count("fh", relative.max(), MAX_HORIZON)
        if fh.is_relative:
            return np.broadcast_to(relative.to_numpy(), (len(instances), len(relative)))
    stamps = fh.to_absolute_index(cutoff)
    axes = {id(instance.axis): instance.axis for instance in instances}
    positions = {key: positions_of(axis, stamps) for key, axis in axes.items()}
    return np.array([positions[id(instance.axis)] - instance.end for instance in instances])


def future_index(index: pd.Index, instances: Sequence[Instance], steps: np.ndarray) -> pd.Index:
    """The index of forecasts at `steps`, for instances that were split from a frame with `index`."""
    positions = steps + np.array([[instance.end] for instance in instances])
    by_axis: dict[int, list[int]] = {}
    for number, instance in enumerate(instances):
        by_axis.setdefault(id(instance.axis), []).append(number)
    first, *others = [
        stamps_at(instances[group[0]].axis, positions[group].ravel()) for group in by_axis.values()
    ]
    if not isinstance(index, pd.MultiIndex):
        return first
    order = np.argsort(np.concatenate(list(by_axis.values())))
    times = first.append(others)[np.arange(positions.size).reshape(positions.shape)[order].ravel()]
    keys = index[np.repeat([instance.row for instance in instances], steps.shape[1])]
    levels = [keys.get_level_values(level) for level in range(index.nlevels - 1)]
    return pd.MultiIndex.from_arrays([*levels, times], names=index.names)


def _instance_numbers(index: pd.MultiIndex) -> np.ndarray:
    """Number each row's instance, in order of first appearance."""
    numbers = np.zeros(len(index), np.int64)
    for level, codes in zip(index.levels[:-1], index.codes, strict=False):
        numbers, _ = pd.factorize(numbers * (len(level) + 1) + codes)
    return numbers


def _lay_out(key: tuple, row: int, axis: pd.Index, positions: np.ndarray, values: np.ndarray) -> Instance:
    start, end = positions.min(), positions.max()
    laid_out = np.full((end - start + 1, values.shape[1]), np.nan)
    laid_out[positions - start] = values
    return Instance(key, row, axis, end, laid_out)


def _name(key: tuple) -> str:
    return f"Instance {', '.join(map(str, key))} of y" if key else "y"
