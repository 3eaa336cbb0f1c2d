import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from visionts_core.base.profiles import cycle_weights, detrended_cycles
from visionts_core.effects.cycles import Cycle
from visionts_core.effects.decomposition import decompose

from ...interfaces import assert_close, rng, seasonal


def test_a_longer_cycle_is_taken_out_and_noise_is_not():
    weekly = np.tile(np.repeat([2.0, 2, 2, 2, 2, -5, -5], 24), 11)
    windows = np.stack([weekly[:-168], rng().normal(size=1680)])
    future = decompose(windows, 24, (24, 168), 168).patterns["cycle of 168"][:, -168:]
    assert_close(future[0], weekly[-168:], 0.01)
    assert future[1].std() < 0.1  # the plain mean of ten weeks would have 0.32


@given(
    period=st.integers(6, 30), repeats=st.integers(3, 12), noise=st.floats(0.1, 2), seed=st.integers(0, 99)
)
def test_shrinkage_equals_a_jackknife_by_loops(period, repeats, noise, seed):
    windows = seasonal(period * repeats, period, seed, noise)[None]
    cycles = detrended_cycles(windows, period, repeats)
    weights = cycle_weights(cycles)[0, :, 0] * 0.5 ** (np.arange(repeats) / 6)
    mean = np.average(cycles[0], 0, weights)
    others = [np.average(np.delete(cycles[0], i, 0), 0, np.delete(weights, i)) for i in range(repeats)]
    variance = sum(np.abs(np.fft.rfft(mean - each)) ** 2 for each in others) * (
        1 - ((weights / weights.sum()) ** 2).sum()
    )
    spectrum, shrunk = np.fft.rfft(mean), np.zeros(period // 2 + 1, complex)
    for harmonic in range(1, len(spectrum)):
        near = np.clip(harmonic + np.arange(-2, 3), 1, len(spectrum) - 1)
        gain = max(1 - 2.5 * variance[near].sum() / (np.abs(spectrum[near]) ** 2).sum(), 0)
        shrunk[harmonic] = gain * spectrum[harmonic]
    assert_close(Cycle(windows, period).pattern(period)[0, -period:], np.fft.irfft(shrunk, period), 1e-9)
