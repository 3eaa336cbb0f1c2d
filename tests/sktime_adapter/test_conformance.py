import runpy

import pytest
from skpro.distributions.base import BaseDistribution
from skpro.utils.estimator_checks import check_estimator
from sktime.forecasting.base import BaseForecaster

from sktime_visionts import VisionTSForecaster
from sktime_visionts.distribution import VisionTSDistribution


def test_sktimes_whole_suite_passes_as_the_example_runs_it():
    results = runpy.run_module("examples.conformance")["results"]
    assert len(results) > 1000
    assert set(results.values()) == {"PASSED"}


def test_skpros_whole_suite_passes():
    results = check_estimator(VisionTSDistribution, raise_exceptions=True, verbose=False)
    assert len(results) > 100
    assert set(results.values()) == {"PASSED"}


@pytest.mark.parametrize(
    ("ours", "hooks"),
    [
        (
            VisionTSForecaster,
            "_fit _update _pretrain _pretrain_update _predict _predict_quantiles _predict_proba",
        ),
        (VisionTSForecaster, "_predict_moving_cutoff _set_cutoff_from_y _check_X_y __dynamic_tags__"),
        (VisionTSForecaster, "_check_X _update_y_X _update_predict_single _predict_var"),
        (VisionTSForecaster, "_predict_quantiles_dummy _predict_interval_dummy"),
        (VisionTSForecaster, "_predict_var_dummy _predict_proba_dummy"),
        (VisionTSDistribution, "_pdf _cdf _ppf _mean _var _energy_x _energy_self _log_pdf _pmf _log_pmf"),
        (VisionTSDistribution, "_sample _get_dist_params _subset_params"),
    ],
)
def test_every_private_hook_still_exists_in_the_framework(ours, hooks):
    framework = BaseForecaster if ours is VisionTSForecaster else BaseDistribution
    for hook in hooks.split():
        assert getattr(ours, hook) is not getattr(framework, hook), hook
