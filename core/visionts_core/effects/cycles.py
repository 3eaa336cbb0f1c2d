"""Seasonal patterns from the mean of recent cycles, shrunk where the cycles disagree."""

import numpy as np

from ..base.profiles import cycle_weights, detrended_cycles
from ..base.windows import ratio

REPEATS, _HALF_LIFE = 12, 6
# A harmonic is kept if its power, and that of this many neighbours a side, is this many times the noise.
_NEIGHBOURS, _SHRINKAGE = 2, 2.5


class Cycle:
    """The mean of the recent cycles of one length, each harmonic shrunk by how much they disagree on it."""

    def __init__(self, windows: np.ndarray, length: float) -> None:
        cycles = detrended_cycles(windows, length, REPEATS)
        self.length, self.points, known = length, windows.shape[1], ~np.isnan(cycles)
        weights = known * cycle_weights(cycles) * 0.5 ** (np.arange(cycles.shape[1])[:, None] / _HALF_LIFE)
        shares, cycles = ratio(weights, weights.sum(1, keepdims=True)), np.where(known, cycles, 0)
        mean = (shares * cycles).sum(1)
        # A cycle's influence is how far it draws the mean from that of the other cycles.
        self.influence = np.fft.rfft(ratio(shares, 1 - shares) * (cycles - mean[:, None]))
        self.signal = np.fft.rfft(mean)
        noise = (np.abs(self.influence) ** 2).sum(1) * (1 - (shares**2).sum(1).mean(1, keepdims=True))
        self.gain = shrinkage(np.abs(self.signal) ** 2, noise)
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
            used = (age >= 0) & (age < self.influence.shape[1])
            pattern[:, used] -= np.fft.irfft(gain[:, None] * self.influence, size)[:, age[used], phase[used]]
        return pattern


def shrinkage(power: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The share to keep of each harmonic, judged with its neighbours, leaving out the constant term."""
    count = power.shape[1]
    near = np.minimum(np.maximum(np.arange(-_NEIGHBOURS, count + _NEIGHBOURS), 1), count - 1)
    padded = np.stack([noise, power])[..., near]
    noise, power = np.add.reduce([padded[..., start : start + count] for start in range(2 * _NEIGHBOURS + 1)])
    return np.maximum(1 - _SHRINKAGE * ratio(noise, power), 0)
