"""Cycles of two, three or four weeks beside the weekly one, and likewise for other whole cycles."""

import numpy as np

from ..base.profiles import detrended_cycles
from ..base.windows import known_mean, ratio, to_unit_range
from .strength import seasonal_strength

MULTIPLES, _FEWEST_REPEATS, _REPEATS = (2, 3, 4), 3, 12
# A normal score for the coherence; and the share of what the base leaves to explain, times the repeats.
_SIGNIFICANCE, _CHANCE = 3.3, 1.2


def supported_multiples(windows: np.ndarray, base: int) -> list[tuple[int, ...]]:
    """For each row, its cycles of 2, 3 and 4 times `base`: those that add to the shorter ones."""
    found: list[tuple[int, ...]] = [()] * len(windows)
    periods = [base * each for each in MULTIPLES if _FEWEST_REPEATS * base * each < windows.shape[1]]
    if not periods:
        return found
    windows = to_unit_range(windows[:, -_REPEATS * periods[-1] - 1 :])[0]
    changes = windows[:, 1:] - windows[:, :-1]
    changes = np.where(np.isnan(changes), 0, changes - known_mean(changes)[:, None])
    for period in periods:
        rows = np.flatnonzero(_coherence(changes, period, base) > _SIGNIFICANCE)
        if len(rows):
            cycles = detrended_cycles(windows[rows], period, _REPEATS)
            left, rival = (
                1 - seasonal_strength(cycles.reshape(len(rows), -1, size)) for size in (period, base)
            )
            for row in rows[left < (1 - _CHANCE / cycles.shape[1]) * rival]:
                found[row] += (period,)
    return found


def _coherence(changes: np.ndarray, period: int, base: int) -> np.ndarray:
    """The evidence that the harmonics which no shorter multiple has keep their phase, as a normal score.

    Each harmonic is compared with its own noise, so the test holds for random walks as for white noise.
    """
    repeats = min(_REPEATS, changes.shape[1] // period)
    harmonics = np.gcd(np.arange(period // 2 + 1), period // base) == 1
    cycles = changes[:, -repeats * period :].reshape(-1, repeats, period)
    count = cycles.any(2).sum(1, keepdims=True)
    spectra = np.fft.rfft(cycles)[..., harmonics]
    # Rounding errors repeat too. Histories span a unit range, so this much noise drowns them.
    power = (spectra.real**2 + spectra.imag**2).sum(1) + 1e-12
    coherence = ratio(np.abs(spectra.sum(1)) ** 2, count * power)
    # The term of a harmonic is exponential by chance; that of the real, highest one has half the freedom.
    freedom = np.where(2 * np.flatnonzero(harmonics) == period, 0.5, 1)
    surprise = -(count[:, 0] - 1) * (np.log1p(-np.minimum(coherence, 1 - 1e-9)) @ freedom)
    shape = freedom.sum()
    return (np.cbrt(surprise / shape) - 1 + 1 / (9 * shape)) * 3 * np.sqrt(shape)  # Wilson and Hilferty
