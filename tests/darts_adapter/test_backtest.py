import gc
import inspect
import tracemalloc

import numpy as np
import pytest
from darts.dataprocessing.transformers import BoxCox, Diff, Scaler
from darts.metrics import mae
from darts.models.forecasting.forecasting_model import GlobalForecastingModel
from hypothesis import given, settings
from hypothesis import strategies as st

from darts_visionts import VisionTSModel

from ..interfaces import LEARNER, QUICK_FINETUNE, TINY, assert_close
from .series import assert_same, model, series


@settings(max_examples=60)
@given(
    freq=st.sampled_from(["h", "MS", "B", "W-SUN", 1, 3]),
    start=st.sampled_from([None, 0.8, -7, "label", "end"]),
    stride=st.integers(2, 5),
    horizon=st.integers(1, 4),
    overlap_end=st.booleans(),
    last_points_only=st.booleans(),
    quantiles=st.booleans(),
    several=st.booleans(),
)
def test_the_batched_backtest_equals_darts_loop(
    freq, start, stride, horizon, quantiles, several, overlap_end, last_points_only
):
    target = series(30, freq, 3, "float32")
    options = {
        "series": [target, series(33, freq)] if several else target,
        "start": target.time_index[22] if start == "label" else start,
        "start_format": "position" if start == -7 else "value",
        "stride": stride,
        "forecast_horizon": horizon,
        "overlap_end": overlap_end,
        "last_points_only": last_points_only,
        "predict_likelihood_parameters": quantiles,
    }
    assert_same(
        model().historical_forecasts(**options),
        model().historical_forecasts(enable_optimization=False, **options),
    )


@pytest.mark.parametrize("method", ["historical_forecasts", "backtest", "residuals"])
def test_default_calls_send_all_windows_in_one_batch(passes, method):
    unfitted = model(period=12)
    getattr(unfitted, method)([series(), series(width=2)])
    assert sum(passes) == 3 * 24
    assert len(passes) <= 3  # histories of very different lengths differ in geometry
    assert not unfitted._fit_called


def test_gridsearch_is_batched_and_picks_the_best(passes):
    grid = {"period": [5, 12]} | {name: [value] for name, value in TINY.items()}
    _, best, score = VisionTSModel.gridsearch(
        grid, series(40), forecast_horizon=2, start=0.8, metric=mae, verbose=False
    )
    assert passes == [8, 8]
    options = {"forecast_horizon": 2, "start": 0.8, "metric": mae, "enable_optimization": False}
    scores = {period: model(period=period).backtest(series(40), **options) for period in (5, 12)}
    assert best["period"] == min(scores, key=scores.get)
    assert_close(score, min(scores.values()))


@given(
    origin=st.integers(17, 39),
    change=st.floats(-1e6, 1e6),
    preset=st.sampled_from(["paper", "compact", "tuned"]),
)
def test_values_after_an_origin_do_not_reach_its_forecast(origin, change, preset):
    clean = series()
    changed = clean.with_values(clean.values() + change * (np.arange(40) >= origin)[:, None])
    forecasts = [model(preset=preset).historical_forecasts(each)[: origin - 15] for each in (changed, clean)]
    assert_same(*forecasts)


@pytest.mark.parametrize("transformer", [Scaler, lambda: BoxCox(lmbda=0)])
@pytest.mark.parametrize("retrain", [True, False])
def test_data_transformers_are_applied_and_inverted(transformer, retrain):
    target = series()
    fitted = transformer().fit(target[:37])
    expected = fitted.inverse_transform(model().fit(fitted.transform(target[:37])).predict(3))
    options = {"start": -3, "start_format": "position", "forecast_horizon": 3, "last_points_only": False}
    forecasts = (
        model()
        .fit(target)
        .historical_forecasts(target, retrain=retrain, data_transformers={"series": fitted}, **options)
    )
    assert_same(forecasts, [expected])


@pytest.mark.parametrize("retrain", [True, False])
def test_a_backtest_finetunes_on_each_window_or_keeps_the_fitted_weights(retrain):
    target, tuned = series(90), model(finetune=QUICK_FINETUNE, random_state=0, **LEARNER)
    forecast = tuned.fit(target[:70]).historical_forecasts(
        target, start=-1, start_format="position", retrain=retrain
    )
    expected = (tuned.untrained_model().fit(target[:89]) if retrain else tuned).predict(1, target[:89])
    assert_close(forecast.values(), expected.values(), 1e-9)
    assert forecast.values() != model(**LEARNER).fit(target[:89]).predict(1).values()


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize(("horizon", "stride"), [(3, 1), (1, 2), (2, 3)])
def test_last_points_under_diff_are_those_of_each_whole_forecast(several, horizon, stride):
    target = [series(), series(seed=1)] if several else series()
    options = {"start": 0.8, "forecast_horizon": horizon, "stride": stride, "retrain": False}
    options["data_transformers"] = {"series": Diff().fit(target)}
    run = model().fit(target).historical_forecasts
    batched = run(target, **options)
    assert_same(batched, run(target, enable_optimization=False, **options))
    first = batched[0] if several else batched
    known = series()[: series().get_index_at_point(first.start_time()) - horizon + 1]
    steps = model().fit(known.diff()).predict(horizon).values()
    assert_close(first.first_value(), known.last_value() + steps.sum())


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize(("val_length", "first"), [(0, 25), (4, 29)])
def test_train_and_val_length_hold_for_every_series(monkeypatch, fitted, val_length, first):
    estimator, lengths, fit = model().fit(series()) if fitted else model(), [], VisionTSModel.fit

    def recording(self, series, **options):
        lengths.append(len(series))
        return fit(self, series, **options)

    monkeypatch.setattr(VisionTSModel, "fit", recording)
    forecasts = estimator.historical_forecasts(
        [series()] * 2, train_length=25, val_length=val_length, stride=6
    )
    assert [each.start_time() for each in forecasts] == [series().time_index[first]] * 2
    assert set(lengths) == {25}


@pytest.mark.parametrize("batched", [False, True])
def test_unknown_predict_kwargs_are_refused(batched):
    with pytest.raises(TypeError, match="typo"):
        model().historical_forecasts(series(), predict_kwargs={"typo": 1}, enable_optimization=batched)


def test_memory_stays_flat_over_two_hundred_refits():
    def used_after(windows):
        model().historical_forecasts(series(16 + windows), enable_optimization=False)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    model().fit(series()).predict(1)
    tracemalloc.start()
    try:
        few = used_after(5)
        assert used_after(200) - few < 300_000
    finally:
        tracemalloc.stop()


def test_every_private_hook_still_exists_in_darts():
    hooks = "_check_optimizable_historical_forecasts _optimized_historical_forecasts _target_window_lengths "
    for hook in (hooks + "_model_encoder_settings").split():
        assert getattr(VisionTSModel, hook) is not getattr(GlobalForecastingModel, hook)
    assert "retrain" in inspect.signature(VisionTSModel.historical_forecasts).parameters
