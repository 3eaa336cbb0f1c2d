import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sktime.forecasting.base import ForecastingHorizon
from sktime.forecasting.model_evaluation import evaluate
from sktime.split import ExpandingWindowSplitter
from visionts_core import VisionTS

from ..interfaces import LEARNER, QUICK_FINETUNE, TINY, assert_close, driven
from .frames import assert_same, forecaster
from .test_update import Looping

Y, X = driven()
KNOWN = ["price", "display"]


def informed(**options):
    return forecaster(past_columns=["visits"], **options)


def from_core(y, future=None, past=None, horizon=7):
    return VisionTS(**TINY).predict([y], horizon, future_covariates=[future], past_covariates=[past])[0]


def shops(lengths=(130, 120, 125)):
    """The y and the whole X of a panel."""
    pairs = {f"shop {seed}": driven(seed) for seed in range(len(lengths))}
    y = {name: y[:length].to_frame() for (name, (y, _)), length in zip(pairs.items(), lengths, strict=True)}
    names = ["shop", "day"]
    return pd.concat(y, names=names), pd.concat({name: X for name, (_, X) in pairs.items()}, names=names)


WAYS = {
    "at fit and predict": lambda f: f.fit(Y[:130], X[:130]).predict(7, X[130:137]),
    "all at fit": lambda f: f.fit(Y[:130], X).predict(7),
    "all at predict": lambda f: f.fit(Y[:130]).predict(7, X),
    "known columns only": lambda f: f.fit(Y[:130], X[:130]).predict(7, X[130:][KNOWN]),
    "a scenario": lambda f: f.fit(Y[:130], X.assign(price=X.price.mask(X.index > Y.index[129], 9))).predict(
        7, X[130:][["price"]]
    ),
    "other column order": lambda f: f.fit(Y[:130], X[:130]).predict(7, X[130:].iloc[:, ::-1]),
    "other time zone": lambda f: f.fit(
        Y[:130].tz_localize("UTC"), X.tz_localize("UTC").tz_convert("CET")
    ).predict(7),
    "update": lambda f: f.fit(Y[:90], X[:90]).update(Y[90:130], X[80:130]).predict(7, X[130:]),
    "first X in an update": lambda f: f.fit(Y[:90]).update(Y[90:130], X[:130]).predict(7, X[130:]),
    "cutoff moved back": lambda f: f.fit(Y, X).update(Y[129:130]).predict(7),
    "update_predict_single": lambda f: f.fit(Y[:90], X[:90]).update_predict_single(Y[90:130], 7, X[90:]),
    "fit_predict": lambda f: f.fit_predict(Y[:130], X[:130], 7, X[130:]),
    "arrays beside dates": lambda f: f.fit(Y[:130], X[:130]).predict(7, X[130:137].to_numpy()),
    "explain": lambda f: f.fit(Y[:130], X[:130]).explain(7, X=X[130:]).forecast,
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_however_x_arrives_the_core_gets_the_same_tables(way):
    expected = from_core(Y[:130], X[KNOWN], X[["visits"]])
    assert np.abs(expected - from_core(Y[:130])).max() > 1
    assert_close(way(informed()), expected)


def test_arrays_go_on_from_the_cutoff():
    y, x = Y.to_numpy(), X[["price"]].to_numpy()
    fitted = forecaster().fit(y[:90], x[:90]).update(y[90:130], x[90:130])
    assert_close(fitted.predict(7, x[130:137]).ravel(), from_core(y[:130], x))
    with pytest.raises(ValueError, match="array of 140 rows, and the forecast has 7"):
        fitted.predict(7, x)


@pytest.mark.parametrize("rows", [130, 133])
def test_an_x_that_only_fit_got_counts_as_past_covariates(rows):
    expected = from_core(Y[:130], past=X)
    assert_close(forecaster().fit(Y[:130], X[:rows]).predict(7), expected)
    assert_close(forecaster().fit_predict(Y[:130], X[:rows], 7), expected)


def test_rows_that_x_skips_are_gaps():
    holed = X[KNOWN].mask(
        pd.Series(np.isin(np.arange(140), [*range(100, 110), 130, 132, 133]), X.index), axis=0
    )
    fitted = (
        forecaster().fit(Y[:100], X[:100][KNOWN]).update(Y[100:110]).update(Y[110:130], X[110:130][KNOWN])
    )
    assert_close(
        fitted.predict([2, 5], X.iloc[[131, 134]][KNOWN]), from_core(Y[:130], holed, horizon=5)[[1, 4]]
    )


def test_columns_of_dates_and_free_text_do_no_harm():
    untidy = X[KNOWN].assign(
        day=X.index, note=[f"row {row}" for row in range(140)], month=X.index.to_period("M")
    )
    forecast = forecaster().fit(Y[:130], untidy[:130]).predict(7, untidy[130:])
    assert_close(forecast, from_core(Y[:130], X[KNOWN]), 1)


def test_codes_stay_categories_when_predict_gets_plain_numbers():
    codes = X[["display"]].map({"none": 1, "aisle": 3, "window": 2}.get).astype(int)
    forecast = forecaster().fit(Y[:130], codes[:130].astype("category")).predict(7, codes[130:])
    assert_close(forecast, from_core(Y[:130], X[["display"]]))


@pytest.mark.parametrize("levels", [2, 3])
def test_each_instance_gets_its_own_rows_in_one_batch(levels, passes):
    y, x = shops()
    alone = {shop: informed(sp=7).fit(y.loc[shop], x.loc[shop]).predict(7) for shop in y.index.unique(0)}
    x = x.sort_index(level=[1, 0], ascending=[True, False])
    if levels == 3:
        y, x = (pd.concat({"north": each}, names=["region"]) for each in (y, x))
        x = x.swaplevel(0, 1)
    passes.clear()
    together = informed(sp=7).fit(y, x[: len(x) // 2]).predict(7, x)
    assert passes == [3]
    assert_close(together, pd.concat(alone))


def test_a_panel_may_share_one_x():
    y = pd.concat({"small": Y[:130], "large": 2 * Y[:130]}).to_frame()
    forecast = informed().fit(y, X[:130]).predict(7, X[130:])
    assert_close(forecast.loc["large"].squeeze(), from_core(2 * Y[:130], X[KNOWN], X[["visits"]]))


def test_an_instance_that_ends_early_sees_no_past_covariate_after_its_end():
    (y, x), fh = shops(), ForecastingHorizon(Y.index[130:132], is_relative=False)
    changed = x.copy()
    changed.loc[("shop 1", slice(Y.index[120], None)), "visits"] += 50
    assert_same(informed().fit(y, changed).predict(fh), informed().fit(y, x).predict(fh))


@pytest.mark.parametrize("strategy", ["refit", "update"])
def test_evaluate_uses_known_columns_and_hides_past_ones(strategy):
    folds = ExpandingWindowSplitter(range(1, 8), 119, 7)
    results = evaluate(informed(), folds, Y, X, strategy, return_data=True, error_score="raise")
    for end, forecast in zip((119, 126, 133), results["y_pred"], strict=True):
        assert_close(forecast, from_core(Y[:end], X[KNOWN], X[:end][["visits"]]))


@settings(max_examples=16)
@given(
    as_panel=st.booleans(),
    fitted_rows=st.sampled_from([0, 110, 122, 140]),
    with_x=st.booleans(),
    fh=st.sampled_from([[1], [2, 4]]),
    reset=st.booleans(),
)
def test_update_predict_equals_sktimes_loop(as_panel, fitted_rows, with_x, fh, reset):
    y, x = shops((140, 140)) if as_panel else (Y.to_frame(), X)
    row = np.arange(len(y)) % 140
    ours, loop = (
        cls(past_columns="visits", **TINY).fit(y[row < 110], x[row < fitted_rows] if fitted_rows else None)
        for cls in (type(forecaster()), Looping)
    )
    call = y[row >= 110], ExpandingWindowSplitter(fh, 2, 8), x if with_x else None
    assert_close(*(each.update_predict(*call, reset_forecaster=reset) for each in (ours, loop)))
    assert_close(ours.predict(2), loop.predict(2))


def test_update_predict_with_x_is_one_batch(passes):
    informed(sp=7).fit(Y[:120], X[:120]).update_predict(Y[120:], ExpandingWindowSplitter([1, 2], 1), X[120:])
    assert passes == [18]


@settings(max_examples=10)
@given(origin=st.integers(121, 137), change=st.floats(1, 1e6), at_fit=st.booleans())
def test_targets_and_past_columns_from_the_origin_on_move_no_forecast(origin, change, at_fit):
    def forecasts(shift):
        y, x = Y + shift, X.assign(visits=X.visits + shift)
        fitted = informed().fit(y, x) if at_fit else informed().fit(y[:120], x[:120])
        table = fitted.update_predict(y[120:], ExpandingWindowSplitter([1, 2], 1), None if at_fit else x)
        return table.iloc[:, : origin - 120]

    assert_same(forecasts(change * (np.arange(140) >= origin)), forecasts(0))


PATHS = {
    "quantiles": lambda y, x: informed().fit(y[:120], x).predict_quantiles(3, x),
    "samples": lambda y, x: informed(random_state=0).fit(y[:120], x).predict_proba(3, x).sample(5),
    "explain": lambda y, x: informed().fit(y[:120], x).explain(3).forecast,
    "in sample": lambda y, x: informed().fit(y, x).predict(y.index[117:121]),
    "in-sample intervals": lambda y, x: informed().fit(y, x).predict_interval(y.index[117:121]),
    "cutoff moved back": lambda y, x: informed().fit(y, x).update(y[119:120]).predict(3),
    "update_predict_single": lambda y, x: informed().fit(y[:90]).update_predict_single(y[90:120], 3, x),
    "fine-tuning": lambda y, x: (
        informed(finetune=QUICK_FINETUNE, random_state=0, **LEARNER).fit(y[:120], x).predict(3)
    ),
}


@pytest.mark.parametrize("path", PATHS.values(), ids=PATHS)
def test_no_path_sees_targets_or_past_columns_from_the_origin_on(path):
    shift = 1e3 * (np.arange(140) >= 120)
    assert_close(path(Y + shift, X.assign(visits=X.visits + shift)), path(Y, X), 0)


def test_finetuning_and_pretraining_get_the_covariates():
    options, (y, x) = {"finetune": QUICK_FINETUNE, "random_state": 0, **LEARNER}, shops()
    keys = y.index.unique(0)
    core = VisionTS(**TINY | LEARNER).finetune(
        [y.loc[key].squeeze() for key in keys],
        3,
        random_state=0,
        future_covariates=[x.loc[key][KNOWN] for key in keys],
        past_covariates=[x.loc[key][["visits"]] for key in keys],
        **QUICK_FINETUNE,
    )
    assert informed(**options).fit(y, x, 3).finetuned_weights_ == core.finetuned_weights
    assert informed(**options).pretrain(y, x, 3).pretrained_weights_ == core.finetuned_weights
    assert informed(**options).fit(y, fh=3).finetuned_weights_ != core.finetuned_weights


def without(x, shop, after):
    return x[(x.index.get_level_values(0) != shop) | (x.index.get_level_values(1) < after)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x.drop(columns="price"), r"shop 0 of y needs the column 'price' of X up to 2023-05-18"),
        (lambda x: without(x, "shop 1", "2023-05-14"), r"shop 1.*(price|display).*2023-05-1[348]"),
        (lambda x: without(x, "shop 1", "2000"), r"shop 1.*(price|display).*2023-05-1[128]"),
        (
            lambda x: x.assign(price=x.price.mask(np.arange(len(x)) == 272, np.inf)),
            r"shop 1.*price.*2023-05-14",
        ),
        (lambda x: x.assign(price="dear"), "'price' of X held numbers"),
        (lambda x: x.loc["shop 0"], "same kind of index as in fit"),
    ],
)
def test_an_x_that_cannot_serve_the_horizon_is_explained(change, message):
    y, x = shops((130, 130))
    with pytest.raises(ValueError, match=message):
        informed().fit(y, x.loc[y.index]).predict(7, change(x))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: forecaster(past_columns=["typo"]).fit(Y, X), r"past_columns names \['typo'\]"),
        (lambda: forecaster().fit(Y, X.reset_index(drop=True)), "same kind of index"),
        (lambda: forecaster().fit(Y, X.shift(365, "D")), "no row in common"),
        (
            lambda: forecaster().fit(shops()[0], shops()[1].rename(index=str.upper, level=0)),
            "no row in common",
        ),
    ],
)
def test_an_x_that_is_not_the_one_meant_is_refused_at_fit(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_refused_x_leaves_y_unmerged():
    fitted = informed().fit(Y[:100], X[:107])
    before = fitted.predict(7)
    with pytest.raises(ValueError, match=r"X lacks the columns \['visits'\] from 2023-04-12"):
        fitted.update(Y[100:110], X[100:110][KNOWN])
    assert_same(fitted.predict(7), before)
