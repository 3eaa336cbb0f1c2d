"""Cycles of two, three or four weeks beside the weekly one, and likewise for other whole cycles."""

from functools import lru_cache

import numpy as np
from scipy import fft
from scipy.special import gammainccinv

from ..base.profiles import detrended_cycles, over_cycles, total_power
from ..base.windows import known_mean, lengths_of, ratio, to_unit_range
from .strength import seasonal_strength

MULTIPLES, _FEWEST_REPEATS, _REPEATS = (2, 3, 4), 2, 12
# The p-value of each test; and the share of what the base leaves to explain, times the repeats.
_SIGNIFICANCE, _CHANCE = 3e-4, 0.7
# The noise of a harmonic is judged from this many about it.
_NEIGHBOURS = 5


def supported_multiples(windows: np.ndarray, base: int) -> list[tuple[int, ...]]:
    """For each row, its cycles of 2, 3 and 4 times `base`: those that add to the shorter ones."""
    found: list[tuple[int, ...]] = [()] * len(windows)
    periods = [base * each for each in MULTIPLES if _FEWEST_REPEATS * base * each <= windows.shape[1]]
    if not periods:
        return found
    windows = to_unit_range(windows[:, -_REPEATS * base * MULTIPLES[-1] :])[0]
    lengths, steps, changes = lengths_of(windows), windows[:, 1:] - windows[:, :-1], np.zeros(windows.shape)
    np.subtract(steps, known_mean(steps)[:, None], out=changes[:, 1:])
    changes[np.isnan(changes)] = 0
    for period in periods:
        repeats = np.minimum(lengths // period, _REPEATS)
        if len(rows := _keeps_its_phase(changes, repeats, period, base).nonzero()[0]):
            cycles = detrended_cycles(windows[rows], period, _REPEATS)
            left, rival = (
                1 - seasonal_strength(cycles.reshape(len(rows), -1, size)) for size in (period, base)
            )
            for row in rows[left < (1 - _CHANCE / repeats[rows]) * rival]:
                found[row] += (period,)
    return found


def _keeps_its_phase(changes: np.ndarray, repeats: np.ndarray, period: int, base: int) -> np.ndarray:
    """Whether the harmonics which no shorter multiple has, or the first alone, repeat in the last cycles.

    Each gets an F test against the noise near it, which so holds for random walks as for white noise.
    """
    most = min(changes.shape[1] // period, _REPEATS)
    harmonics, neighbours, tests, critical = _tests(period, base)
    cycles = changes[:, -most * period :].reshape(-1, most, period)
    used = (np.vecdot(cycles, cycles) > 0) & (np.arange(most, 0, -1) <= repeats[:, None])
    count, spectra = used.sum(1, keepdims=True), fft.rfft(cycles)
    spectra[~used] = 0
    signal = ratio(np.abs(over_cycles(spectra)) ** 2, count)
    noise = (total_power(spectra) - signal).take(neighbours, 1).sum(1)
    # Rounding errors repeat too. Histories span a unit range, so this much noise drowns them.
    log_ratios = (
        len(neighbours) * (count - 1) * np.log1p(signal.take(harmonics, 1) / np.maximum(noise, 1e-11))
    )
    return (log_ratios @ tests > critical).any(1)


@lru_cache(maxsize=64)
def _tests(period: int, base: int) -> tuple[np.ndarray, ...]:
    """The harmonics, the neighbours of each, their weights in the two tests, and the critical values."""
    every, near = np.arange(period // 2 + 1), min(_NEIGHBOURS, period // 2)
    harmonics = every[np.gcd(every, period // base) == 1]
    neighbours = np.clip(harmonics - near // 2, 1, len(every) - near) + np.arange(near)[:, None]
    # The term of a harmonic is exponential by chance; that of the real, highest one has half the freedom.
    tests = np.where(2 * harmonics == period, 0.5, 1)[:, None] * np.c_[harmonics > 0, harmonics == 1]
    return harmonics, neighbours, tests, gammainccinv(tests.sum(0), _SIGNIFICANCE)
