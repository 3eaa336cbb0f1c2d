from pathlib import Path

import numpy as np
import pytest
from darts.ad import ForecastingAnomalyModel, NormScorer
from darts.models import (
    ConformalNaiveModel,
    ConformalQRModel,
    NaiveEnsembleModel,
    NaiveSeasonal,
    RegressionEnsembleModel,
)
from visionts_core import TINY_CHECKPOINT

from darts_visionts import VisionTSModel

from ..interfaces import QUICK_FINETUNE, assert_close
from .series import assert_same, model, series


def trend(length):
    return series(length).with_values(np.arange(length) ** 2.0)


def test_the_naive_ensemble_averages_it():
    ensemble = NaiveEnsembleModel([model(), NaiveSeasonal()]).fit(series())
    assert_close(
        ensemble.predict(3).values(), (model().fit(series()).predict(3).values() + series().last_value()) / 2
    )


@pytest.mark.parametrize("on_backtest", [False, True])
def test_the_regression_ensemble_weighs_it(on_backtest):
    members = [model(period=period, output_chunk_length=1 if on_backtest else None) for period in (12, 1)]
    target = series(72).with_static_covariates(None)
    ensemble = RegressionEnsembleModel(members, 12, train_using_historical_forecasts=on_backtest).fit(target)
    features = np.hstack([member.untrained_model().fit(target).predict(3).values() for member in members])
    assert_close(
        ensemble.predict(3).values().ravel(), ensemble.ensemble_model.model.predict(features).ravel()
    )


@pytest.mark.parametrize(
    ("wrapper", "preset"), [(ConformalNaiveModel, "compact"), (ConformalQRModel, "tuned")]
)
def test_conformal_models_put_intervals_around_it(wrapper, preset):
    fitted = model(preset=preset, random_state=0).fit(series(60))
    conformal = wrapper(fitted, [0.1, 0.5, 0.9], cal_length=12)
    low, median, high = conformal.predict(2, predict_likelihood_parameters=True).values().T
    assert_close(median, fitted.predict(2).values()[:, 0], 1e-3 if preset == "compact" else 0.2)
    assert (low < median).all()
    assert (median < high).all()


def test_the_anomaly_model_finds_a_spike():
    values = series(72).values()
    values[60] += 50
    detector = ForecastingAnomalyModel(model().fit(series(40)), NormScorer())
    scores = detector.score(series(72).with_values(values), start=0.7)
    assert scores.time_index[scores.values().argmax()] == series(72).time_index[60]


@pytest.mark.parametrize("finetune", [None, QUICK_FINETUNE])
@pytest.mark.parametrize("clean", [False, True])
def test_safe_load_restores_forecasts_and_the_sample_stream(tmp_path, finetune, clean):
    options = {
        "model_path": Path(TINY_CHECKPOINT),
        "quantiles": np.array([0.1, 0.9]),
        "random_state": np.int64(0),
        "bounds": np.array([0, 1e6]),
    }
    fitted = model(24, finetune=finetune, **options).fit([series(90) + trend(90), series(70) + trend(70)])
    assert (fitted.finetuned_weights is None) == (finetune is None)
    fitted.save(tmp_path / "model.pkl", clean=clean)
    loaded = VisionTSModel.load(tmp_path / "model.pkl")
    assert loaded.finetuned_weights == fitted.finetuned_weights
    assert_same(loaded.predict(3, series(), num_samples=4), fitted.predict(3, series(), num_samples=4))


def test_safe_load_works_inside_a_conformal_model(tmp_path):
    conformal = ConformalNaiveModel(
        model(finetune=QUICK_FINETUNE).fit(series(60)), [0.1, 0.5, 0.9], cal_length=5
    )
    conformal.save(str(tmp_path / "model.pkl"), protocol=4)  # darts refuses 5 for its own arrays too
    assert_same(ConformalNaiveModel.load(str(tmp_path / "model.pkl")).predict(2), conformal.predict(2))
