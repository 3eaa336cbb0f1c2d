import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sktime.forecasting.base import ForecastingHorizon
from sktime.forecasting.naive import NaiveForecaster
from sktime.forecasting.reconcile import ReconcilerForecaster
from sktime.forecasting.residual_booster import ResidualBoostingForecaster
from sktime.transformations.detrend import Detrender
from sktime.transformations.impute import Imputer
from visionts_core import VisionTS

from ..interfaces import TINY, assert_close, dated, driven, seasonal
from .frames import assert_same, forecaster, frame, panel
from .test_update import with_periods

Y = dated(seasonal(48)).to_period("M").rename("sales")


@pytest.fixture(scope="module")
def fitted_values():
    return pd.Series(VisionTS(**TINY).predict_in_sample([Y])[0], Y.index, name="sales")


@settings(max_examples=10)
@given(steps=st.sets(st.integers(-40, 4), min_size=1, max_size=4).map(sorted), absolute=st.booleans())
def test_any_mix_of_steps_is_forecast_from_the_points_before_it(steps, absolute):
    y, dates = frame(48), pd.date_range("2001", periods=52, freq="MS")[np.add(steps, 47)]
    fitted = forecaster().fit(y, fh=ForecastingHorizon(dates, is_relative=False) if absolute else steps)
    calls = [(y[: 47 + step], [1]) for step in steps if step <= 0]
    calls += [(y, ahead)] if (ahead := [step for step in steps if step > 0]) else []
    parts = [forecaster().fit(history, fh=fh) for history, fh in calls]
    assert_same(fitted.predict(), pd.concat([part.predict() for part in parts]))
    intervals = pd.concat([part.predict_interval() for part in parts])
    assert_same(fitted.predict_interval(), intervals)
    assert_close(fitted.predict_proba().quantile([0.05, 0.95]), intervals)


def test_absolute_dates_are_past_or_future_for_each_instance_by_its_own_span():
    y = pd.concat({"long": frame(40), "early": frame(30), "late": frame(40)[25:]})
    fh = ForecastingHorizon(pd.DatetimeIndex(["2002-09", "2003-12", "2004-06"]), is_relative=False)
    fitted = forecaster(random_state=0).fit(y, fh=fh)
    predicted = fitted.predict()
    for key, steps in {"long": [-19, -4, 2], "early": [-9, 6, 12], "late": [-19, -4, 2]}.items():
        assert_same(predicted.loc[key], forecaster().fit(y.loc[key]).predict(steps))
    assert predicted.index[predicted.isna().any(axis=1)].tolist() == [("late", pd.Timestamp("2002-09"))]
    assert fitted.predict_proba().sample().isna().equals(predicted.isna())


def test_in_sample_forecasts_use_the_covariates_known_at_each_point():
    y, X = driven()
    fitted = forecaster(past_columns=["visits"]).fit(y, X)
    expected = fitted.clone().fit(y[:-3], X[:-3]).predict([1], X[-3:-2][["price", "display"]])
    assert_same(fitted.predict([-2]), expected)
    assert abs(expected.item() - forecaster().fit(y).predict([-2]).item()) > 0.1


def test_residuals_are_one_step_errors(fitted_values):
    assert_same(forecaster().fit(Y).predict_residuals(Y), Y - fitted_values)


def test_residuals_default_to_the_history_on_any_calendar():
    y = dated(seasonal(48), "bh").rename("calls")
    assert_same(forecaster().fit(y, fh=1).predict_residuals(), y - VisionTS(**TINY).predict_in_sample([y])[0])


def test_residuals_of_a_ragged_panel_are_each_instances_own():
    (sales, table), spans = driven(), {"early": slice(0, 30), "late": slice(10, 45)}
    y, X = (pd.concat({name: each[span] for name, span in spans.items()}) for each in (sales, table))
    residuals = forecaster().fit(y.to_frame(), X).predict_residuals(y.to_frame(), X)
    assert residuals.index.equals(y.index)
    for name, span in spans.items():
        (own,) = VisionTS(**TINY).predict_in_sample([sales[span]], future_covariates=[table[span]])
        assert_close(residuals.loc[name, "sales"], sales[span] - own)


def test_the_detrender_takes_the_forecasts_out_and_puts_them_back(fitted_values):
    detrender, future = Detrender(forecaster()).fit(Y), forecaster().fit(Y).predict(3)
    assert_close(detrender.transform(Y), Y - fitted_values)
    assert_close(detrender.inverse_transform(future * 0), future)


def test_the_imputer_fills_a_gap_with_its_forecast(fitted_values):
    filled = Imputer(method="forecaster", forecaster=forecaster()).fit_transform(
        Y.mask(Y.index == Y.index[40])
    )
    assert_close(filled, Y.mask(Y.index == Y.index[40], fitted_values))


def test_residual_boosting_adds_a_forecast_of_its_errors(fitted_values):
    boosted = ResidualBoostingForecaster(forecaster(), NaiveForecaster()).fit(Y, fh=3).predict()
    assert_close(boosted, forecaster().fit(Y).predict(3) + (Y - fitted_values).iloc[-1])


@pytest.mark.parametrize("method", ["mint_shrink", "mint_cov", "wls_var"])
def test_reconcilers_that_need_residuals_add_up(method):
    y = with_periods(panel((30, 30, 30)))[["b"]]
    reconciled = ReconcilerForecaster(forecaster(), method).fit(y, fh=[1, 2]).predict()
    assert_close(reconciled.loc["__total"], reconciled.drop("__total").groupby("time").sum(), 1e-6)
    assert_close(reconciled.drop("__total"), forecaster().fit(y).predict(2).sort_index(), 1)
