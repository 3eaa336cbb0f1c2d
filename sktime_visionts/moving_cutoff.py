"""The histories that sktime's `update_predict` loop would see, gathered so that one batch can serve them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sktime.forecasting.base import ForecastingHorizon

from .instances import Instance, rows_by_instance, split, time_codes
from .merging import merge_targets


def windows_of(cv: Any, index: pd.Index) -> list[np.ndarray]:
    """The rows that each split of `cv` brings. Instances with the same stamps are split once for all."""
    if index.nlevels == 1 or cv.get_tag("split_hierarchical", False, raise_error=False):
        return [window for window, _ in cv.split(index)]
    codes, stamps = time_codes(index)
    order, starts = rows_by_instance(index, codes)
    alike = defaultdict(list)
    for rows in np.split(order, starts[1:]):
        alike[codes[rows].tobytes()].append(rows)
    splits = [
        [rows[:, window].ravel() for window, _ in cv.split(stamps[codes[rows[0]]])]
        for rows in map(np.array, alike.values())
    ]
    return [np.concatenate(parts) for parts in zip(*splits, strict=False)]  # as many as the shortest has


def instances_at_cutoffs(
    history: pd.DataFrame,
    y: pd.DataFrame,
    windows: Sequence[np.ndarray],
    cutoffs: pd.Index,
    freq: pd.offsets.BaseOffset | None,
) -> tuple[pd.Index, list[Instance], list[int]]:
    """Each instance as it stands after each update with `y.iloc[window]`, and that window's number.

    Also returns the index that the instances' rows refer to.
    """
    arrival = np.full(len(y), np.nan)
    for number, window in reversed(list(enumerate(windows))):
        arrival[window] = number
    # One frame holds each stamp's old and new values, each followed by the number at which they arrive.
    old = merge_targets(history, y.iloc[:0])  # with y's columns, in y's order
    blank = np.full((1, y.shape[1] + 1), np.nan)
    ledger = merge_targets(
        pd.DataFrame(np.hstack(np.broadcast_arrays(_with(old, np.full(len(old), -1)), blank)), history.index),
        pd.DataFrame(np.hstack(np.broadcast_arrays(blank, _with(y, arrival))), y.index)[~np.isnan(arrival)],
    )
    numbered = [pair for instance in split(ledger, freq) for pair in _replay(instance, cutoffs)]
    return ledger.index, [instance for _, instance in numbered], [number for number, _ in numbered]


def _with(frame: pd.DataFrame, arrival: np.ndarray) -> np.ndarray:
    return np.column_stack([frame.to_numpy(float, na_value=np.nan), arrival])


def _replay(ledger: Instance, cutoffs: pd.Index) -> Iterator[tuple[int, Instance]]:
    """One instance at each cutoff by which it has any rows: most share one array of values."""
    old, new = np.hsplit(ledger.values, 2)
    start, arrives = ledger.start, np.nan_to_num(new[:, -1], nan=np.inf)
    exists = np.fmin(old[:, -1], arrives)
    final = np.where(np.isnan(new), old, new)[:, :-1]
    latest_arrival = np.fmax.accumulate(new[:, -1])
    for number, stop in enumerate(np.clip(ledger.axis.searchsorted(cutoffs, "right") - start, 0, len(old))):
        while stop and exists[stop - 1] > number:
            stop -= 1
        if stop:
            values = final
            if latest_arrival[stop - 1] > number:  # some of these rows are revised only later
                values = np.where(arrives[:stop, None] <= number, final[:stop], old[:stop, :-1])
            yield number, ledger._replace(values=values, origin=int(stop))


def can_batch(fh: ForecastingHorizon, windows: Sequence[np.ndarray]) -> bool:
    """Whether every cutoff brings data, and asks for the same steps ahead."""
    counts_steps = fh.is_relative and fh.to_numpy().dtype.kind == "i" and fh.to_numpy().min() > 0
    return counts_steps and min(map(len, windows), default=0) > 0


def cutoffs_of(y: pd.DataFrame, windows: Sequence[np.ndarray]) -> pd.Index:
    """The latest stamp in each window."""
    codes, stamps = time_codes(y.index)
    return stamps[[codes[window].max() for window in windows]].rename(None)


def lay_out(forecasts: pd.DataFrame, numbers: np.ndarray, cutoffs: pd.Index) -> pd.DataFrame:
    """Rows that each belong to a cutoff's number, as one column for each cutoff and variable.

    With one row for each cutoff they stay as they are, as in sktime's loop.
    """
    if len(forecasts) == len(cutoffs):
        return forecasts.sort_index()
    index = forecasts.index.unique().sort_values()
    table = np.full((len(index), len(cutoffs), forecasts.shape[1]), np.nan)
    table[index.get_indexer(forecasts.index), numbers] = forecasts.to_numpy()
    columns = pd.MultiIndex.from_product([cutoffs, forecasts.columns])
    return pd.DataFrame(table.reshape(len(index), -1), index, columns, copy=False)
