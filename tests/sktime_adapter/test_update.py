import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sktime.forecasting.base import BaseForecaster, ForecastingHorizon
from sktime.split import ExpandingWindowSplitter, SlidingWindowSplitter

from sktime_visionts import VisionTSForecaster

from ..interfaces import LEARNER, QUICK_FINETUNE, TINY, assert_close, dated, seasonal
from .frames import assert_same, forecaster, frame, panel


class Looping(VisionTSForecaster):
    def _predict_moving_cutoff(self, y, **options):
        if self._y_metadata["mtype"] == "pd.Series":  # else the loop forgets that it was given one
            y = y.iloc[:, 0].rename(self._converter_store_y.get("name"))
        return BaseForecaster._predict_moving_cutoff(self, y, **options)


@pytest.mark.parametrize("update_params", [False, True])
@pytest.mark.parametrize("new", [slice(50, 60), slice(40, 60), slice(0, 60), [50]])
def test_update_equals_a_refit_and_new_values_win(update_params, new):
    y = frame()
    revised = y.iloc[new] + 1
    updated = forecaster().fit(y[:50]).update(revised, update_params=update_params)
    assert_same(updated.predict(4), forecaster().fit(revised.combine_first(y[:50])).predict(4))


def test_update_of_a_panel_equals_a_refit():
    y = panel(interleaved=True)
    assert_same(forecaster().fit(y[:120]).update(y[100:]).predict(4), forecaster().fit(y).predict(4))


def test_update_after_a_gap_keeps_the_phase():
    y = dated(seasonal())
    updated = forecaster().fit(y[:100]).update(y[105:])
    assert_same(updated.predict(4), forecaster().fit(y.drop(y.index[100:105])).predict(4))


@pytest.mark.parametrize("shape", [(-1,), (2, 1, -1)])
def test_update_with_an_array_appends(shape):
    y = seasonal().reshape(shape)
    assert_close(forecaster().fit(y[..., :50]).update(y[..., 50:]).predict(3), forecaster().fit(y).predict(3))


def test_update_finetunes_again_only_if_asked():
    y, tuned = dated(seasonal()), forecaster(finetune=QUICK_FINETUNE, random_state=0, **LEARNER)
    refit, first = tuned.clone().fit(y, fh=4), tuned.fit(y[:80], fh=4).finetuned_weights_
    assert tuned.update(y[80:100], update_params=False).finetuned_weights_ == first
    assert_same(tuned.update(y[100:]).predict(), refit.predict())
    assert tuned.finetuned_weights_ != first


@pytest.mark.parametrize("stop", [81, 83, 90])
def test_update_finetunes_on_up_to_and_past_an_absolute_horizon(stop):
    y, tuned = dated(seasonal()), forecaster(finetune=QUICK_FINETUNE, random_state=0, **LEARNER)
    tuned.fit(y[:80], fh=ForecastingHorizon(y.index[80:83], is_relative=False)).update(y[80:stop])
    refit = tuned.clone().fit(y[:stop], fh=83 - stop if stop < 83 else None)
    assert tuned.finetuned_weights_ == refit.finetuned_weights_


@pytest.mark.parametrize("finetune", [None, {"max_steps": 1, "windows_per_step": 2}])
def test_a_series_stays_one_through_every_kind_of_update(finetune):
    y = dated(seasonal(60)).rename("sales")
    fitted = forecaster(finetune=finetune, random_state=0).fit(y[:50], fh=2)
    assert_same(fitted.update_predict_single(y[50:55]), fitted.clone().fit(y[:55], fh=2).predict())
    forecasts = fitted.update_predict(y[55:], ExpandingWindowSplitter(1, 3), reset_forecaster=False)
    assert forecasts.name == fitted.predict().name == "sales"


@given(origin=st.integers(5, 55), change=st.floats(-1e6, 1e6))
def test_a_cutoff_that_moves_back_sees_no_later_data_and_loses_none(origin, change):
    y = frame()
    y.iloc[origin:] += change
    moved = forecaster().fit(y).update(y[origin - 2 : origin])
    assert_same(moved.predict(3), forecaster().fit(frame()[:origin]).predict(3))
    assert_same(moved.update(y[-1:]).predict(3), forecaster().fit(y).predict(3))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (frame(62)[60:] * np.inf, "inf"),
        (frame(62).iloc[[60, 61, 61]], "duplicate"),
        (frame(62)[60:].rename(columns={"b": "c"}), "columns"),
        (frame(62)[60:].reset_index(drop=True), "same kind of index"),
        (frame(62)[60:].shift(7, "h").shift(3, "min"), "irregular"),
    ],
)
def test_a_refused_update_changes_nothing(bad, message):
    fitted = forecaster().fit(frame())
    with pytest.raises(ValueError, match=message):
        fitted.update(bad)
    assert_same(fitted.predict(3), forecaster().fit(frame()).predict(3))


DATA = {
    "series": lambda: dated(seasonal(44)).rename("sales"),
    "periods": lambda: dated(seasonal(44)).to_period("M"),
    "integers": lambda: pd.Series(seasonal(44)),
    "frame": lambda: frame(44).rename(columns={"X": "z"}),
    "holed": lambda: dated(seasonal(44)).to_period("M").pipe(lambda y: y.mask(y < 7.5)),
    "panel": lambda: panel((44, 44)).rename(columns={"X": "z"}).pipe(with_periods),
    "ragged": lambda: panel((44, 39)).rename(columns={"X": "z"}).pipe(with_periods),
}


def with_periods(y):
    return y.set_axis(y.index.set_levels(y.index.levels[-1].to_period("M"), level=-1))


@settings(max_examples=40)
@given(
    kind=st.sampled_from(sorted(DATA)),
    fitted=st.sampled_from([24, 32]),
    fh=st.sampled_from([[1], [2], [1, 2, 3], [1, 3]]),
    step=st.integers(2, 5),
    window=st.integers(1, 4),
    sliding=st.booleans(),
    reset=st.booleans(),
)
def test_update_predict_equals_sktimes_loop(kind, fitted, fh, step, window, sliding, reset):
    y = DATA[kind]()
    position = y.groupby(level=0).cumcount() if y.index.nlevels > 1 else np.arange(len(y))
    cv = SlidingWindowSplitter(fh, window, step) if sliding else ExpandingWindowSplitter(fh, window, step)
    ours, loop = (cls(**TINY).fit(y[position < fitted]) for cls in (VisionTSForecaster, Looping))
    new = y[position >= 24] + 1
    actual = ours.update_predict(new, cv, reset_forecaster=reset)
    expected = loop.update_predict(new, cv, reset_forecaster=reset)
    assert_same(actual, expected)
    assert type(ours.predict(2)) is type(y)
    assert_close(np.ravel(ours.predict(2)), np.ravel(loop.predict(2)))


def test_update_predict_is_one_batch(passes):
    y = dated(seasonal())
    forecaster(sp=12).fit(y[:100]).update_predict(y[100:], ExpandingWindowSplitter([1, 2], 1))
    assert passes == [18]


@given(origin=st.integers(41, 57), change=st.floats(-1e6, 1e6))
def test_update_predict_over_fitted_data_does_not_look_ahead(origin, change):
    def forecasts(y):
        return (
            forecaster()
            .fit(y)
            .update_predict(y[40:], ExpandingWindowSplitter([1, 2], 1))
            .iloc[:, : origin - 40]
        )

    y = dated(seasonal(60))
    assert_same(forecasts(y + change * (np.arange(60) >= origin)), forecasts(y))
