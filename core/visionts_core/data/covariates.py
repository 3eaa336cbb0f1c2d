"""Join tables of covariates to their histories, and reduce them to numbers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .dates import as_dates
from .time_axis import is_dated

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")


class Covariates(NamedTuple):
    """`values` is (columns, time) and starts with the history. It ends with the table, or earlier.

    A `categorical` column holds codes, with -1 for an empty cell. NaN is a gap.
    """

    names: tuple[str, ...]
    values: np.ndarray
    categorical: np.ndarray


def read_covariates(table: Any, stamps: pd.Index | None, length: int, owner: str) -> Covariates | None:
    """At most `length` rows: those at `stamps` if the table has stamps too, else its first."""
    if isinstance(table, pd.Series):
        table = table.to_frame()
    elif not isinstance(table, pd.DataFrame):
        if np.ndim(table) not in (1, 2):
            raise ValueError(f"{owner} must be a table of (time, column), not of shape {np.shape(table)}.")
        table, stamps = pd.DataFrame(table).infer_objects(), None
    if not table.shape[1]:
        return None
    rows = _rows_at(as_dates(table.index, owner), stamps, owner)
    if rows is None:
        rows = np.arange(min(length, len(table)))
    numbers, categorical = zip(*(_to_numbers(column) for _, column in table.items()), strict=True)
    # The row -1 of a missing stamp is this last one.
    padded = np.column_stack([numbers, np.full(len(numbers), np.nan)])
    return Covariates(tuple(map(str, table.columns)), padded[:, rows], np.array(categorical))


def _rows_at(index: pd.Index, stamps: pd.Index | None, owner: str) -> np.ndarray | None:
    """The row of each stamp up to the table's last, or None unless both have stamps of one kind."""
    if isinstance(index, pd.MultiIndex):
        raise ValueError(f"{owner} has a MultiIndex. Give each history a table of its own, indexed by time.")
    if (
        stamps is None
        or is_dated(index) != is_dated(stamps)
        or not (is_dated(index) or index.dtype.kind in "iu")
    ):
        return None
    if isinstance(stamps, pd.PeriodIndex) and isinstance(index, pd.DatetimeIndex):
        index = index.tz_localize(None).to_period(stamps.freq)
    elif isinstance(index, pd.PeriodIndex) and isinstance(stamps, pd.DatetimeIndex):
        stamps = stamps.tz_localize(None).to_period(index.freq)
    if (getattr(index, "tz", None) is None) != (getattr(stamps, "tz", None) is None):
        raise ValueError(f"{owner} and the history must both have a time zone, or neither.")
    if isinstance(index, pd.PeriodIndex) and index.freq != stamps.freq:
        raise ValueError(f"{owner} has periods of {index.freqstr!r}, and the history of {stamps.freqstr!r}.")
    if not index.is_unique:
        raise ValueError(f"{owner} has the duplicate time stamp {index[index.duplicated()][0]}.")
    if len(index) >= len(stamps) and index[: len(stamps)].equals(stamps):
        return np.arange(len(stamps))
    rows = index.get_indexer(stamps)
    unmatched = (index >= stamps[0]) & (index <= stamps[-1])
    unmatched[rows[rows >= 0]] = False
    if unmatched.any():
        raise ValueError(
            f"{owner} has the stamp {index[unmatched][0]}, which is not on the time steps of the history. "
            "Resample the table to those."
        )
    return rows[: stamps.searchsorted(index.max(), "right") if len(index) else 0]


def _to_numbers(column: pd.Series) -> tuple[np.ndarray, bool]:
    """A column as floats, and whether they are the codes of categories."""
    kind = column.dtype.kind
    if kind in "mM":
        return ((column - column.min()) / pd.Timedelta(days=1)).to_numpy(float), False
    if kind in "biuf" or (
        column.dtype == object and pd.api.types.infer_dtype(column) in (*_NUMBERS, "boolean")
    ):
        return column.to_numpy(float, na_value=np.nan), False
    codes, levels = pd.factorize(column)
    if column.dtype != "category":
        # Text such as "1.99" is a price that was read untidily. Whole numbers may well be codes.
        parsed = np.asarray(pd.to_numeric(levels, errors="coerce"), float)
        if np.isfinite(parsed).all() and (parsed % 1).any():
            return np.append(parsed, np.nan)[codes], False
    return codes.astype(float), True


def check_covariates(covariates: Covariates, stamps: pd.Index | None, needed: int, owner: str) -> None:
    """Refuse inf, and columns that stop within the first `needed` rows.

    A column has stopped, and not just a gap, if it ends in more empty cells than it ever had in a row.
    """

    def at(row: int) -> str:
        return f"row {row}" if stamps is None else str(stamps[row])

    names, values, _ = covariates
    if values.shape[1] >= needed and np.isfinite(values).all():
        return
    for name, column in zip(names, values, strict=True):
        if np.isinf(column).any():
            raise ValueError(
                f"{owner} holds inf in the column {name!r} at {at(np.isinf(column).argmax())}. "
                "Replace it with NaN to have it filled."
            )
        rows = np.flatnonzero(~np.isnan(column))
        stop = rows[-1] + 1 if len(rows) else len(column)
        if len(column) < needed or needed - stop >= np.diff(rows).max(initial=1):
            raise ValueError(
                f"{owner} has no value in the column {name!r} from {at(stop)} on. It must cover the history "
                f"and the horizon, up to {at(needed - 1)}. If its future is unknown, it is a past covariate."
            )
