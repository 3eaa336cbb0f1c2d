"""Histories that show the network little. The tiny one knows nothing, so tests on it rest on the history."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from visionts_core import Distribution, VisionTS
from visionts_core.distribution.intermittent import recency_weights, trend_factors

from ...interfaces import TINY, assert_close, rng

MEAN = VisionTS(**TINY, point="mean")


@given(st.floats(-0.95, 0.95).filter(lambda tail: abs(tail) > 1e-4), st.floats(-3, 0.9), st.floats(1, 50))
def test_the_mean_is_the_integral_of_the_quantiles(tail, floor, ceiling):
    law = Distribution(*np.array([[0.5, 2, 1, 0.3, tail, floor, ceiling]]).T)
    assert_close(law.mean(), law.quantiles((np.arange(20_000) + 0.5) / 20_000).mean(1), 2e-3)


@pytest.mark.parametrize(("rate", "count"), [(0.05, 400), (0.3, 100), (1, 40), (4, 40)])
def test_on_the_real_weights_means_add_up_to_the_rate(rate, count):
    means = VisionTS(point="mean").predict(rng().poisson(rate, (count, 150)), 8, freq="D")
    assert means.mean() == pytest.approx(rate, rel=0.06)


def test_lumpy_demand_has_a_median_of_zero_and_its_own_chance_of_a_sale():
    demand = (rng().random((20, 365)) < 0.3) * (1.0 + rng(1).poisson(3, (20, 365)))
    law = MEAN.predict_distribution(demand, 28, freq="D")
    assert not law.median().any()
    assert law.mean().sum(1).mean() == pytest.approx(33.6, rel=0.08)
    assert law.pmf(0.0).mean() == pytest.approx(0.7, abs=0.03)


def test_the_rate_follows_the_weekday_and_a_change_of_level():
    weekly = rng().poisson(np.tile([0.2, 0.2, 0.2, 0.2, 0.2, 1.0, 0.2], (10, 70)))
    means = VisionTS(point="mean").predict(weekly, 7, period=7).mean(0)
    assert_close(means, [0.2, 0.2, 0.2, 0.2, 0.2, 1.0, 0.2], 0.15)
    dropped = rng().poisson(np.repeat([0.8, 0.1], [200, 100]), (10, 300))
    assert 0.05 < MEAN.predict(dropped, 7).mean() < 0.2


def test_the_trend_continues_a_decline_and_damps_it():
    fading = np.exp(-np.arange(60) / 30)[None] * 40
    near, far, farther = trend_factors(fading, np.eye(60)[-1:], np.array([[1, 1000, 100_000]]))[0]
    assert near == pytest.approx(np.exp(-1 / 30), abs=0.01)
    assert 0.25 < far == pytest.approx(farther)


@pytest.mark.parametrize(("rate", "points"), [(0.05, 200), (0.2, 500), (0.4, 40)])
def test_a_steady_rate_is_hardly_taken_for_a_decline(rate, points):
    demand = rng().poisson(rate, (2000, points)).astype(float)
    demand = demand[demand.any(1)]
    weights, steps = recency_weights(demand), np.tile(np.arange(1, 15), (len(demand), 1))
    means = (weights * demand).sum(1, keepdims=True) * trend_factors(demand, weights, steps)
    assert means.mean() == pytest.approx(demand.mean(), rel=0.025)


@given(st.integers(0, 999), st.integers(1, 600))
def test_a_rate_does_not_depend_on_longer_neighbours(seed, padding):
    demand = np.append(1.0, rng(seed).poisson(0.3, 30))
    assert recency_weights(demand[None]).sum() == pytest.approx(1)
    among = MEAN.predict([demand, rng().poisson(0.3, 31 + padding)], 5, period=1)
    assert_close(among[0], MEAN.predict([demand], 5, period=1)[0])


@pytest.mark.parametrize("history", [[4], [3, 3], [0, 0, 0], [-2.5] * 10, [1, 2], pd.Series([7, None, 7])])
def test_a_few_points_are_not_certainty(history):
    low, high = VisionTS(**TINY).predict_quantiles([history], 1, [0.025, 0.975])[0, 0]
    assert low <= np.nanmean(history) < high
    assert high - low > 0.3 * max(np.nanmax(np.abs(history)), 1)


@pytest.mark.parametrize("points", [2, 3, 5])
def test_on_the_real_weights_a_few_points_do_about_as_well_as_their_mean(points):
    noise = rng().normal(10, 1, (150, points + 3))
    for y, most in [(noise, 1.06), (noise.cumsum(1), 1.0)]:
        histories, futures = y[:, :points], y[:, points:]
        error = np.abs(VisionTS().predict(histories, 3) - futures).mean()
        assert error <= most * np.abs(histories.mean(1, keepdims=True) - futures).mean()
