"""Fill the gaps of windows, since an image has no missing pixels."""

import numpy as np

from ..base.profiles import seasonal_profile
from ..base.windows import ratio


def fill_gaps(windows: np.ndarray, period: int) -> np.ndarray:
    """Fill the NaN after each row's first value. Rows hold whole periods and end on a value.

    A gap gets the seasonal profile, plus a straight line through what the profile leaves at its ends.
    """
    missing = np.isnan(windows)
    if not missing.any():
        return windows
    started = np.logical_or.accumulate(~missing, 1)
    gaps = missing & started
    rows = gaps.any(1)
    if not rows.any():
        return windows
    holed = windows[rows]
    # The profile needs whole periods, so first fill from the same phase of the periods on either side.
    by_phase = _interpolate(holed.reshape(len(holed), -1, period).swapaxes(1, 2))
    rough = _interpolate(by_phase.swapaxes(1, 2).reshape(holed.shape))
    profile, _ = seasonal_profile(np.where(started[rows], rough, np.nan), period)
    season = np.tile(profile, holed.shape[1] // period)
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
