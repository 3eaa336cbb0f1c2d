"""Split sktime's frames into series on regular time axes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from visionts_core.data.time_axis import regularise


class Instance(NamedTuple):
    """One instance of a frame. `values` is (time, columns), and its first row lies at `axis[start]`.

    The rows before `origin` are known. Instances on the same time steps share one `axis` object. `row` is
    one of its rows in the frame.
    """

    key: tuple
    row: int
    axis: pd.Index
    start: int
    values: np.ndarray
    origin: int

    @property
    def name(self) -> str:
        return _name(self.key)

    @property
    def end(self) -> int:
        """Where the last known row lies on the axis."""
        return self.start + self.origin - 1


def times_of(frame: pd.DataFrame) -> pd.Index:
    """The time stamp of each row."""
    return frame.index.get_level_values(-1)


def time_level(index: pd.Index) -> pd.Index:
    """Stamps of the kind that an index has, without the cost of one for each row."""
    return index.levels[-1] if isinstance(index, pd.MultiIndex) else index


def time_codes(index: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """The rank of each row's stamp, and the distinct stamps in order."""
    if not isinstance(index, pd.MultiIndex):
        return index.factorize(sort=True, use_na_sentinel=False)
    level, rows = index.levels[-1], index.codes[-1].astype(np.intp) + 1  # 0 for a missing stamp
    used = np.flatnonzero(np.bincount(rows))
    stamps = level[used - 1] if used.all() else level.take(used - 1, fill_value=np.nan)
    ranks = np.zeros(len(level) + 1, np.intp)
    if stamps.is_monotonic_increasing:
        ranks[used] = np.arange(len(used))
    else:
        ranks[used], stamps = time_codes(stamps)
    return ranks[rows], stamps


def latest_stamp(index: pd.Index) -> pd.Index:
    """The latest stamp, as an index of one."""
    stamps = time_codes(index)[1] if index.nlevels > 1 else index
    last = len(stamps) - 1 if stamps.is_monotonic_increasing else stamps.argmax()
    return stamps[last : last + 1]


def frequency_of(frame: pd.DataFrame) -> pd.offsets.BaseOffset | None:
    """The frequency of a frame's dates, going by its longest instance."""
    index = frame.index
    if not isinstance(index, pd.MultiIndex):
        return getattr(regularise(index, "y")[0], "freq", None)
    numbers = _instance_numbers(index)
    longest = index.take(np.flatnonzero(numbers == np.bincount(numbers).argmax()))
    hint = getattr(index.levels[-1], "freq", None)
    return getattr(regularise(longest.get_level_values(-1), _name(longest[0][:-1]), hint)[0], "freq", None)


def split(frame: pd.DataFrame, freq: pd.offsets.BaseOffset | None) -> list[Instance]:
    """The instances in order of first appearance, with NaN for their missing rows."""
    index, values = frame.index, frame.to_numpy(np.float64, na_value=np.nan)
    if not isinstance(index, pd.MultiIndex):
        return [_lay_out((), 0, *regularise(index, "y", freq), values)]

    codes, stamps = time_codes(index)
    try:
        axis, positions = regularise(stamps, "y", freq)
        shared = getattr(axis, "freq", None) == freq
    except ValueError:  # each instance may be regular all the same, and if not its error will name it
        shared = False

    order, starts = rows_by_instance(index, codes)
    values, instances = values[order], []
    places = positions[codes[order]] if shared else np.zeros(len(order), int)
    # By each row, how many rows so far lie one step after the row before.
    runs = np.cumsum(np.diff(places, prepend=places[0]) == 1)
    stops = np.append(starts[1:], len(order))
    in_step = (runs[stops - 1] - runs[starts]).tolist()
    keys = index[order[starts]].droplevel(-1).tolist()
    for key, first, stop, steps in zip(keys, starts.tolist(), stops.tolist(), in_step, strict=True):
        key, row, part = key if index.nlevels > 2 else (key,), order[first], values[first:stop]
        if shared and steps == len(part) - 1:
            instances.append(Instance(key, row, axis, int(places[first]), part, len(part)))
        elif shared and steps and np.diff(places[first:stop]).all():
            instances.append(_lay_out(key, row, axis, places[first:stop], part))
        else:
            instances.append(
                _lay_out(key, row, *regularise(stamps[codes[order[first:stop]]], _name(key), freq), part)
            )
    return instances


def rows_by_instance(index: pd.MultiIndex, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows by instance, in order of first appearance, and then by `times`; and where each starts."""
    numbers = _instance_numbers(index)
    order = np.argsort(numbers * (times.max() + 1) + times, kind="stable")  # linear for sorted rows
    return order, np.flatnonzero(np.diff(numbers[order], prepend=-1))


def grouped(frame: pd.DataFrame) -> pd.DataFrame:
    """Each instance's rows together, in order of time."""
    if frame.index.nlevels == 1:
        return frame.sort_index()
    return frame.take(rows_by_instance(frame.index, time_codes(frame.index)[0])[0])


def _instance_numbers(index: pd.MultiIndex) -> np.ndarray:
    """Number each row's instance, in order of first appearance."""
    keys = index.codes[:-1]
    runs = np.flatnonzero(np.append(True, np.any([codes[1:] != codes[:-1] for codes in keys], 0)))
    numbers = np.zeros(len(runs), np.int64)
    for level, codes in zip(index.levels, keys, strict=False):
        numbers, _ = pd.factorize(numbers * (len(level) + 1) + codes[runs])
    return numbers.repeat(np.diff(runs, append=len(index)))


def _lay_out(key: tuple, row: int, axis: pd.Index, positions: np.ndarray, values: np.ndarray) -> Instance:
    start, end = positions.min(), positions.max()
    laid_out = np.full((end - start + 1, values.shape[1]), np.nan)
    laid_out[positions - start] = values
    return Instance(key, row, axis, int(start), laid_out, len(laid_out))


def _name(key: tuple) -> str:
    return f"Instance {', '.join(map(str, key))} of y" if key else "y"
