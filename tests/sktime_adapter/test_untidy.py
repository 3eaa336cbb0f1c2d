"""What sktime alone would refuse or misread gives the clean result, or an error that names the cause."""

import pickle

import pandas as pd
import pytest
from sktime.split import ExpandingWindowSplitter

from ..interfaces import LEARNER, QUICK_FINETUNE, assert_close
from .frames import assert_same, forecaster
from .test_covariates import X, Y, informed, shops


def restamped(convert):
    def change(data):
        index = data.index
        if index.nlevels == 1:
            return data.set_axis(convert(index))
        return data.set_axis(index.set_levels(convert(index.levels[-1]), level=-1))

    return change


CHANGES = {
    "text": restamped(lambda days: days.strftime("%Y-%m-%d")),
    "text that sorts badly": restamped(lambda days: days.strftime("%d %b %Y")),
    "date objects": restamped(lambda days: pd.Index(days.date)),
    "arrow": restamped(lambda days: days.astype("timestamp[us][pyarrow]")),
    "shuffled": lambda data: data.sample(frac=1, random_state=0),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize(("y", "x"), [(Y[:130], X), shops((130, 120))], ids=["series", "panel"])
def test_untidy_rows_give_the_clean_forecast(y, x, change):
    actual = informed().fit(change(y), change(x)).predict(7, change(x))
    assert_same(actual.sort_index(), informed().fit(y, x).predict(7))


def test_a_panel_may_be_a_series_and_x_may_start_with_the_date():
    y, x = shops((130, 120))
    actual = forecaster().fit(y["sales"], x["price"].swaplevel()).predict(7)
    assert_same(actual, forecaster().fit(y, x[["price"]]).predict(7))


def test_an_array_x_follows_the_rows_of_an_unsorted_y():
    prices = X[["price"]]
    actual = forecaster().fit(Y[129::-1], prices[129::-1].to_numpy()).predict(7, prices[130:137].to_numpy())
    assert_same(actual, forecaster().fit(Y[:130], prices).predict(7))


@pytest.mark.parametrize("as_text", [str, "category"])
def test_codes_held_as_text_match_their_numbers(as_text):
    codes = X["display"].map({"none": 3, "aisle": 1, "window": 2}).to_frame()
    actual = forecaster().fit(Y[:130], codes[:130].astype(str).astype(as_text)).predict(7, codes[130:])
    assert_same(actual, forecaster().fit(Y[:130], X[["display"]]).predict(7))


@pytest.mark.parametrize("options", [{}, LEARNER | {"finetune": QUICK_FINETUNE, "random_state": 0}])
def test_update_predict_takes_a_panel_in_order_of_time(options):
    y, cv = shops((43, 43))[0], ExpandingWindowSplitter([1], 1)
    new = y.index.get_level_values("day") >= Y.index[40]
    fitted = forecaster(**options).fit(y[~new])
    actual = fitted.update_predict(y[new].sort_index(level="day"), cv)
    assert_close(actual.sort_index(), fitted.update_predict(y[new], cv).sort_index())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: forecaster().fit(Y[:9].set_axis(Y.index[:9].strftime("%d/%m/%Y"))), "ambig"),
        (
            lambda: forecaster().fit(Y.set_axis(Y.index.where(Y.index.day != 9))),
            r"y has a missing time stamp",
        ),
        (
            lambda: forecaster().fit(Y, X.set_axis(X.index.where(X.index.day != 9))),
            "X has a missing time stamp",
        ),
        (
            lambda: forecaster().fit(Y[:130], X).predict(7, X[130:].assign(display=1)),
            "'display' of X held text",
        ),
        (lambda: forecaster().fit(Y[:130]).predict(Y.index[130:].to_period()), "fh holds periods of 'D'"),
        (
            lambda: forecaster().fit(Y[:130]).predict(Y.index[130:].tz_localize("UTC")),
            "fh holds dates with a",
        ),
    ],
)
def test_what_cannot_be_read_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_pickle_holds_the_history_once():
    y = pd.concat(dict.fromkeys(range(100), Y)).to_frame()
    fitted = forecaster().fit(y)
    assert len(pickle.dumps(fitted)) < 1.2 * len(pickle.dumps(y))
    assert_same(pickle.loads(pickle.dumps(fitted)).predict(1), fitted.predict(1))
