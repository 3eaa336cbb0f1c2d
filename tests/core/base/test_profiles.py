import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from visionts_core.base.profiles import detrended_cycles, mean_cycle, seasonal_profile, total_power
from visionts_core.base.windows import autocorrelation, fitted_line, mean_change

from ...interfaces import assert_close, rng, seasonal

SHAPES = {"period": st.integers(2, 15), "repeats": st.integers(2, 20), "seed": st.integers(0, 999)}


@given(**SHAPES)
def test_the_profile_is_the_recent_mean_shape_less_the_trend(period, repeats, seed):
    values = seasonal(period * repeats, period, seed, 1)
    cycles = [values[start : start + period] for start in range(0, len(values), period)]
    weights = [0.5 ** (age / 12) for age in reversed(range(repeats))]
    growth = np.average(
        [cycles[i + 1].mean() - cycles[i].mean() for i in range(repeats - 1)], 0, weights[:-1]
    )
    expected = [
        np.average([cycle[phase] - cycle.mean() for cycle in cycles], 0, weights)
        - growth * (phase - (period - 1) / 2) / period
        for phase in range(period)
    ]
    padded = np.append(np.full(2 * period, np.nan), values)
    assert_close(seasonal_profile(padded[None], period)[0][0], expected, 1e-9)


@given(**SHAPES)
def test_detrended_cycles_are_the_departures_from_a_moving_average(period, repeats, seed):
    values = seasonal(period * repeats, period, seed, 1)
    level = values - np.mean(values[period:] - values[:-period]) / period * np.arange(len(values))
    expected = []
    for time, value in enumerate(level):
        start = min(max(time - period // 2, 0), len(values) - period)
        expected.append(value - level[start : start + period].mean())
    assert_close(detrended_cycles(values[None], period, repeats)[0, ::-1].ravel(), expected, 1e-9)
    padded = np.append(np.full(period, np.nan), values)
    assert_close(detrended_cycles(padded[None], period, repeats + 1)[0, -2::-1].ravel(), expected, 1e-9)


def test_the_mean_change_ignores_gaps_and_the_season():
    values = np.tile([1.0, 9, 4], 5) + 2 * np.arange(15)
    values[[0, 7]] = np.nan
    assert mean_change(values[None], 3).tolist() == [6]


@given(length=st.integers(2, 40), weighted=st.booleans())
def test_the_fitted_line_is_that_of_least_squares(length, weighted):
    values, time, weights = rng(length).random((3, length)) + np.c_[[0, 5, 0.1]]
    expected = np.polyval(np.polyfit(time, values, 1, w=np.sqrt(weights) if weighted else None), time)
    assert_close(fitted_line(values, time, weights if weighted else None), expected, 1e-9)


@given(**SHAPES)
def test_the_total_power_sums_the_squared_sizes_of_each_harmonic(period, repeats, seed):
    spectra = np.fft.rfft(rng(seed).normal(size=(period, repeats, 2)).T)
    assert_close(total_power(spectra), (np.abs(spectra) ** 2).sum(1), 1e-9)


@given(length=st.integers(1, 40), lags=st.integers(0, 50))
def test_the_autocorrelation_is_that_of_the_plain_sums(length, lags):
    x = rng(length).normal(size=length)
    expected = [sum(x[t] * x[t - lag] for t in range(lag, length)) / (x @ x) for lag in range(lags + 1)]
    assert_close(autocorrelation(x[None], lags)[0], expected, 1e-9)


@given(**SHAPES)
def test_the_mean_cycle_weights_the_numbers_at_each_phase(period, repeats, seed):
    cycles, weights = rng(seed).normal(size=(repeats, period)), rng(seed).random(repeats)
    cycles[1:][rng(period).random((repeats - 1, period)) < 0.3] = np.nan
    expected = [np.average(each[np.isfinite(each)], 0, weights[np.isfinite(each)]) for each in cycles.T]
    assert_close(mean_cycle(cycles[None], weights[:, None])[0][0], expected, 1e-9)
