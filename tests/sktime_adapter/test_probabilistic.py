import numpy as np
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
    with pytest.raises(NotImplementedError):
        point.clone().fit(y).predict_interval(2)
    wrapped = ConformalIntervals(point, method="conformal", initial_window=48).fit(y, fh=[1, 2])
    intervals = wrapped.predict_interval().to_numpy(float)
    assert_close(intervals.mean(1), point.fit(y).predict(2))
    assert (intervals[:, 0] < intervals[:, 1]).all()
