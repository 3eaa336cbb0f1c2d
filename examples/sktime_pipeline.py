"""Cross-validate a pipeline around VisionTS, beside seasonal naive."""

from sktime.datasets import load_airline
from sktime.forecasting.model_evaluation import evaluate
from sktime.forecasting.naive import NaiveForecaster
from sktime.split import ExpandingWindowSplitter
from sktime.transformations.boxcox import LogTransformer

from sktime_visionts import VisionTSForecaster

y = load_airline()
folds = ExpandingWindowSplitter(fh=range(1, 13), initial_window=72, step_length=12)

errors = {}
for name, forecaster in [
    ("VisionTS on logs", LogTransformer() * VisionTSForecaster()),
    ("seasonal naive", NaiveForecaster(sp=12)),
]:
    scores = evaluate(forecaster, folds, y, error_score="raise")
    errors[name] = scores["test_MeanAbsolutePercentageError"].mean()
    print(f"{name:20} MAPE {errors[name]:.1%}")
