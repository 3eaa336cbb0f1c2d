"""Stack histories of any lengths into a matrix, and fill its gaps."""

from collections.abc import Sequence

import numpy as np


def ratio(numerator: np.ndarray | float, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or zero where the denominator is: a fixed epsilon would tie results to the units."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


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


def seasonal_profile(windows: np.ndarray, period: int) -> tuple[np.ndarray, np.ndarray]:
    """The recent shape of a period, as (series, period), and the size of the noise about it.

    Rows hold whole periods, with NaN only on the left. One period alone could be all noise.
    """
    cycles = windows.reshape(len(windows), -1, period)
    whole = ~np.isnan(cycles[:, :, 0])
    cycles = np.where(whole[:, :, None], cycles, 0)
    ages = np.arange(whole.shape[1])[::-1]
    weights = whole * 0.5 ** (ages / max(12, len(ages) / 4))
    weights = ratio(weights, weights.sum(1, keepdims=True))

    levels = cycles.mean(2)
    shapes = cycles - levels[:, :, None]
    profile = np.einsum("sc,scp->sp", weights, shapes)
    misfit = (weights * ((shapes - profile[:, None]) ** 2).mean(2)).sum(1)
    noise = np.where(whole.sum(1) > 1, np.sqrt(ratio(misfit, 1 - (weights**2).sum(1))), 1e30)

    # A trend tilts every cycle alike, and would pass for a season.
    pairs = weights[:, :-1]
    growth = ratio((pairs * np.diff(levels)).sum(1), pairs.sum(1))
    return profile - growth[:, None] * (np.arange(period) - (period - 1) / 2) / period, noise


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
