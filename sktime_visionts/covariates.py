"""Share out sktime's one X as tables of future and past covariates for each instance."""

from collections.abc import Hashable, Sequence
from itertools import pairwise, starmap
from typing import Any

import numpy as np
import pandas as pd

from .horizons import stamps_of
from .instances import Instance, rows_by_instance, time_codes
from .merging import merge_covariates

# The future covariates, and the past ones.
type Tables = tuple[pd.DataFrame | None, pd.DataFrame | None]


class CovariateTables:
    """The covariates of one call: those `held` since fit, and the X of the call.

    With an X, all columns but the past ones must cover the horizon. Without, they count as past covariates
    wherever those held do not cover it.
    """

    def __init__(
        self, held: pd.DataFrame | None, X: pd.DataFrame | None, past_columns: list[Hashable]
    ) -> None:
        self._X, self._frame = X, merge_covariates(held, X)
        self._tables: dict[tuple[tuple, bool], Tables] = {}
        if self._frame is not None:
            self._is_past = np.array(
                [column in past_columns for column in self._frame.columns.tolist()], bool
            )
            self._by_time, self._rows = _by_instance(self._frame)
            self._future, self._past = (
                self._by_time.take(np.flatnonzero(kind), axis=1) for kind in (~self._is_past, self._is_past)
            )

    def up_to(self, instances: Sequence[Instance], steps: np.ndarray) -> list[Tables]:
        """The tables for forecasts that each reach as far as one of `steps`."""
        if self._frame is None:
            return [(None, None)] * len(instances)
        keys = [instance.key if self._frame.index.nlevels > 1 else () for instance in instances]
        stamps = stamps_of(instances, steps[:, None])
        if self._X is not None:
            self._check_complete(self._X, instances, keys, stamps, steps > 0)
            return [self._of(key, True) for key in keys]
        last_rows = [self._rows.get(key, slice(1)).stop - 1 for key in keys]
        covered = self._by_time.index[last_rows] >= stamps
        return [self._of(*each) for each in zip(keys, covered.tolist(), strict=True)]

    def _of(self, key: tuple, covered: bool) -> Tables:
        if key not in self._rows:
            return None, None
        if (key, covered) not in self._tables:
            rows = self._rows[key]
            if covered:
                tables = _take(self._future, rows), _take(self._past, rows)
            else:
                tables = None, _take(self._by_time, rows)
            self._tables[key, covered] = tables
        return self._tables[key, covered]

    def _check_complete(
        self,
        X: pd.DataFrame,
        instances: Sequence[Instance],
        keys: list[tuple],
        stamps: pd.Index,
        ahead: np.ndarray,
    ) -> None:
        absent = [column for column in self._future.columns if column not in X.columns]
        for number in np.flatnonzero(ahead & (not self._is_past.all())).tolist():
            name, rows = instances[number].name, self._rows.get(keys[number])
            for column in absent if rows else self._future.columns:
                if not rows or pd.isna(self._future[column].iloc[rows].get(stamps[number])):
                    raise ValueError(
                        f"{name} needs the column {column!r} of X up to {stamps[number]}, and X lacks it. "
                        "If its future is not known, name it in past_columns."
                    )


def names_in(past_columns: Any) -> list[Hashable]:
    """The `past_columns` parameter as a list."""
    if past_columns is None:
        return []
    return list(past_columns) if pd.api.types.is_list_like(past_columns) else [past_columns]


def _by_instance(X: pd.DataFrame) -> tuple[pd.DataFrame, dict[tuple, slice]]:
    """X indexed by time alone, and each instance's rows in it. Rows that all share have the key ()."""
    if X.index.nlevels == 1:
        return X if X.index.is_monotonic_increasing else X.sort_index(), {(): slice(0, len(X))}
    codes, stamps = time_codes(X.index)
    order, starts = rows_by_instance(X.index, codes)
    rows = starmap(slice, pairwise([*starts.tolist(), len(X)]))
    keys = [key[:-1] for key in X.index[order[starts]]]
    return X.set_axis(stamps[codes]).take(order), dict(zip(keys, rows, strict=True))


def _take(frame: pd.DataFrame, rows: slice) -> pd.DataFrame | None:
    if not frame.shape[1]:
        return None
    return frame if rows == slice(0, len(frame)) else frame.iloc[rows]
