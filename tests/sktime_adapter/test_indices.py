import numpy as np
import pandas as pd
import pytest
from sktime.forecasting.base import BaseForecaster, ForecastingHorizon
from visionts_core import VisionTS

from ..interfaces import TINY, assert_close, dated, seasonal
from .frames import assert_same, forecaster, frame, panel


@pytest.mark.parametrize("freq", ["MS", "ME", "D", "B", "W", "h", "15min"])
@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("with_x", [False, True])
def test_each_instance_is_forecast_from_its_own_end(freq, interleaved, with_x):
    y = panel(freq=freq, interleaved=interleaved)
    predicted = forecaster().fit(y, X=y * np.nan if with_x else None).predict([1, 4])
    for shop in "qpz":
        history = y.loc[shop]
        assert predicted.loc[shop].index.equals(
            pd.date_range(history.index[-1], periods=5, freq=freq)[[1, 4]]
        )
        assert_close(
            predicted.loc[shop].T, VisionTS(**TINY).predict(history.to_numpy().T, 4, freq=freq)[:, [0, 3]]
        )


def test_a_hierarchy_goes_through_the_core_in_one_pass(passes):
    y = pd.concat({"east": panel(), "west": panel() * 2}, names=["region"])
    predicted = forecaster(sp=12).fit(y).predict(3)
    assert passes == [12]
    assert_same(predicted.loc["west"], 2 * forecaster(sp=12).fit(panel()).predict(3))


@pytest.mark.parametrize(
    "y",
    [dated(seasonal()), frame()["b"], frame()[["b"]], frame(), panel(), pd.concat({"east": panel()})],
    ids=["unnamed series", "series", "column", "frame", "panel", "hierarchy"],
)
def test_a_forecast_is_laid_out_as_sktime_itself_would(y):
    fitted = forecaster().fit(y)
    assert_same(fitted.predict([-1, 2]), BaseForecaster.predict(fitted, [-1, 2]))


def test_instances_may_have_different_frequencies():
    parts = {"mondays": frame(freq="W-MON"), "tuesdays": frame(freq="W-TUE"), "days": frame(70, freq="D")}
    predicted = forecaster().fit(pd.concat(parts)).predict(2)
    for name, part in parts.items():
        assert_same(predicted.loc[name], forecaster().fit(part).predict(2))


def test_missing_rows_and_a_single_row_in_a_panel():
    y = panel((60, 45, 1))
    lost = y.index[[1, 7, 70, 71]]
    holed = y.copy()
    holed.loc[lost] = np.nan
    predicted = forecaster().fit(y.drop(lost)).predict(3)
    assert_same(predicted, forecaster().fit(holed).predict(3))
    assert predicted.loc["z"].index[0] == pd.Timestamp("2001-02-01")


def test_absolute_dates_reach_every_instance_of_a_ragged_panel():
    dates = pd.DatetimeIndex(["2006-01-01", "2006-03-01"])
    predicted = forecaster().fit(panel(), fh=ForecastingHorizon(dates, is_relative=False)).predict()
    for shop, steps in [("q", [1, 3]), ("p", [16, 18])]:
        assert_same(predicted.loc[shop], forecaster().fit(panel().loc[shop]).predict(steps))


@pytest.mark.parametrize(
    ("index", "freq"),
    [
        (pd.date_range("2021-03-24", periods=104, freq="h", tz="Europe/Berlin"), "h"),
        (pd.date_range("2020-12-18", periods=104, freq="D", tz="Europe/Berlin"), "D"),
        (pd.period_range("2001-01", periods=104, freq="M"), "MS"),
        (pd.RangeIndex(-7, 97), None),
        (pd.Index(np.arange(1900, 2004)), None),
    ],
)
@pytest.mark.parametrize("absolute", [False, True])
def test_index_types_and_gapped_horizons(index, freq, absolute):
    y, future = pd.Series(seasonal(98), index[:98], name="sales"), index[[98, 100, 103]]
    fh = ForecastingHorizon(future, is_relative=False) if absolute else [1, 3, 6]
    expected = VisionTS(**TINY).predict([y], 6, freq=freq)[0, [0, 2, 5]]
    assert_same(forecaster().fit(y).predict(fh), pd.Series(expected, future, name="sales"))


CALENDARS = {
    "autumn clock change": pd.date_range(end="2023-10-29 05:00", periods=60, freq="h", tz="Europe/Berlin"),
    "spring clock change": pd.date_range(
        end="2024-03-10 05:00", periods=60, freq="30min", tz="America/Chicago"
    ),
    "days over a clock change": pd.date_range(end="2023-10-31", periods=60, tz="Europe/Berlin"),
    "six-day weeks": pd.date_range("2024", periods=60, freq=pd.offsets.CDay(weekmask="1111110")),
    "mid-months": pd.date_range("2015", periods=60, freq="MS") + pd.Timedelta(days=14),
    **{
        freq: pd.date_range("2015", periods=60, freq=freq)
        for freq in ["bh", "cbh", "BME", "BMS", "SMS", "SME", "BQE"]
    },
}


@pytest.mark.parametrize("index", CALENDARS.values(), ids=CALENDARS)
@pytest.mark.parametrize("as_panel", [False, True])
def test_an_absolute_horizon_equals_its_steps_on_any_calendar(index, as_panel):
    y = pd.DataFrame({"sales": seasonal(52)}, index[:52])
    y = pd.concat({"a": y, "b": y}) if as_panel else y
    predicted = (
        forecaster().fit(y, fh=ForecastingHorizon(index[[52, 55, 56, 59]], is_relative=False)).predict()
    )
    assert predicted.index.unique(-1).equals(index[[52, 55, 56, 59]])
    assert_same(predicted, forecaster().fit(y).predict([1, 4, 5, 8]))


def test_an_absolute_horizon_past_the_limit_is_refused():
    fh = ForecastingHorizon(pd.DatetimeIndex(["2200-01-01"]), is_relative=False)
    with pytest.raises(ValueError, match="past the limit of 1,000,000"):
        forecaster().fit(dated(seasonal(), "s")).predict(fh)


def test_one_error_names_every_all_nan_instance_and_column():
    y = panel()
    y.loc["p", "b"] = y.loc["z", "X"] = np.nan
    with pytest.raises(
        ValueError, match=r"^Instance p of y \(column 'b'\) is all NaN. Instance z .*'X'\) is"
    ):
        forecaster().fit(y)


def test_the_chosen_periods_are_visible():
    assert forecaster().fit(dated(seasonal())).get_fitted_params()["sp"] == 12
    y = panel().assign(b=1.0)
    assert forecaster().fit(y).sp_.to_dict("index") == {shop: {"X": 12, "b": 1} for shop in "qpz"}


def test_changing_the_data_after_fit_changes_nothing():
    y = frame()
    fitted = forecaster().fit(y)
    y.iloc[-1] = 99
    assert_same(fitted.predict(3), forecaster().fit(frame()).predict(3))
