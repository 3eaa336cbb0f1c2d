"""Check the input, and reduce each history to plain numbers."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .checks import check_period
from .frequency import Frequency, cycles_of, offset_of
from .timeline import is_dated, regularise

Histories: TypeAlias = np.ndarray | Sequence[Any]
Periods: TypeAlias = int | str | Sequence[int | str]
Frequencies: TypeAlias = Frequency | Sequence[Frequency]


class History(NamedTuple):
    """A series as given, with its period (None for automatic) and the cycles that its frequency suggests."""

    name: str
    values: np.ndarray
    period: int | None
    cycles: tuple[float, ...] | None


def read_histories(histories: Histories, period: Periods, freq: Frequencies) -> Iterator[History]:
    """Pair each history with its period and frequency. Arrays are not copied, nor read."""
    count = count_histories(histories)
    periods = [check_period("period", item) for item in _one_or_each("period", period, count)]
    offsets = [offset_of(item) for item in _one_or_each("freq", freq, count)]
    for position, history in enumerate(histories):
        name, offset = f"Series {position}", offsets[position % len(offsets)]
        if isinstance(history, pd.Series) and is_dated(history.index) and len(history):
            axis, rows = regularise(history.index, name, offset)
            values = np.full(len(axis), np.nan)
            values[rows] = to_floats(history, name)
            history, offset = values, axis.freq if offset is None else offset
        yield History(name, _to_array(history, name), periods[position % len(periods)], cycles_of(offset))


def count_histories(histories: Histories) -> int:
    """How many series there are, if `histories` is a collection of series at all."""
    if isinstance(histories, pd.DataFrame):
        raise TypeError("histories is a DataFrame. Pass its series: [frame[column] for column in frame].")
    if isinstance(histories, str | dict) or not hasattr(histories, "__len__"):
        raise TypeError(
            f"histories must be a 2-D array or a sequence of series, not {type(histories).__name__}."
        )
    if not len(histories):
        raise ValueError("histories is empty: there is no series to forecast.")
    return len(histories)


def known_part(values: np.ndarray, name: str, most: int) -> tuple[np.ndarray, int]:
    """At most `most` float64 points, from a number to the last number; and how many NaN follow them."""
    stop = len(values)
    if np.isnan(values[-1]):
        stop -= int(np.isnan(values[::-1]).argmin())
        if stop == len(values):
            raise ValueError(f"{name} is all NaN.")
    part = values[max(stop - most, 0) : stop].astype(np.float64, copy=False)
    if not np.isfinite(part).all():
        if np.isinf(part).any():
            raise ValueError(f"{name} holds inf. Replace it with NaN to have it filled.")
        part = part[np.isnan(part).argmin() :]
    return part, len(values) - stop


def check_columns(values: np.ndarray, names: Sequence[object], owner: str) -> None:
    """Refuse a (time, columns) array of floats that could not be forecast, naming the column."""
    if not np.isfinite(values).all():
        for column, name in zip(values.T, names, strict=True):
            known_part(column, f"{owner}, column {name!r},", len(column))


def to_floats(values: Any, name: str) -> np.ndarray:
    """A float64 array of a pandas object or an array of objects, with NaN for every kind of missing value."""
    array = np.asarray(values)
    if array.dtype.kind == "O":
        array = np.where(pd.isna(array), np.nan, array)
        kind = pd.api.types.infer_dtype(array.ravel())
        if kind in ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"):
            return array.astype(np.float64)
    elif array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    raise TypeError(f"{name} holds text or other values that are not real numbers.")


def _to_array(history: Any, name: str) -> np.ndarray:
    values = np.asarray(history)
    if values.ndim != 1:
        hint = "For one series, pass [history]." if values.ndim == 0 else "Pass each variable as a series."
        raise ValueError(f"{name} must have one dimension, not the shape {values.shape}. {hint}")
    if not len(values):
        raise ValueError(f"{name} is empty.")
    if np.ma.isMaskedArray(history):
        return np.where(history.mask, np.nan, to_floats(values, name))
    return values if values.dtype.kind in "iuf" else to_floats(values, name)


def _one_or_each(name: str, value: Any, count: int) -> Sequence[Any]:
    if not pd.api.types.is_list_like(value):
        return [value]
    if len(value) != count:
        raise ValueError(f"{name} has {len(value)} entries for {count} series.")
    return value
