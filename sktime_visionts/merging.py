"""Merge new rows of y or X into those held, by instance, stamp and column name."""

import pandas as pd

from .instances import times_of


def merge_targets(history: pd.DataFrame, y: pd.DataFrame) -> pd.DataFrame:
    """The history with the rows of y, which has the same variables."""
    if history.shape[1] == y.shape[1] == 1:
        history = history.set_axis(y.columns, axis=1)
    if set(history.columns) != set(y.columns):
        raise ValueError(f"y has the columns {list(y.columns)}, but was fitted with {list(history.columns)}.")
    return _merge(history[y.columns], y, "y")


def merge_covariates(held: pd.DataFrame | None, X: pd.DataFrame | None) -> pd.DataFrame | None:
    """The covariates held, with the rows of X. A column of numbers or of categories stays one."""
    if held is None or X is None:
        return held if X is None else X.copy()
    both = _merge(held, X, "X")
    for column, dtype in held.dtypes.items():
        if both[column].dtype == dtype:
            continue
        if dtype == "category":
            both[column] = both[column].astype("category")
        elif dtype.kind in "biuf":
            try:
                both[column] = pd.to_numeric(both[column].astype(object)).astype("float64")
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"Column {column!r} of X held numbers, and now does not: {error}."
                ) from error
    return both


def same_kind_of_stamps(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether both are indexed by integers, by the same periods, or by dates in the same time zone."""
    return times_of(one.iloc[:1]).append(times_of(other.iloc[:1])).dtype != object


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
