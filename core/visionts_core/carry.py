"""Carry past the network the seasonal patterns that the tuned canvas cannot hold.

These are cycles longer than the period, such as the week in hourly data, and detail finer than a pixel.
They are taken out of the history and added to the forecast, each harmonic shrunk by how much it varies
from one cycle to the next.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .period import detrended_cycles
from .windows import ratio

REPEATS = 12
CAUTION = 1.5
SMOOTH = 2
FINE = 12
SHORT = 4


def carry(
    windows: np.ndarray, period: int, cycles: tuple[float, ...], horizon: int
) -> tuple[int, np.ndarray, np.ndarray]:
    """The period to fold by, and the carried pattern over `windows` and over the next `horizon` points."""
    points = windows.shape[1]
    pattern = np.zeros((len(windows), points + horizon))
    folded = period
    if period > 32 and horizon * SHORT <= period:
        folded = 1
    longer = [cycle for cycle in cycles if round(cycle) > period and 2 * cycle <= points]
    if 2 * period <= points:
        own = next((cycle for cycle in cycles if round(cycle) == period), period) if folded == 1 else period
        if folded == 1 or period > 32:
            pattern += _pattern(windows, own, horizon, lowest=1 if folded == 1 else FINE)
        if longer:
            rest = windows - _pattern(windows, own, 0, lowest=1, held_out=False)
            for cycle in longer:
                found = _pattern(rest, cycle, horizon, lowest=1)
                pattern += found
                rest = rest - found[:, :points]
    return folded, pattern[:, :points], pattern[:, points:]


def _pattern(
    windows: np.ndarray, cycle: float, horizon: int, lowest: int, held_out: bool = True
) -> np.ndarray:
    """The shrunk mean cycle from harmonic `lowest` up, over the windows and `horizon` points beyond."""
    cycles = detrended_cycles(windows, cycle, REPEATS)
    known, size = ~np.isnan(cycles), cycles.shape[2]
    mean = ratio(np.nansum(cycles, 1), known.sum(1))
    repeats = known.sum((1, 2))[:, None] / size
    signal, departures = np.fft.rfft(mean), np.fft.rfft(np.where(known, cycles - mean[:, None], 0))
    noise = ratio((np.abs(departures) ** 2).sum(1), repeats * (repeats - 1))
    evidence = ratio(np.abs(signal) ** 2 + 1e-30, noise + 1e-30)
    if SMOOTH:
        near = lambda a: sliding_window_view(
            np.pad(a[:, 1:], ((0, 0), (SMOOTH + 1, SMOOTH)), "edge"), 2 * SMOOTH + 1, 1
        ).mean(2)
        evidence = np.maximum(ratio(near(np.abs(signal) ** 2) + 1e-30, near(noise) + 1e-30), 0)
    gain = np.maximum(1 - ratio(CAUTION, evidence + 1e-30), 0) * (repeats > 1.5)
    gain[:, :lowest] = 0

    time = np.arange(-windows.shape[1], horizon)
    age = np.floor((-time - 0.5) / cycle).astype(int)
    phase = np.clip(time + np.round(cycle * (age + 1)).astype(int), 0, size - 1)
    pattern = np.fft.irfft(gain * signal, size)[:, phase]
    if held_out:
        # Each past cycle gets the mean of the others, so that what is left is as noisy as the future will be.
        own_share = np.fft.irfft(ratio(gain, repeats - 1)[:, None] * departures, size)
        used = (age >= 0) & (age < cycles.shape[1])
        pattern[:, used] -= own_share[:, age[used], phase[used]]
    return pattern
