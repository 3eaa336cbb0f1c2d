"""Run sktime's conformance suite. It needs pytest, and no download: it uses a tiny built-in network."""

from sktime.utils.estimator_checks import check_estimator

from sktime_visionts import VisionTSForecaster

results = check_estimator(VisionTSForecaster, raise_exceptions=True, verbose=False)
print(f"{len(results)} checks passed")
