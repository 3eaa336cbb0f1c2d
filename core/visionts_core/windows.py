"""Stack histories of any lengths into a matrix, and fill its gaps."""

from collections.abc import Sequence

import numpy as np

from .normalise import ratio


def stack_ends(histories: Sequence[np.ndarray], points: int) -> np.ndarray:
    """The last `points` of each history as a row, with NaN on the left of the shorter ones."""
    windows = np.full((len(histories), points), np.nan)
    for window, history in zip(windows, histories, strict=True):
        window[-len(history) :] = history[-points:]
    return windows


def to_unit_range(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `(windows - last) / peak`, `last` and `peak`.

    After this a constant row is exactly zero, and no square can overflow or vanish.
    """
    last = windows[:, -1:]
    shifted = windows - last
    peak = np.fmax.reduce(np.abs(shifted), 1, keepdims=True)
    return ratio(shifted, peak), last, peak


def fill_gaps(windows: np.ndarray, period: int) -> np.ndarray:
    """Fill the NaN after each row's first value. Rows hold whole periods and end on a value.

    A gap gets the seasonal profile, plus a straight line through what the profile leaves at its ends.
    """
    missing = np.isnan(windows)
    gaps = missing & np.logical_or.accumulate(~missing, 1)
    rows = gaps.any(1)
    if not rows.any():
        return windows
    holed = windows[rows]
    by_phase = holed.reshape(len(holed), -1, period).swapaxes(1, 2)
    # A first fill from the same phase keeps a trend from tilting the profile where phases are missing.
    profile = _interpolate(_interpolate(by_phase).mean(2))
    season = np.tile(profile, by_phase.shape[2])
    filled = windows.copy()
    filled[rows] = np.where(gaps[rows], season + _interpolate(holed - season), holed)
    return filled


def _interpolate(values: np.ndarray) -> np.ndarray:
    """Replace NaN along the last axis by straight lines, and by the nearest value at the ends."""
    size = values.shape[-1]
    index, known = np.arange(size), ~np.isnan(values)
    before = np.maximum.accumulate(np.where(known, index, -1), -1)
    after = np.minimum.accumulate(np.where(known, index, size)[..., ::-1], -1)[..., ::-1]
    before, after = np.where(before < 0, after, before), np.where(after == size, before, after)
    low, high = (np.take_along_axis(values, side.clip(0, size - 1), -1) for side in (before, after))
    return low + (high - low) * ratio(index - before, after - before)
