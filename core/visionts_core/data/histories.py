"""Check the input, and reduce each history to plain numbers."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..base.checks import check_count, check_period
from .covariates import Covariates, check_covariates, read_covariates
from .dates import as_dates
from .frequency import Frequency, cycles_of, offset_of
from .holidays import PlainHolidays
from .time_axis import is_dated, regularise, stamps_at

type Histories = np.ndarray | Sequence[Any]
type Periods = int | str | Sequence[int | str]
type Frequencies = Frequency | Sequence[Frequency]
type Origins = Sequence[Sequence[int] | np.ndarray]
type Tables = np.ndarray | Sequence[Any] | None

_KINDS = "future_covariates", "past_covariates"


class RegularSeries(NamedTuple):
    """A series that is already on a regular time axis, as the adapters hold theirs.

    `values[0]` lies at `axis[start]`, and many series may share one axis. `name` stands in errors.
    """

    values: np.ndarray
    axis: pd.Index
    start: int = 0
    name: str | None = None


class History(NamedTuple):
    """A series as given, with its period (None for automatic) and the cycles that its frequency suggests.

    Where it has stamps, `values[0]` lies at `axis[start]`. The covariates may run on past `values`.
    """

    name: str
    values: np.ndarray
    period: int | None
    cycles: tuple[float, ...] | None
    axis: pd.Index | None = None
    start: int = 0
    future_covariates: Covariates | None = None
    past_covariates: Covariates | None = None
    holidays: PlainHolidays = None

    def before(self, origin: int) -> History:
        """What was known just before the point at `origin`."""
        return self._replace(values=self.values[:origin])


class Inputs(NamedTuple):
    """The arguments of the public methods that describe the series."""

    histories: Histories
    period: Periods = "auto"
    freq: Frequencies = None
    future_covariates: Tables = None
    past_covariates: Tables = None
    origins: Origins | None = None


def read_histories(inputs: Inputs, horizon: int = 0, holidays: PlainHolidays = None) -> Iterator[History]:
    """A history for each series, or for each of its origins. Arrays are not copied, nor read."""
    count = count_histories(inputs.histories)
    periods = [check_period("period", item) for item in _one_or_each("period", inputs.period, count)]
    offsets = [offset_of(item) for item in _one_or_each("freq", inputs.freq, count)]
    tables = {
        kind: _tables(kind, getattr(inputs, kind), count)
        for kind in _KINDS
        if getattr(inputs, kind) is not None
    }
    axes = _Axes()
    for position, series in enumerate(inputs.histories):
        name, offset = f"Series {position}", offsets[position % len(offsets)]
        history = _read(axes.regular(series, name, offset), name, periods[position % len(periods)], offset)
        if holidays is not None:
            if history.axis is None or not is_dated(history.axis):
                raise ValueError(f"holidays needs dates, and {history.name} has none. Give it a dated index.")
            history = history._replace(holidays=holidays)
        points = len(history.values)
        origins = [points]
        if inputs.origins is not None:
            origins = [
                check_count(f"origins of {history.name}", each, points) for each in inputs.origins[position]
            ]
        for kind, each in tables.items():
            if each[position] is not None:
                ahead, owner = (
                    horizon * (kind == "future_covariates"),
                    f"The table of {kind} of {history.name}",
                )
                stamps = _stamps_of(series, history, points + ahead)
                covariates: Any = read_covariates(each[position], stamps, points + ahead, owner)
                if covariates is not None:
                    check_covariates(covariates, stamps, ahead and max(origins, default=0) + ahead, owner)
                history = history._replace(**{kind: covariates})
        yield from [history] if inputs.origins is None else map(history.before, origins)


def count_forecasts(inputs: Inputs) -> int:
    """How many rows the result has."""
    count, origins = count_histories(inputs.histories), inputs.origins
    if origins is None:
        return count
    if not all(map(pd.api.types.is_list_like, _one_or_each("origins", origins, count))):
        raise TypeError(f"origins must hold a sequence of positions for each series, not {origins!r}.")
    return check_count("The number of origins", sum(map(len, origins)))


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
    if isinstance(histories, np.ndarray) and histories.shape[1:] == (1,) and len(histories) > 1:
        raise ValueError(
            f"histories is a column of shape {histories.shape}, but each row is read as a series. For one "
            "series pass histories.T, and for many of one point each, a list."
        )
    return len(histories)


def known_part(values: np.ndarray, name: str, most: int) -> tuple[np.ndarray, int]:
    """At most `most` float64 points, from a number to the last number; and how many NaN follow them."""
    stop = len(values)
    if math.isnan(values[-1]):
        stop -= int(np.isnan(values[::-1]).argmin())
        if stop == len(values):
            raise ValueError(f"{name} is all NaN.")
    part = values[max(stop - most, 0) : stop].astype(np.float64, copy=False)
    if np.count_nonzero(np.isfinite(part)) < len(part):
        if np.isinf(part).any():
            raise ValueError(f"{name} holds inf. Replace it with NaN to have it filled.")
        part = part[np.isnan(part).argmin() :]
    return part, len(values) - stop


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


class _Axes:
    """Remembers the last index that it has read, since the series of a panel often share theirs."""

    def __init__(self) -> None:
        self.index, self.kind = pd.RangeIndex(0), ()
        self.layout: tuple[pd.Index, np.ndarray] | None = None

    def regular(self, series: Any, name: str, offset: pd.offsets.BaseOffset | None) -> Any:
        """A pandas Series with dates as a RegularSeries, and anything else as it is."""
        if not isinstance(series, pd.Series) or not len(index := series.index):
            return series
        kind: Any = len(index), index.dtype, getattr(index, "freq", None), offset
        if kind != self.kind or not index.equals(self.index):
            stamps = as_dates(index, name)
            self.layout = regularise(stamps, name, offset) if is_dated(stamps) else None
            self.index, self.kind = index, kind
        if self.layout is None:
            return series
        axis, rows = self.layout
        values = np.full(len(axis), np.nan)
        values[rows] = to_floats(series.to_numpy(), name)
        return RegularSeries(values, axis)


def _read(series: Any, name: str, period: int | None, offset: pd.offsets.BaseOffset | None) -> History:
    if not isinstance(series, RegularSeries):
        return History(name, _to_array(series, name), period, cycles_of(offset))
    name, offset = series.name or name, getattr(series.axis, "freq", None) if offset is None else offset
    return History(name, _to_array(series.values, name), period, cycles_of(offset), series.axis, series.start)


def _stamps_of(series: Any, history: History, length: int) -> pd.Index | None:
    """The first `length` stamps from the history's start, if it has any to join a table by."""
    if history.axis is not None:
        held = history.axis[history.start : history.start + length]
        onward = history.start + np.arange(len(held), length)
        return held.append(stamps_at(history.axis, onward)) if len(onward) else held
    if isinstance(series, pd.Series) and series.index.dtype.kind in "iu":
        beyond = np.arange(1, length - len(series) + 1)
        if (np.diff(series.index) == 1).all():
            return series.index.append(pd.Index(series.index[-1] + beyond))
    return None


def _tables(kind: str, tables: Any, count: int) -> Sequence[Any]:
    if not isinstance(tables, list | tuple) and not (isinstance(tables, np.ndarray) and tables.ndim == 3):
        raise TypeError(f"{kind} must hold one table for each history. For one history, pass [table].")
    return _one_or_each(kind, tables, count)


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
