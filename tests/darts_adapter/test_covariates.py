import numpy as np
import pandas as pd
import pytest
from darts import TimeSeries
from darts.dataprocessing.transformers import Scaler
from darts.models import ConformalNaiveModel, LinearRegressionModel, NaiveEnsembleModel
from hypothesis import given, settings
from hypothesis import strategies as st
from visionts_core import VisionTS

from darts_visionts import VisionTSModel

from ..interfaces import LEARNER, QUICK_FINETUNE, TINY, assert_close, driven
from .series import assert_same, model


def as_series(seed=0):
    y, X = driven(seed)
    known = X[["price"]].assign(display=X.display.map({"none": 1.0, "aisle": 3.0, "window": 2.0}))
    return TimeSeries.from_series(y), *map(TimeSeries.from_dataframe, (X[["visits"]], known))


Y, X = driven()
SALES, PAST, FUTURE = as_series()
BOTH = {"past_covariates": PAST, "future_covariates": FUTURE}
ENCODERS = {"cyclic": {"future": ["dayofweek"]}, "position": {"past": ["relative"]}, "transformer": Scaler()}


def informed(**options):
    return model(categorical_future_covariates="display", **options)


def from_core(end=130, future=X[["price", "display"]], past=X[["visits"]]):
    return VisionTS(**TINY).predict([Y[:end]], 7, future_covariates=[future], past_covariates=[past]).T


WAYS = {
    "stored": lambda m: m.fit(SALES[:130], **BOTH).predict(7),
    "given": lambda m: m.fit(SALES[:90], PAST[:90], FUTURE[:90]).predict(7, SALES[:130], **BOTH),
    "only at predict": lambda m: m.fit(SALES[:130]).predict(7, **BOTH),
    "a list": lambda m: m.fit([SALES]).predict(
        7, [SALES[:99], SALES[:130]], [as_series(1)[1], PAST], [as_series(1)[2], FUTURE]
    )[1],
    "shared": lambda m: m.fit([SALES, SALES], **BOTH).predict(7, [SALES[:99], SALES[:130]], **BOTH)[1],
    "other column order": lambda m: m.fit(SALES[:130], **BOTH).predict(
        7, None, PAST, FUTURE[["display", "price"]]
    ),
    "backtest": lambda m: m.historical_forecasts(SALES, **BOTH, **LAST_WINDOW)[0],
    "backtest, stored": lambda m: m.fit(SALES, **BOTH).historical_forecasts(
        SALES, retrain=False, **LAST_WINDOW
    )[0],
    "ensemble": lambda m: NaiveEnsembleModel([m]).fit(SALES[:130], **BOTH).predict(7, **BOTH),
}
LAST_WINDOW = {"start": Y.index[130], "forecast_horizon": 7, "stride": 9, "last_points_only": False}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_however_covariates_arrive_the_core_gets_the_same_tables(way):
    assert np.abs(from_core() - from_core(future=None, past=None)).max() > 1
    assert_close(way(informed()).values(), from_core())


def test_a_conformal_model_is_centred_on_the_forecast_with_covariates():
    fitted = informed(preset="compact").fit(SALES[:130], **BOTH)
    conformal = ConformalNaiveModel(fitted, [0.1, 0.5, 0.9], cal_length=9)
    low, middle, high = conformal.predict(7, predict_likelihood_parameters=True).values().T
    assert_close(middle, fitted.predict(7).values()[:, 0])
    windows = {"start": Y.index[115], "forecast_horizon": 7, "last_points_only": False, "retrain": False}
    errors = [each.values()[-1, 0] for each in fitted.residuals(SALES[:130], **windows)]
    assert_close((high - low)[-1] / 2, np.quantile(np.abs(errors), 0.8, method="higher"))


def test_explain_takes_covariates():
    assert_close(informed().fit(SALES[:130]).explain(7, **BOTH).forecast, from_core()[:, 0])


def test_integer_indices_are_joined_by_label():
    def stepped(series, first=0):
        return series[first:].with_times_and_values(
            pd.RangeIndex(3 * first, 3 * len(series), 3), series[first:].values()
        )

    forecast = model().fit(stepped(SALES[:130], 10), future_covariates=stepped(FUTURE["price"])).predict(7)
    expected = VisionTS(**TINY).predict(
        [Y.to_numpy()[10:130]], 7, future_covariates=[X.price.to_numpy()[10:]]
    )
    assert_close(forecast.values(), expected.T)


def test_encodings_cover_the_history_and_the_horizon():
    peaked = Y + 20 * (Y.index.day % 5 == 0)
    encoded = model(add_encoders={"custom": {"future": [fifth_days]}}).fit(
        TimeSeries.from_series(peaked[:130])
    )
    table = pd.DataFrame({"fifth": fifth_days(Y.index)}, Y.index)
    expected = VisionTS(**TINY).predict([peaked[:130]], 7, future_covariates=[table])
    assert_close(encoded.predict(7).values(), expected.T)
    assert np.abs(expected - VisionTS(**TINY).predict([peaked[:130]], 7)).max() > 1


def fifth_days(index):
    return (index.day % 5 == 0).astype(float)


@settings(max_examples=20)
@given(
    past=st.sampled_from([None, slice(None), slice(60, 133)]),
    future=st.sampled_from([None, slice(None), slice(115, 135)]),
    encoders=st.sampled_from([None, ENCODERS]),
    retrain=st.booleans(),
    overlap_end=st.booleans(),
    horizon=st.integers(1, 4),
)
def test_the_batched_backtest_equals_darts_loop(past, future, encoders, retrain, overlap_end, horizon):
    covariates = {"past_covariates": past and PAST[past], "future_covariates": future and FUTURE[future]}
    options = {"start": 0.8, "stride": 7, "forecast_horizon": horizon, "overlap_end": overlap_end}
    run = model(add_encoders=encoders).fit(SALES, **covariates).historical_forecasts
    options |= covariates if retrain else {"retrain": False}
    assert_same(run(SALES, **options), run(SALES, enable_optimization=False, **options))


def test_a_backtest_with_covariates_and_encoders_is_one_batch(passes):
    informed(period=7, add_encoders=ENCODERS).backtest(
        *zip(as_series(1), as_series(2), strict=True), start=Y.index[130]
    )
    assert passes == [20]


@settings(max_examples=10)
@given(origin=st.integers(131, 139), change=st.floats(1, 1e6), batched=st.booleans())
def test_targets_and_past_covariates_from_the_origin_on_move_no_forecast(origin, change, batched):
    def forecasts(shift):
        sales, past = (each.with_values(each.values() + shift) for each in (SALES, PAST))
        options = {"start": Y.index[130], "enable_optimization": batched}
        return informed().historical_forecasts(sales, past, FUTURE, **options)[: origin - 129]

    assert_same(forecasts(change * (np.arange(140) >= origin)[:, None]), forecasts(0))


def conformal(past):
    fitted = informed(random_state=0).fit(SALES[:120], past, FUTURE)
    wrapper = ConformalNaiveModel(fitted, [0.1, 0.5, 0.9], cal_length=5, random_state=0)
    return wrapper.predict(3, SALES[:120], past, FUTURE, predict_likelihood_parameters=True)


PATHS = {
    "samples": lambda past: informed(random_state=0).fit(SALES[:120], past, FUTURE).predict(3, num_samples=5),
    "ensemble": lambda past: NaiveEnsembleModel([informed()]).fit(SALES[:120], past, FUTURE).predict(3),
    "conformal": conformal,
    "fine-tuning": lambda past: (
        informed(finetune=QUICK_FINETUNE, random_state=0, **LEARNER).fit(SALES[:120], past, FUTURE).predict(3)
    ),
}


@pytest.mark.parametrize("path", PATHS.values(), ids=PATHS)
def test_no_path_sees_past_covariates_from_the_origin_on(path):
    changed = PAST.with_values(PAST.values() + 1e3 * (np.arange(140) >= 120)[:, None])
    assert_close(path(changed).all_values(), path(PAST).all_values(), 0)


def test_finetuning_gets_the_covariates():
    core = VisionTS(**TINY | LEARNER).finetune(
        [Y],
        random_state=0,
        future_covariates=[X[["price"]]],
        past_covariates=[X[["visits"]]],
        **QUICK_FINETUNE,
    )
    tuned = model(finetune=QUICK_FINETUNE, random_state=0, **LEARNER)
    assert tuned.fit(SALES, PAST, FUTURE["price"]).finetuned_weights == core.finetuned_weights
    assert tuned.fit(SALES).finetuned_weights != core.finetuned_weights


def test_a_refit_forgets_the_covariates():
    assert_same(model().fit(SALES, **BOTH).fit(SALES[:130]).predict(7), model().fit(SALES[:130]).predict(7))


def test_safe_load_restores_covariates_encoders_and_holidays(tmp_path):
    fitted = informed(add_encoders=ENCODERS, holidays=Y.index[::9]).fit(SALES[:130], **BOTH)
    fitted.save(tmp_path / "model.pkl")
    assert_same(VisionTSModel.load(tmp_path / "model.pkl").predict(7), fitted.predict(7))


def test_an_ensemble_gives_covariates_to_it_and_to_its_other_members():
    linear = LinearRegressionModel(lags=3, lags_future_covariates=[0], output_chunk_length=7)
    alone = linear.untrained_model().fit(SALES[:130], future_covariates=FUTURE).predict(7).values()
    ensemble = NaiveEnsembleModel([informed(), linear]).fit(SALES[:130], **BOTH)
    assert_close(ensemble.predict(7, **BOTH).values(), (from_core() + alone) / 2)


INFINITE = FUTURE.with_values(np.where(np.arange(140)[:, None] == 132, [np.inf, 1], FUTURE.values()))


@pytest.mark.parametrize(
    ("series", "future", "message"),
    [
        (SALES[:130], FUTURE[:133], r"Series 0.*(price|display).*2023-05-1[458]"),
        (SALES[:130], INFINITE, r"Series 0.*price.*2023-05-14"),
        (SALES[:130], FUTURE["display"], r"Series 0 lack \['price'\].*after 2023-05-11"),
        (SALES[:130], None, r"fitted with the future_covariates \['price', 'display'\]"),
        (SALES[:130], FUTURE[130:], "shares no time with its target"),
        (SALES[:130], FUTURE[::7], "frequency 7D, and its target D"),
        ([SALES[:130]] * 3, [FUTURE] * 2, "2 entries for 3 series"),
        (
            SALES[:130],
            FUTURE.with_columns_renamed("display", "shelf"),
            r"names \['display'\], but the components",
        ),
    ],
)
def test_covariates_that_cannot_serve_are_explained(series, future, message):
    with pytest.raises(ValueError, match=message):
        informed().fit([SALES], future_covariates=[FUTURE]).predict(7, series, future_covariates=future)
