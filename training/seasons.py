"""Random seasonal patterns."""

import numpy as np

from .processes import Timeline


def profile(line: Timeline, period: int) -> np.ndarray:
    """One cycle of unit size, repeated along the timeline: smooth, rough, or a few peaks on a flat base."""
    rng, phase = line.rng, np.arange(period) / period
    if line.chance(0.7):
        harmonics = np.arange(1, period // 2 + 1)
        decay = rng.uniform(0, 1.8) if period <= 12 else rng.uniform(0.7, 2.6)
        sizes = (
            rng.standard_normal(len(harmonics)) + 1j * rng.standard_normal(len(harmonics))
        ) / harmonics**decay
        shape = np.fft.irfft(np.append(0, sizes), period)
    else:
        shape = np.zeros(period)
        for _ in range(rng.integers(1, 4)):
            distance = np.abs((phase - rng.integers(period) / period + 0.5) % 1 - 0.5)
            shape += rng.uniform(0.3, 1) * np.exp(
                -((distance / line.between(0.04, 0.28)) ** rng.choice([2, 2, 6]))
            )
        shape *= rng.choice([1, 1, -1])
    return ((shape - shape.mean()) / (shape.std() + 1e-9))[line.time % period]


def season(line: Timeline, period: int) -> np.ndarray:
    """A pattern of about unit size that may change in strength and shape, and differ at weekends."""
    if period == 1:
        return np.zeros(line.size)
    rng, pattern = line.rng, profile(line, period)
    daily = period >= 24 and period != 52
    if line.chance(0.5):
        pattern = pattern * np.exp(line.between(0.05, 0.5) * line.ar1(period * line.between(4, 100)))
    if daily and line.chance(0.5):  # as clouds dim the sun: each day's peak varies, and its base does not
        base = pattern.min() if line.chance(0.5) else 0
        pattern = base + (pattern - base) * np.exp(
            line.between(0.05, 0.5) * line.ar1(period * line.between(0.2, 3))
        )
    if line.chance(0.55):
        memory, size = period * line.between(2, 80), line.between(0.04, 0.5)
        for _ in range(2):
            pattern = pattern + size * profile(line, period) * line.ar1(memory)
    if period <= 24 and line.chance(0.25):
        weight = rng.uniform(0.4, 0.98)
        pattern = pattern + line.between(0.03, 0.4) * line.recur(
            line.normal(), np.append(np.zeros(period - 1), weight)
        )
    if daily and line.chance(0.25):
        weekend = (line.time + rng.integers(7 * period)) // period % 7 >= 5
        change = rng.uniform(0, 0.7) * (profile(line, period) - pattern) - rng.uniform(0, 1)
        pattern = pattern + weekend * change * line.between(0.15, 1)
    return pattern
