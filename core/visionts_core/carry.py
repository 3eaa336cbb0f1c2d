"""Carry past the network the patterns that the tuned canvas cannot hold.

These are cycles longer than the period, such as the week in hourly data, detail finer than a pixel, and
growth steadier than grey levels can show. They are taken out of the history and added to the forecast.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .geometry import TUNED_WIDTH, tuned_fold
from .period import cycle_weights, detrended_cycles
from .windows import ratio

# Two patch rows show a column of this many points in full, and a longer one up to this harmonic.
_SHOWN_POINTS, _SHOWN_HARMONICS = 32, 12
_REPEATS, _HALF_LIFE = 12, 6
# A harmonic is kept if its power, and that of this many neighbours a side, is this many times the noise.
_NEIGHBOURS, _CAUTION = 2, 2.5
# Growth is steady if it is this many times its own deviation.
_STEADINESS = 8


class Carried(NamedTuple):
    """For each series: the period to fold by, and the pattern over its history and over its horizon."""

    periods: np.ndarray
    past: np.ndarray
    future: np.ndarray


def carry(windows: np.ndarray, period: int, cycles: tuple[float, ...], horizon: int) -> Carried:
    """What to carry for series of one period. Those shorter than two periods carry nothing.

    The past pattern stops where neither the canvas nor any cycle looks further back.
    """
    fold = tuned_fold(period, horizon, windows.shape[1])
    windows = windows[:, -int(max(TUNED_WIDTH * fold, _REPEATS * max(cycles, default=1) + 1)) :]
    points = windows.shape[1]
    periods, pattern = np.full(len(windows), period), np.zeros((len(windows), points + horizon))
    rows = points - np.isnan(windows).argmin(1) >= 2 * period
    longer = [cycle for cycle in cycles if round(cycle) > period and 2 * int(cycle) <= points]
    if period == 1:
        pattern += _longer_cycles(windows, longer, horizon)
    elif rows.any() and (longer or fold > _SHOWN_POINTS):
        own = next((cycle for cycle in cycles if round(cycle) == period), period)
        periods[rows], pattern[rows] = _seasons(windows[rows], own, longer, fold, horizon)
    if rows.any() and (growth := _steady_growth(windows - pattern[:, :points], period) * rows).any():
        pattern += growth[:, None] * np.arange(-points, horizon)
    return Carried(periods, pattern[:, :points], pattern[:, points:])


def _steady_growth(windows: np.ndarray, period: int) -> np.ndarray:
    """The part of each slope that stands far above its own variation, which for most series is none."""
    recent = windows[:, -TUNED_WIDTH * period :]
    changes = recent[:, period:] - recent[:, :-period]
    count = np.isfinite(changes).sum(1)
    mean = ratio(np.nansum(changes, 1), count)
    deviation = np.sqrt(ratio(np.nansum((changes - mean[:, None]) ** 2, 1), count))
    return np.sign(mean) * np.maximum(np.abs(mean) - _STEADINESS * deviation, 0) * (count > 3) / period


def _seasons(
    windows: np.ndarray, length: float, longer: list[float], fold: int, horizon: int
) -> tuple[np.ndarray, np.ndarray]:
    """The period to fold by, and the seasonal pattern to carry."""
    period, points = round(length), windows.shape[1]
    own = _Cycle(windows, length)
    rest = windows - own.pattern(0, held_out=False)
    periods, pattern = np.full(len(windows), period), np.zeros((len(windows), points + horizon))
    # Where the latest points decide a short forecast, the image shows those instead of a long season.
    if period > _SHOWN_POINTS and 4 * horizon <= period:
        periods[_persistence(rest, max(horizon // 2, 1)) > 0.5] = 1
    if fold > _SHOWN_POINTS:
        lowest = np.where(periods == 1, 1, max(_SHOWN_HARMONICS * period / fold, 1))
        pattern += own.pattern(horizon, lowest[:, None])
    return periods, pattern + _longer_cycles(rest, longer, horizon)


def _longer_cycles(windows: np.ndarray, lengths: list[float], horizon: int) -> np.ndarray:
    """The sum of the cycles, each estimated from what those before it leave."""
    points = windows.shape[1]
    pattern = np.zeros((len(windows), points + horizon))
    for length in lengths:
        pattern += _Cycle(windows - pattern[:, :points], length).pattern(horizon)
    return pattern


class _Cycle:
    """The mean of the recent cycles of one length, each harmonic shrunk by how much they disagree on it."""

    def __init__(self, windows: np.ndarray, length: float) -> None:
        cycles = detrended_cycles(windows, length, _REPEATS)
        self.length, self.points, known = length, windows.shape[1], ~np.isnan(cycles)
        weights = known * cycle_weights(cycles) * 0.5 ** (np.arange(cycles.shape[1])[:, None] / _HALF_LIFE)
        shares, cycles = ratio(weights, weights.sum(1, keepdims=True)), np.where(known, cycles, 0)
        mean = (shares * cycles).sum(1)
        # A cycle's pull is how far it draws the mean from that of the other cycles.
        self.pulls = np.fft.rfft(ratio(shares, 1 - shares) * (cycles - mean[:, None]))
        self.signal = np.fft.rfft(mean)
        noise = (np.abs(self.pulls) ** 2).sum(1) * (1 - (shares**2).sum(1).mean(1, keepdims=True))
        self.gain = np.maximum(1 - _CAUTION * ratio(_smooth(noise), _smooth(np.abs(self.signal) ** 2)), 0)
        self.gain[(known.sum(1) > 1).mean(1) < 0.5] = 0  # too few repeats to tell the noise

    def pattern(self, horizon: int, lowest: np.ndarray | float = 1, held_out: bool = True) -> np.ndarray:
        """The harmonics from `lowest` up, over the windows and `horizon` points beyond.

        With `held_out`, a past cycle gets the mean of the others, and so stays as noisy as the future.
        """
        size, time = int(self.length), np.arange(-self.points, horizon)
        age = np.floor((-time - 0.5) / self.length).astype(int)
        phase = np.clip(time + np.round(self.length * (age + 1)).astype(int), 0, size - 1)
        gain = self.gain * (np.arange(self.gain.shape[1]) >= lowest)
        pattern = np.fft.irfft(gain * self.signal, size)[:, phase]
        if held_out:
            used = (age >= 0) & (age < self.pulls.shape[1])
            pattern[:, used] -= np.fft.irfft(gain[:, None] * self.pulls, size)[:, age[used], phase[used]]
        return pattern


def _smooth(power: np.ndarray) -> np.ndarray:
    """The mean over neighbouring harmonics, leaving out the constant term."""
    padded = np.pad(power[:, 1:], [(0, 0), (_NEIGHBOURS + 1, _NEIGHBOURS)], "edge")
    return sliding_window_view(padded, 2 * _NEIGHBOURS + 1, 1).mean(2)


def _persistence(windows: np.ndarray, lag: int) -> np.ndarray:
    """The autocorrelation at a lag."""
    changes = (windows[:, lag:] - windows[:, :-lag]) ** 2
    return 1 - ratio(np.nansum(changes, 1), 2 * np.isfinite(changes).sum(1) * np.nanvar(windows, 1))
