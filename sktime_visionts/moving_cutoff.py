"""The histories that sktime's `update_predict` loop would see, gathered so that one batch can serve them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .tracks import Track, merge, split, times_of


def tracks_at_cutoffs(
    history: pd.DataFrame,
    y: pd.DataFrame,
    windows: Sequence[np.ndarray],
    cutoffs: pd.Index,
    freq: pd.offsets.BaseOffset | None,
) -> tuple[pd.Index, list[Track], list[int]]:
    """Each instance as it stands after each update with `y.iloc[window]`, and that window's number.

    Also returns the index that the tracks' rows refer to.
    """
    arrival = np.full(len(y), np.nan)
    for number, window in reversed(list(enumerate(windows))):
        arrival[window] = number
    # One frame holds, for each stamp, the old values, the new ones, and when each became known.
    width, blank = y.shape[1], np.full((1, y.shape[1] + 1), np.nan)
    old = np.column_stack(
        [merge(history, y.iloc[:0]).to_numpy(float, na_value=np.nan), np.full(len(history), -1)]
    )
    new = np.column_stack([y.to_numpy(float, na_value=np.nan), arrival])
    both = merge(
        pd.DataFrame(np.hstack(np.broadcast_arrays(old, blank)), history.index),
        pd.DataFrame(np.hstack(np.broadcast_arrays(blank, new)), y.index)[~np.isnan(arrival)],
    )

    tracks, numbers = [], []
    for whole in split(both, freq):
        old, new = whole.values[:, : width + 1], whole.values[:, width + 1 :]
        start, arrives = whole.end + 1 - len(old), np.nan_to_num(new[:, -1], nan=np.inf)
        exists = np.fmin(old[:, -1], arrives)
        final = np.where(np.isnan(new), old, new)[:, :-1]
        settled = np.maximum.accumulate(np.where(np.isinf(arrives), -1, arrives))
        for number, stop in enumerate(whole.axis.searchsorted(cutoffs, "right") - start):
            stop = min(stop, len(old))
            if stop > 0 and exists[stop - 1] > number:
                stop = np.flatnonzero(np.append(True, exists[:stop] <= number))[-1]
            if stop > 0:
                values = final[:stop]
                if settled[stop - 1] > number:
                    values = np.where(arrives[:stop, None] <= number, values, old[:stop, :-1])
                tracks.append(whole._replace(end=start + stop - 1, values=values))
                numbers.append(number)
    return both.index, tracks, numbers


def cutoffs_of(y: pd.DataFrame, windows: Sequence[np.ndarray]) -> pd.Index:
    """The latest stamp in each window."""
    codes, stamps = times_of(y).factorize(sort=True)
    return stamps[[codes[window].max() for window in windows]].rename(None)


def lay_out(forecasts: pd.DataFrame, numbers: np.ndarray, cutoffs: pd.Index) -> pd.DataFrame:
    """Rows that each belong to a cutoff's number, as one column for each cutoff and variable."""
    rows, index = forecasts.index.factorize(sort=True)
    table = np.full((len(index), len(cutoffs), forecasts.shape[1]), np.nan)
    table[rows, numbers] = forecasts.to_numpy()
    columns = pd.MultiIndex.from_product([cutoffs, forecasts.columns])
    return pd.DataFrame(
        table.reshape(len(index), -1), index.set_names(forecasts.index.names), columns, copy=False
    )
