import numpy as np
import pytest
from darts.utils.timeseries_generation import generate_index
from visionts_core import VisionTS

from ..interfaces import TINY, assert_close
from .series import assert_same, model, series


def test_a_mixed_list_keeps_each_series_attributes():
    several = [series(50, "h", 3, "float32"), series(30, 3), series(44, "B", 2)]
    for each, forecast in zip(several, model().fit(several).predict(5, several), strict=True):
        freq = each.freq if each.has_datetime_index else None
        values = VisionTS(**TINY).predict(each.values().T, 5, freq=freq).T.astype(each.dtype)
        times = generate_index(
            each.end_time() + each.freq, length=5, freq=each.freq, name=each.time_index.name
        )
        assert_same(forecast, each.with_times_and_values(times, values))


def test_a_list_of_one_gives_a_list_and_a_refit_forgets_the_old_series():
    fitted = model().fit(series())
    assert_same(fitted.predict(3, [series()]), [fitted.predict(3)])
    with pytest.raises(ValueError, match="Input `series` must be provided"):
        fitted.fit([series(), series()]).predict(3)


def test_quantiles_are_components_with_the_cores_values():
    wide = series(width=3)
    forecast = model(quantiles=[0.025, 0.5]).fit(wide).predict(4, predict_likelihood_parameters=True)
    assert list(forecast.components[:3]) == ["total_q0.025", "total_q0.500", "left_q0.025"]
    expected = VisionTS(**TINY).predict_quantiles(wide.values().T, 4, [0.025, 0.5], freq="MS")
    assert_close(forecast.values(), np.hstack(expected))


def test_samples_follow_the_quantiles():
    fitted = model(quantiles=[0.02, 0.5, 0.9], random_state=0).fit(series())
    samples = fitted.predict(3, num_samples=20_000).all_values()
    quantiles = fitted.predict(3, predict_likelihood_parameters=True).all_values()
    assert_close((samples < quantiles).mean(2), [[0.02, 0.5, 0.9]] * 3, 0.012)


def test_samples_are_the_cores_paths_with_its_point_and_bounds():
    wide, options = series(width=2).map(lambda x: np.minimum(x, 12.5)), {"point": "mean"}
    options["bounds"] = np.array([5, 12.5])
    fitted, core = model(**options).fit(wide), VisionTS(**TINY, **options)
    histories = [wide[name].to_series() for name in wide.components]
    paths = core.predict_samples(histories, 12, 50, random_state=1)
    assert_close(fitted.predict(12, num_samples=50, random_state=1).all_values(), paths.swapaxes(0, 1))
    assert paths.max() == 12.5
    assert_close(fitted.predict(12).values(), core.predict(histories, 12).T)


def test_seeds_follow_darts_contract():
    def draw(fitted, **options):
        return fitted.predict(2, num_samples=3, **options).all_values().tolist()

    one, two = (model(random_state=5).fit(series()) for _ in range(2))
    first = draw(one)
    assert draw(two, random_state=1) == draw(two, random_state=1) != first
    assert draw(two) == first != draw(one)


def test_point_presets_say_so():
    point = model(preset="compact").fit(series())
    assert not point.supports_probabilistic_prediction
    assert not point.supports_likelihood_parameter_prediction
    with pytest.raises(ValueError, match="probabilistic"):
        point.predict(2, num_samples=5)
    with pytest.raises(ValueError, match="Use 'tuned'"):
        model(preset="paper", quantiles=[0.5])


CALLS = {
    "fit": lambda target, **options: model().fit(target, **options),
    "predict": lambda target, **options: model().fit(series()).predict(2, target, **options),
    "batched": lambda target, **options: model().historical_forecasts(target, **options),
    "loop": lambda target, **options: model().historical_forecasts(
        target, enable_optimization=False, **options
    ),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_stochastic_input_is_refused_on_every_path(call):
    stochastic = series().concatenate(series(), axis="sample")
    with pytest.raises(ValueError, match="Series 0 is stochastic"):
        call(stochastic)
    for kind in ("past_covariates", "future_covariates"):
        with pytest.raises(ValueError, match=f"{kind}.*stochastic"):
            call(series(), **{kind: stochastic})


def test_every_all_nan_component_is_named_in_one_error():
    empty = series(width=2).with_values(np.full((40, 2), [1, np.nan]))
    with pytest.raises(ValueError, match=r"Series 0 \(column 'left'\) is all NaN. Series 2 \(column 'left'"):
        model().fit([empty, series(), empty])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: model().predict(2, series()), "fit"),
        (lambda: model().historical_forecasts(series(), retrain=0), "fit"),
        (lambda: model().fit(series()).predict(0), "n must be"),
        (lambda: model(min_history=50).fit(series()), "40 points, fewer than min_history=50"),
        (
            lambda: model().backtest(series().map(lambda x: np.where(np.cumsum(x, 0) < 250, np.nan, x))),
            "first window.*all NaN",
        ),
        (lambda: model(quantiles=[0.5, 0.5001]), "three decimals"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: model().fit(series().to_series()), "series must be a darts TimeSeries or a list"),
        (lambda: model().fit([series(), series().values()]), "Series 1 must be a darts TimeSeries"),
        (
            lambda: model().fit(series(), series().to_dataframe()),
            "past_covariates must be a darts TimeSeries",
        ),
        (lambda: model().fit(series()).explain(2, [series()]), "one TimeSeries, not list"),
    ],
)
def test_data_that_is_no_time_series_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call()
