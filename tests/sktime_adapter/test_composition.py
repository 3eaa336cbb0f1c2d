import shutil

import numpy as np
import pandas as pd
import pytest
from sktime.forecasting.compose import (
    EnsembleForecaster,
    ForecastingPipeline,
    MultiplexForecaster,
    TransformedTargetForecaster,
)
from sktime.forecasting.model_evaluation import evaluate
from sktime.forecasting.model_selection import ForecastingGridSearchCV
from sktime.forecasting.naive import NaiveForecaster
from sktime.forecasting.reconcile import ReconcilerForecaster
from sktime.performance_metrics.forecasting import MeanAbsoluteError
from sktime.performance_metrics.forecasting.probabilistic import CRPS, PinballLoss
from sktime.split import ExpandingWindowSplitter
from sktime.transformations.boxcox import LogTransformer
from sktime.transformations.exponent import ExponentTransformer
from visionts_core import TINY_CHECKPOINT
from visionts_core.backbone import cache

from ..interfaces import LEARNER, QUICK_FINETUNE, assert_close, dated, seasonal
from .frames import assert_same, forecaster, panel
from .test_update import with_periods

Y = dated(seasonal(72)).to_period("M").rename("sales")
CV = ExpandingWindowSplitter([1, 2, 3], initial_window=60, step_length=4)


def test_pipelines_transform_around_it():
    logged = (
        TransformedTargetForecaster([LogTransformer(), forecaster()]).fit(Y[:60]).update(Y[60:]).predict(3)
    )
    assert_same(logged, np.exp(forecaster().fit(np.log(Y)).predict(3)))
    x = dated(seasonal(75)).to_period("M").to_frame()
    piped = ForecastingPipeline([ExponentTransformer(), forecaster()]).fit(Y, X=x[:72]).predict(3, X=x[72:])
    assert_same(piped, forecaster().fit(Y, x**0.5).predict(3))


def test_ensembles_and_multiplexers_use_its_forecast():
    members, alone = (
        [("visionts", forecaster()), ("naive", NaiveForecaster())],
        forecaster().fit(Y).predict(3),
    )
    assert_close(EnsembleForecaster(members).fit(Y).predict(3), (alone + Y.iloc[-1]) / 2)
    assert_same(MultiplexForecaster(members, "visionts").fit(Y).predict(3), alone)


@pytest.mark.parametrize("strategy", ["refit", "update", "no-update_params"])
def test_evaluate_scores_fresh_forecasts(strategy):
    metrics = [MeanAbsoluteError(), PinballLoss(alpha=0.5), CRPS()]
    scores = evaluate(forecaster(), CV, Y, strategy=strategy, scoring=metrics, error_score="raise")
    expected = [
        (forecaster().fit(Y[:end]).predict(3) - Y[end : end + 3]).abs().mean() for end in (60, 64, 68)
    ]
    assert_close(scores["test_MeanAbsoluteError"], expected)
    assert_close(2 * scores["test_PinballLoss"], expected)
    levels = list((np.arange(400) + 0.5) / 400)
    pinball = PinballLoss()(Y[60:63], forecaster().fit(Y[:60]).predict_quantiles(3, alpha=levels))
    assert_close(scores["test_CRPS"][0], 2 * pinball, 0.005)


def test_grid_search_on_its_default_backend_picks_the_best():
    search = ForecastingGridSearchCV(forecaster(), CV, {"sp": [5, 12]}, error_score="raise").fit(Y)
    scores = {
        sp: evaluate(forecaster(sp=sp), CV, Y)["test_MeanAbsolutePercentageError"].mean() for sp in (5, 12)
    }
    best = min(scores, key=scores.get)
    assert_close(search.best_score_, scores[best], 1e-5)
    assert_same(search.predict(3), forecaster(sp=best).fit(Y).predict(3))


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_grid_search_keeps_pretraining(in_pipeline):
    pretrained = forecaster(sp=12, finetune=QUICK_FINETUNE, random_state=0, **LEARNER).pretrain(panel(), fh=3)
    pretrained.set_params(finetune=None)
    expected = pretrained.clone().fit(Y).predict(3)
    assert (expected - forecaster(sp=12, **LEARNER).fit(Y).predict(3)).abs().max() > 0.001
    estimator = TransformedTargetForecaster([("step", pretrained)]) if in_pipeline else pretrained
    grid = {"step__sp" if in_pipeline else "sp": [12]}
    assert_close(ForecastingGridSearchCV(estimator, CV, grid, backend=None).fit(Y).predict(3), expected, 1e-9)


def test_reconciled_forecasts_add_up():
    shops = with_periods(panel((40, 40, 40)))[["b"]]
    y = pd.concat({"east": shops, "west": shops * 2}, names=["region"])
    alone = forecaster().fit(y).predict([1, 2])
    bottom_up, ols = (
        ReconcilerForecaster(forecaster(), method).fit(y, fh=[1, 2]).predict() for method in ("bu", "ols")
    )
    assert_close(bottom_up.loc[alone.index], alone)
    assert_close(ols.loc[("__total", "__total")], ols.loc[alone.index].groupby("time").sum(), 1e-9)


def test_two_hundred_folds_load_the_weights_once(tmp_path):
    path, loads = shutil.copytree(TINY_CHECKPOINT, tmp_path / "mae"), cache._load.cache_info().misses
    cv = ExpandingWindowSplitter(1, initial_window=20)
    assert (
        len(evaluate(forecaster(model_path=path), cv, pd.Series(seasonal(220)), error_score="raise")) == 200
    )
    assert cache._load.cache_info().misses == loads + 1


def test_finetuning_does_not_outlive_its_fit():
    tuned = forecaster(finetune=QUICK_FINETUNE, random_state=0, **LEARNER)
    first = tuned.fit_predict(Y, fh=3)
    assert (first - forecaster(**LEARNER).fit(Y).predict(3)).abs().max() > 0.001
    tuned.fit(Y[::-1].set_axis(Y.index))
    assert_close(tuned.fit_predict(Y, fh=3), first, 0)


def test_a_bad_finetune_dict_is_explained():
    with pytest.raises(ValueError, match=r"finetune must be None or a dict with keys among.*max_steps"):
        forecaster(finetune={"epochs": 3}).fit(Y)
