import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from visionts_core import Distribution, VisionTS

from ...interfaces import TINY, assert_close, rng, seasonal

LEVELS = st.lists(st.floats(1e-9, 1 - 1e-9), min_size=2, max_size=8)
TAILS = st.floats(-0.9, 0.9).filter(lambda tail: abs(tail) > 1e-4)


def distribution(centre=1.0, widths=(2.0, 2.0), tails=(1e-6, 1e-6), floor=-np.inf):
    return Distribution(*(np.array([value]) for value in (centre, *widths, *tails, floor)))


@given(LEVELS, st.integers(0, 99))
def test_quantiles_follow_the_order_of_their_levels_and_respect_zero(levels, seed):
    counts = rng(seed).poisson(0.7, (2, 50))
    quantiles = VisionTS(**TINY).predict_quantiles(counts, 5, levels)
    assert (np.diff(quantiles[..., np.argsort(levels)]) >= 0).all()
    assert (quantiles >= 0).all()


def test_the_point_forecast_is_the_median_of_one_pass(passes):
    model = VisionTS(**TINY)
    quantiles = model.predict_quantiles([seasonal()], 5, [0.3, 0.5, 0.7])
    assert passes == [1]
    assert_close(quantiles[..., 1], model.predict([seasonal()], 5), 0)


def test_a_long_constant_history_has_no_spread():
    result = VisionTS(**TINY).predict_distribution([[4.2] * 40], 1)
    assert result.quantiles([1e-9, 0.999]).tolist() == [[[4.2, 4.2]]]
    assert (result.cdf(4.1).item(), result.cdf(4.2).item(), result.moments()[1].item()) == (0, 1, 0)


def test_without_tails_it_is_the_normal_distribution():
    normal = distribution()
    assert_close(normal.ppf(0.975), [1 + 2 * 1.959964], 1e-4)
    assert_close(normal.pdf(1.0), [1 / (2 * np.sqrt(2 * np.pi))], 1e-6)
    assert_close(normal.moments(), [[1], [4]], 1e-4)


@given(TAILS, TAILS, st.floats(0.01, 0.99).filter(lambda level: abs(level - 0.5) > 0.001))
def test_cdf_and_pdf_agree_with_the_quantiles(lower, upper, level):
    skewed = distribution(widths=(1.0, 3.0), tails=(lower, upper))
    value = skewed.ppf(level)
    assert_close(skewed.cdf(value), [level], 1e-9)
    assert_close(skewed.pdf(value), (skewed.cdf(value + 1e-6) - skewed.cdf(value - 1e-6)) / 2e-6, 1e-4)


def test_samples_match_the_moments_and_the_mass_on_the_floor():
    censored = distribution(tails=(-0.2, 0.3), floor=0.0)
    samples = censored.sample(400_000, rng())
    assert_close(censored.moments(), [samples.mean(1), samples.var(1)], 0.08)
    assert_close(censored.cdf(0.0), (samples == 0).mean(1), 0.005)


@pytest.mark.parametrize("levels", [[0.0], [1.0], [0.5, np.nan], [], ["0.5"], [10, 90]])
def test_bad_levels_are_refused(levels):
    with pytest.raises(ValueError, match="levels must be"):
        VisionTS(**TINY).predict_quantiles([seasonal()], 5, levels)


def test_point_presets_name_the_way_to_quantiles():
    with pytest.raises(ValueError, match="Use 'tuned'"):
        VisionTS("compact").predict_quantiles([seasonal()], 5, [0.5])
