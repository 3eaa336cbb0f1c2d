"""Read the stamps of y and X, and check that an X belongs to its y."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
from visionts_core.data.dates import as_dates

from .instances import time_level, times_of
from .merging import same_kind_of_stamps


def with_dates(data: Any, name: str) -> Any:
    """A Series or frame with true dates, where it had them as text, objects or Arrow stamps."""
    index, level = data.index, time_level(data.index)
    if level.hasnans or (index.nlevels > 1 and (index.codes[-1] < 0).any()):
        raise ValueError(f"{name} has a missing time stamp (NaT).")
    if as_dates(level, name) is level:
        return data
    stamps = as_dates(times_of(data), name)
    keys = [index.get_level_values(number) for number in range(index.nlevels - 1)]
    return data.set_axis(pd.MultiIndex.from_arrays([*keys, stamps]) if keys else stamps)


def aligned_with(X: pd.DataFrame, y: pd.DataFrame) -> pd.DataFrame:
    """X with y's levels and time zone. It has rows for each instance, or one set of rows that all share."""
    if X.index.names != y.index.names and set(X.index.names) == set(y.index.names) - {None}:
        X = X.reorder_levels(y.index.names) if X.index.nlevels > 1 else X
    X = with_dates(X, "X")
    if not X.index.is_unique:
        raise ValueError(f"X has the duplicate time stamp {X.index[X.index.duplicated()][0]}.")
    if not X.columns.is_unique:
        raise ValueError(f"X has the duplicate column {X.columns[X.columns.duplicated()][0]!r}.")
    if X.index.nlevels not in (1, y.index.nlevels):
        raise ValueError(f"X must be indexed by time alone, or by y's levels {list(y.index.names)}.")
    ours, theirs = (getattr(time_level(each.index), "tz", None) for each in (y, X))
    if ours and theirs and ours != theirs:
        X = X.tz_convert(ours, level=X.index.nlevels - 1)
    if not same_kind_of_stamps(X, y):
        raise ValueError(
            f"X is joined to y by stamp, so both need the same kind of index. X starts at {X.index[0]!r}, "
            f"and y at {y.index[0]!r}."
        )
    return X


def check_first(X: pd.DataFrame, y: pd.DataFrame, past_columns: list[Hashable]) -> None:
    """Refuse the first X that a forecaster is to hold if it is not the one meant."""
    if unknown := [column for column in past_columns if column not in X.columns]:
        raise ValueError(f"past_columns names {unknown}, but X has the columns {list(X.columns)}.")
    rows = y.index if X.index.nlevels > 1 else y.index.get_level_values(-1)
    if not X.index.equals(rows) and not rows.isin(X.index).any():
        raise ValueError(f"X and y have no row in common. X starts at {X.index[0]}, and y at {y.index[0]}.")
