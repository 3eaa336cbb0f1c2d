"""The regression's numerical parts, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.signal import lfilter
from visionts_core.effects.filters import convolve, lagged, unfilter
from visionts_core.effects.ridge import fit_ridge
from visionts_core.effects.screening import lag_scores
from visionts_core.effects.whitening import Whitening


def test_filters_equal_loops():
    rng = np.random.default_rng(0)
    row, kernel = rng.normal(size=30), rng.normal(size=5)
    loop = [sum(kernel[lag] * row[max(time - lag, 0)] for lag in range(5)) for time in range(30)]
    np.testing.assert_allclose(convolve(row, kernel), loop, atol=1e-12)
    np.testing.assert_array_equal(lagged(np.arange(4), [1, -2]), [[0, 0, 1, 2], [2, 3, 3, 3]])
    np.testing.assert_allclose(unfilter(np.array([1.0, -1]), row), row.cumsum(), atol=1e-8)


def test_lag_scores_equal_a_loop():
    column, target = np.random.default_rng(0).normal(size=(2, 40))
    loop = [abs(target[lag:] @ column[: 40 - lag]) for lag in range(11)]
    np.testing.assert_allclose(
        lag_scores(column[None], target)[0], loop / np.sqrt(column @ column * np.mean(target**2))
    )


@pytest.mark.parametrize("memory", [0, 0.7, 1])
def test_whitening_recovers_the_innovations(memory):
    innovations = np.random.default_rng(0).normal(size=2000)
    series = lfilter([1], [1, -memory], innovations) + np.resize([3, 0, -1, 5], 2000)
    assert np.corrcoef(Whitening(series, (4,)).errors(series[None])[0, 20:], innovations[20:])[0, 1] > 0.98


def test_ridge_keeps_real_groups_with_their_errors_and_drops_the_rest():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(12, 1000))
    target = features[0] - 0.5 * features[1] + rng.normal(0, 0.5, 1000)
    posterior = fit_ridge(
        features, target, np.repeat([0, 1, 2], [2, 5, 5]), np.full(3, 2.5), np.zeros(3, bool), 1000
    )
    assert posterior.kept.tolist() == [0, 1]
    np.testing.assert_allclose(posterior.mean, np.linalg.lstsq(features[:2].T, target)[0], atol=0.005)
    np.testing.assert_allclose(np.sqrt(posterior.covariance.diagonal()), 0.5 / np.sqrt(1000), rtol=0.25)


@pytest.mark.parametrize(("truth", "expected"), [(0.6, 0.6), (-0.6, 0)])
def test_a_share_is_never_negative(truth, expected):
    feature, noise = np.random.default_rng(0).normal(size=(2, 1000))
    posterior = fit_ridge(
        feature[None], truth * feature + noise, np.zeros(1, int), np.ones(1), np.ones(1, bool), 1000
    )
    assert posterior.mean.sum() == pytest.approx(expected, abs=0.07)
