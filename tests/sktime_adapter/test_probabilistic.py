import numpy as np
import pandas as pd
import pytest
from sktime.forecasting.conformal import ConformalIntervals
from visionts_core import VisionTS

from ..interfaces import TINY, assert_close, dated, seasonal
from .frames import assert_same, forecaster, frame, panel


def test_quantiles_are_the_cores_in_the_order_asked():
    y = frame()
    quantiles = forecaster().fit(y).predict_quantiles([2, 3], alpha=[0.9, 0.01])
    assert quantiles.columns.tolist() == [("X", 0.9), ("X", 0.01), ("b", 0.9), ("b", 0.01)]
    assert_close(quantiles["b"], VisionTS(**TINY).predict_quantiles([y["b"]], 3, [0.9, 0.01])[0, 1:])


@pytest.mark.parametrize("y", [dated(seasonal()), frame(), panel()], ids=["series", "frame", "panel"])
def test_the_four_probabilistic_methods_agree(y):
    fitted = forecaster().fit(y, fh=[1, 3])
    quantiles, distribution = fitted.predict_quantiles(alpha=[0.1, 0.9]), fitted.predict_proba()
    assert_same(distribution.quantile([0.1, 0.9]), quantiles)
    assert_close(fitted.predict_interval(coverage=0.8), quantiles, 1e-9)
    assert_close(np.ravel(distribution.ppf(0.5)), np.ravel(fitted.predict()), 1e-9)
    assert_close(
        np.ravel(distribution.cdf(distribution.ppf(0.3))), np.full(distribution.shape, 0.3).ravel(), 1e-9
    )
    dense = fitted.predict_quantiles(alpha=list((np.arange(5000) + 0.5) / 5000)).to_numpy()
    np.testing.assert_allclose(fitted.predict_var(), dense.reshape(*distribution.shape, -1).var(2), rtol=0.05)


def test_point_presets_say_so_and_get_conformal_intervals():
    y, point = dated(seasonal(60)).to_period("M"), forecaster(preset="compact")
    assert not point.get_tag("capability:pred_int")
    wrapped = ConformalIntervals(point, method="conformal", initial_window=48).fit(y, fh=[1, 2])
    intervals = wrapped.predict_interval().to_numpy(float)
    assert_close(intervals.mean(1), point.fit(y).predict(2))
    assert (intervals[:, 0] < intervals[:, 1]).all()


@pytest.mark.parametrize("method", ["predict_quantiles", "predict_interval", "predict_var", "predict_proba"])
def test_a_point_preset_warns_that_it_has_no_spread(method):
    fitted = forecaster(preset="compact").fit(dated(seasonal(60)), fh=2)
    with pytest.warns(UserWarning, match="'compact' gives point forecasts only") as caught:
        result = getattr(fitted, method)()
    assert [each.filename for each in caught] == [__file__]
    values = result.mean() if method == "predict_proba" else result
    expected = 0 if method == "predict_var" else fitted.predict().to_numpy()[:, None]
    assert (values.to_numpy() == expected).all()


def walks(seed=0):
    return frame(80, seed).sub(10).cumsum() + 100


@pytest.mark.parametrize(
    "y", [walks(), pd.concat({"a": walks()[:70], "b": walks(5)})], ids=["frame", "panel"]
)
def test_samples_are_the_cores_paths_and_match_the_covariance(y):
    fitted = forecaster(random_state=0).fit(y, fh=[1, 2, 5])
    samples, covariance = fitted.predict_proba(marginal=False).sample(20_000), fitted.predict_var(cov=True)
    assert samples.loc[7].index.equals(covariance.index)
    paths = samples["b"].to_numpy().reshape(20_000, -1)[:, -3:]
    history = y["b"] if y.index.nlevels == 1 else y.loc["b", "b"]
    expected = (
        VisionTS(**TINY).predict_distribution([history], 5).covariance()[0][np.ix_([0, 1, 4], [0, 1, 4])]
    )
    assert expected[0, 1] > 0.3 * np.sqrt(expected[0, 0] * expected[1, 1])
    np.testing.assert_allclose(covariance["b"][-3:], expected, rtol=1e-3)
    np.testing.assert_allclose(np.cov(paths.T), expected, rtol=0.15)
    np.testing.assert_allclose(fitted.predict_var()["b"][-3:], np.diag(expected), rtol=1e-3)


def test_a_shuffled_subset_keeps_paths_within_instances_only():
    y = pd.concat({"a": walks(), "b": walks()})
    subset = forecaster(random_state=0).fit(y).predict_proba(3).iloc[[2, 3, 1], [0]]
    ranks = pd.DataFrame(subset.sample(5000).to_numpy().reshape(-1, 3)).corr("spearman")
    assert ranks.loc[0, 2] > 0.4
    assert abs(ranks.loc[0, 1]) < 0.05


def test_equal_seeds_give_equal_streams_of_samples():
    one, two = (forecaster(random_state=3).fit(walks()).predict_proba(2) for _ in range(2))
    first = one.sample()
    assert first.equals(two.sample())
    assert not first.equals(one.sample())
    assert np.isfinite(one.iat[0, 0].sample())


def test_masses_on_the_bounds_are_declared():
    y = pd.Series(seasonal().clip(9, 12))
    law = forecaster(bounds=(9, 12), random_state=0).fit(y).predict_proba(12)
    samples = law.sample(4000).to_numpy().reshape(4000, 12)
    assert law.get_tag("distr:measuretype") == "mixed"
    for bound in (9.0, 12.0):
        assert law.pmf(bound).max().item() > 0.1
        assert_close(law.pmf(bound)[0], (samples == bound).mean(0), 0.03)
        assert_close(np.exp(law.log_pmf(bound)), law.pmf(bound), 1e-12)
    assert (law.pmf(10.0)[0] == 0).all()


def test_log_pdf_is_finite_far_in_the_tail():
    from sktime_visionts.distribution import VisionTSDistribution

    normal = VisionTSDistribution(0.0, 1.0, 1.0, 1e-9, 1e-9, -np.inf)
    assert normal.log_pdf(50.0) == pytest.approx(-1250 - np.log(2 * np.pi) / 2)


def test_the_mean_is_the_point_forecast_if_asked():
    fitted = forecaster(point="mean").fit(frame(), fh=3)
    assert_same(fitted.predict(), fitted.predict_proba().mean())
    assert (fitted.predict() - forecaster().fit(frame()).predict(3)).abs().max().max() > 0.002


def test_a_result_that_cannot_fit_is_refused_before_any_work(passes):
    y = pd.concat(dict.fromkeys(range(300), pd.DataFrame({"y": [1.0, 2.0]})))
    with pytest.raises(ValueError, match="300 x 900,000 x 99 values"):
        forecaster().fit(y).predict_quantiles(np.arange(1, 900_001), alpha=list(np.arange(1, 100) / 100))
    assert not passes
