"""Seasonal patterns from the mean of recent cycles, shrunk where the cycles disagree."""

import numpy as np

from ..base.profiles import cycle_weights, detrended_cycles, mean_cycle, over_cycles, total_power
from ..base.windows import ratio, total, zero_filled

REPEATS, _HALF_LIFE = 12, 6
_RECENCY = 0.5 ** (np.arange(REPEATS)[:, None] / _HALF_LIFE)
# A harmonic is kept if its power, with that of these neighbours, is this many times the noise.
_NEIGHBOURS, _SHRINKAGE = np.arange(-2, 3)[:, None], 2.5


class Cycle:
    """The mean of the recent cycles of one length, each harmonic shrunk by how much they disagree on it."""

    def __init__(self, windows: np.ndarray, length: float) -> None:
        cycles = detrended_cycles(windows, length, REPEATS)
        self.length, self.points = length, windows.shape[1]
        mean, shares = mean_cycle(cycles, cycle_weights(cycles) * _RECENCY[: cycles.shape[1]])
        # A cycle's influence is how far it draws the mean from that of the other cycles.
        influence = ratio(shares, 1 - shares) * zero_filled(cycles - mean[:, None])[0]
        self.spectra = np.fft.rfft(np.concatenate([influence, mean[:, None]], 1))
        concentration, phases = over_cycles(shares**2), shares.shape[2]
        noise = total_power(self.spectra[:, :-1]) * (1 - total(concentration)[:, None] / phases)
        self.gain = shrinkage(total_power(self.spectra[:, -1:]), noise)
        repeated = (concentration > 0) & (concentration < 1)
        self.gain[repeated.sum(1) < phases / 2] = 0  # too few repeats to tell the noise

    def pattern(self, horizon: int, lowest: np.ndarray | float = 1, held_out: bool = True) -> np.ndarray:
        """The harmonics from `lowest` up, over the windows and `horizon` points beyond.

        With `held_out`, a past cycle gets the mean of the others, and so stays as noisy as the future.
        """
        size, gain = int(self.length), self.gain * (np.arange(self.gain.shape[1]) >= lowest)
        shapes = np.fft.irfft(gain[:, None] * self.spectra[:, 0 if held_out else -1 :], size)
        shapes[:, :-1] = shapes[:, -1:] - shapes[:, :-1]
        time, mean = np.arange(-self.points, horizon), shapes.shape[1] - 1
        age = np.floor((-0.5 - time) / self.length)
        phase = np.minimum(np.maximum(time + np.rint(self.length * (age + 1)), 0), size - 1)
        places = np.where((age >= 0) & (age < mean), age, mean) * size + phase
        return shapes.reshape(len(shapes), -1).take(places.astype(int), 1)


def shrinkage(power: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The share to keep of each harmonic, judged with its neighbours, leaving out the constant term."""
    near = np.arange(-1, power.shape[1] - 1) + _NEIGHBOURS
    noise, power = np.array([noise[:, 1:], power[:, 1:]]).take(near, 2, mode="clip").sum(2)
    return np.maximum(1 - _SHRINKAGE * ratio(noise, power), 0)
