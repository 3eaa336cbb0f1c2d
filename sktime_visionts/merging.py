"""Merge new rows of y or X into those held, by instance, stamp and column name."""

import pandas as pd

from .instances import time_level


def merge_targets(history: pd.DataFrame, y: pd.DataFrame) -> pd.DataFrame:
    """The history with the rows of y, which has the same variables."""
    if history.shape[1] == y.shape[1] == 1:
        history = history.set_axis(y.columns, axis=1)
    elif set(history.columns) == set(y.columns):
        history = history[y.columns]
    else:
        raise ValueError(f"y has the columns {list(y.columns)}, but was fitted with {list(history.columns)}.")
    return _merge(history, y, "y")


def merge_covariates(held: pd.DataFrame | None, X: pd.DataFrame | None) -> pd.DataFrame | None:
    """The covariates held, with the rows of X. A column of numbers or of categories stays one."""
    if held is None or X is None:
        return held if X is None else X.copy()
    both = _merge(held, X, "X")
    for column, dtype in held.dtypes.items():
        if both[column].dtype != dtype:
            both[column] = _like_held(both[column], held[column], X.get(column))
    return both


def _like_held(both: pd.Series, held: pd.Series, new: pd.Series | None) -> pd.Series:
    """A merged column in one kind of value. Else the new 1 would be another category than the "1" held."""
    values = held.cat.categories if held.dtype == "category" else held
    text = pd.api.types.infer_dtype(values) == "string"
    new_numbers = new is not None and new.dtype.kind in "biuf" and new.notna().any()
    if held.dtype.kind not in "biuf" and not (text and new_numbers):
        return both.astype("category") if held.dtype == "category" else both
    try:
        numbers = pd.to_numeric(both.astype(object)).astype("float64")
    except (TypeError, ValueError) as error:
        kind = "text" if text else "numbers"
        raise ValueError(f"Column {both.name!r} of X held {kind}, and now does not: {error}.") from error
    are_codes = held.dtype == "category" or (text and not (numbers % 1).any())
    return numbers.astype("category") if are_codes else numbers


def same_kind_of_stamps(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether both are indexed by integers, by the same periods, or by dates in the same time zone."""
    ours, theirs = time_level(one.index), time_level(other.index)
    return ours.dtype == theirs.dtype or ours[:1].append(theirs[:1]).dtype != object


def _merge(held: pd.DataFrame, new: pd.DataFrame, name: str) -> pd.DataFrame:
    """Where both have a value, the new one wins."""
    if not new.index.is_unique:
        raise ValueError(f"{name} has the duplicate time stamp {new.index[new.index.duplicated()][0]}.")
    if held.index.nlevels != new.index.nlevels or not same_kind_of_stamps(held, new):
        raise ValueError(
            f"{name} must have the same kind of index as in fit, with the same levels and time zone."
        )
    both = pd.concat([held, new.rename_axis(held.index.names)])
    if both.index.is_unique:
        return both
    return both.groupby(level=list(range(both.index.nlevels)), sort=False, observed=True, dropna=False).last()
