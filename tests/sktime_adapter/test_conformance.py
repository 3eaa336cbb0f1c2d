import pytest
from skpro.distributions.base import BaseDistribution
from sktime.forecasting.base import BaseForecaster
from sktime.utils.estimator_checks import check_estimator, parametrize_with_checks

from sktime_visionts import VisionTSForecaster
from sktime_visionts.distribution import VisionTSDistribution


@parametrize_with_checks([VisionTSForecaster])
def test_sktime_conformance(obj, test_name):
    check_estimator(obj, tests_to_run=test_name, raise_exceptions=True)


@pytest.mark.parametrize(
    ("ours", "hooks"),
    [
        (
            VisionTSForecaster,
            "_fit _update _pretrain _pretrain_update _predict _predict_quantiles _predict_proba",
        ),
        (VisionTSForecaster, "_predict_moving_cutoff _set_cutoff_from_y _check_X_y __dynamic_tags__"),
        (VisionTSForecaster, "_check_X _update_y_X _update_predict_single _predict_var"),
        (VisionTSDistribution, "_pdf _cdf _ppf _mean _var _energy_x _energy_self _log_pdf _pmf _log_pmf"),
        (VisionTSDistribution, "_sample _get_dist_params _subset_params"),
    ],
)
def test_every_private_hook_still_exists_in_the_framework(ours, hooks):
    framework = BaseForecaster if ours is VisionTSForecaster else BaseDistribution
    for hook in hooks.split():
        assert getattr(ours, hook) is not getattr(framework, hook), hook
