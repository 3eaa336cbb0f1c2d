"""The pattern of a cycle that the history holds less than twice."""

import numpy as np

from ..base.profiles import last_cycles, mean_cycle
from ..base.windows import known_mean, mean_change, ratio, zero_filled
from .cycles import Cycle, shrinkage


def first_cycle(
    windows: np.ndarray, length: float, period: int, horizon: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pattern over the windows and `horizon` points beyond, and its standard error.

    It is the mean by phase, less the growth and a shorter `period`. The part that repeats shows the noise.
    """
    size, time = round(length), np.arange(-windows.shape[1], horizon)
    if period > 1:
        windows = windows - Cycle(windows, period).pattern(0, held_out=False)
    growth = mean_change(windows, size)
    misses, known = zero_filled(windows[:, size:] - windows[:, :-size] - growth[:, None])
    count = known.sum(1)
    # A repeat of a point or two may agree by luck, so the roughness of the history then stands in.
    roughness = known_mean(np.diff(windows, 2) ** 2) / 3
    variance = ratio((misses**2).sum(1), count - 1) + ratio(roughness, count**2)
    growth *= np.maximum(1 - ratio(variance, growth**2), 0)

    level = windows - growth[:, None] / size * time[: windows.shape[1]]
    cycles = last_cycles(level - known_mean(level)[:, None], size, 2)
    signal = np.fft.rfft(mean_cycle(cycles)[0])
    noise = np.abs(np.fft.rfft(misses[:, -size:], size)) ** 2 * ratio(size / 2, count)[:, None]
    gain = shrinkage(np.abs(signal) ** 2, noise)
    # What the pattern has absorbed of the noise is missing from the residual, and recurs in the future.
    error = np.sqrt(variance * gain[:, 1:].mean(1))
    return np.fft.irfft(gain * signal, size)[:, time % size], error
