import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from visionts_core import Distribution, VisionTS
from visionts_core.distribution.dependence import fit_errors, with_copula

from ...interfaces import TINY, assert_close, rng, seasonal

STEPS = np.arange(1, 21)


def normal(widths):
    one = np.ones_like(widths)
    return Distribution(0 * one, widths, widths, 1e-4 * one, 1e-4 * one, -np.inf * one)


def arbitrary(seed, series=2, steps=5):
    draw = rng(seed).uniform
    shape = series, steps
    marginals = draw(0, 2, shape), *draw(0.5, 1.5, (2, *shape)), *draw(-0.3, 0.3, (2, *shape))
    clocks = draw(0, 0.6, (2, *shape)).cumsum(-1)
    bounds = np.zeros(shape), np.full(shape, 4.0)
    return Distribution(*marginals, *bounds, *draw(0, 0.5, (2, *shape)), *clocks, np.zeros(shape))


@given(st.integers(0, 999))
def test_paths_have_the_stated_marginals_and_covariance(seed):
    law = arbitrary(seed)
    paths = law.sample(40_000, rng(seed))
    assert_close(paths.mean(-1), law.mean(), 0.03)
    assert_close(np.quantile(paths, 0.8, -1), law.ppf(0.8), 0.06)
    assert_close([np.cov(each) for each in paths], law.covariance(), 0.06)


@given(st.integers(0, 999))
def test_a_selection_of_steps_keeps_its_correlations(seed):
    law, kept = arbitrary(seed), [0, 1, 4]
    assert_close(law.select((..., kept)).correlation(), law.correlation()[:, kept][..., kept], 1e-12)


@given(st.integers(0, 999))
def test_conditioning_equals_the_formula_for_normal_vectors(seed):
    law, scores = arbitrary(seed, 1), rng(seed).normal(size=5)
    scores[2], seen = np.nan, [0, 1, 3]
    (correlation,), (means, deviations) = law.correlation(), law.copula().condition(scores[None])
    weights = np.linalg.solve(correlation[seen][:, seen], correlation[seen, 4])
    assert_close(means[0, 4], weights @ scores[seen], 1e-9)
    assert_close(deviations[0, 4] ** 2, 1 - weights @ correlation[seen, 4], 1e-9)


@pytest.mark.parametrize("season", [0, 20])
@pytest.mark.parametrize("decay", [0, 0.5, 0.8, 1])
def test_the_spread_of_a_total_is_that_of_the_process(decay, season):
    histories = lfilter([1], [1, -decay], rng().normal(size=(60, 256))) + season * (np.arange(256) % 7 == 3)
    responses = float(decay) ** (STEPS - 1)
    widths = np.tile(np.sqrt(np.cumsum(responses**2)), (60, 1))
    law = with_copula(normal(widths), fit_errors(histories, 7, STEPS, widths), 0 * widths)
    ratios = np.sqrt(law.covariance().sum((1, 2)) / (responses.cumsum() ** 2).sum())
    assert 0.93 < np.median(ratios) < 1.15  # above 1, for the level is only estimated


def test_where_the_history_is_silent_the_growth_of_the_intervals_decides():
    widths = np.array([np.ones(20), np.sqrt(STEPS)])
    errors = fit_errors(np.zeros((2, 1)), 1, STEPS, widths)
    flat, growing = with_copula(normal(widths), errors, 0 * widths).correlation()[:, -1, -2]
    assert flat < 0.7 < 0.9 < growing


def test_samples_are_seeded_and_dependence_ignores_neighbours_and_units():
    model, history = VisionTS(**TINY), seasonal()
    first, again, other = (model.predict_samples([history], 6, 9, random_state=seed) for seed in (1, 1, 2))
    assert first.shape == (1, 6, 9)
    assert (first == again).all()
    assert (first != other).all()
    alone = model.predict_distribution([history], 6).correlation()[0]
    among = model.predict_distribution([[1.0, 2.0], history * 1e-30, rng().normal(size=400)], 6).correlation()
    assert_close(among[1], alone)


@given(
    st.lists(st.floats(-1e6, 1e6) | st.sampled_from([np.nan, 0, 0]), min_size=1, max_size=60).filter(
        lambda values: np.isfinite(values).any()
    ),
    st.integers(1, 30),
    st.booleans(),
)
def test_any_history_gets_finite_paths_and_means(values, horizon, positive):
    history = np.abs(values) if positive else values
    law = VisionTS(**TINY).predict_distribution([history], horizon)
    assert np.isfinite(law.sample(5, rng())).all()
    assert np.isfinite(law.mean()).all()


@pytest.mark.parametrize("decay", [0, 0.8, 1])
def test_on_the_real_weights_the_interval_of_a_total_holds_it(decay):
    y = 500 + lfilter([1], [1, -decay], rng().normal(size=(100, 134)))
    totals = VisionTS().predict_samples(y[:, :120], 14, 300, freq="D", random_state=0).sum(1)
    low, high = np.quantile(totals, [0.1, 0.9], axis=1)
    actual = y[:, 120:].sum(1)
    assert 0.68 <= np.mean((low <= actual) & (actual <= high)) <= 0.92
