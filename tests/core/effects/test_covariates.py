"""Effects of known size on the real weights, and what must not matter on the tiny ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.stats import poisson
from visionts_core import TINY_CHECKPOINT, VisionTS

WEEK = np.array([90, 95, 100, 105, 120, 130, 60.0])
HORIZON, POINTS = 14, 414
DAYS = pd.date_range("2022-01-03", periods=POINTS)
BASE = np.resize(WEEK, POINTS)
SEEDS = st.integers(0, 10_000)
few = settings(max_examples=8)


def smooth(rng, memory=0.8, points=POINTS):
    values = lfilter([1], [1, -memory], rng.normal(size=points))
    return values / values.std()


def shop(seed=0):
    """Sales, and what drives them."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "price": 5 + smooth(rng),
            "promotion": rng.random(POINTS) < 0.2,
            "sky": rng.choice(["sun", "rain", "snow"], POINTS),
        },
        DAYS,
    )
    truth = (
        BASE - 10 * table.price + 40 * table.promotion + table.sky.map({"sun": 50, "rain": 35, "snow": 20})
    )
    return truth + rng.normal(0, 2, POINTS), table


def tiny(**parameters):
    return VisionTS(model_path=TINY_CHECKPOINT, dtype="float32", **parameters)


def error(truth, table, kind="future_covariates", horizon=HORIZON, noise=2, **parameters):
    history = truth[:-horizon] + np.random.default_rng(1).normal(0, noise, len(truth) - horizon)
    forecast = VisionTS(**parameters).predict([history], horizon, freq="D", **{kind: [table]})[0]
    return np.abs(forecast - truth[-horizon:]).mean()


SHAPES = {
    "straight": lambda x: BASE + 20 * x,
    "curved": lambda x: BASE + 15 * np.abs(x) ** 1.5,
    "threshold": lambda x: BASE + 30 * np.maximum(x - 0.3, 0),
    "next day": lambda x: BASE + 20 * np.roll(x, 1),
    "weeks later": lambda x: BASE + 20 * np.roll(x, 23),
    "fading": lambda x: BASE + lfilter([8], [1, -0.7], x),
    "multiplying": lambda x: BASE * np.exp(0.3 * x),
    "on weekends": lambda x: BASE + 20 * x * (np.arange(POINTS) % 7 > 4),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shape_of_an_effect_is_learnt(shape):
    driver = smooth(np.random.default_rng(3), 0.5)
    assert error(SHAPES[shape](driver), driver) < 3


def test_numbers_flags_and_categories_with_gaps(preset):
    sales, table = shop()
    table.iloc[np.random.default_rng(0).choice(POINTS - HORIZON, 12), 0] = np.nan
    sales.iloc[[50, 51, 200]] = np.nan
    assert error(sales, table, noise=0, preset=preset) < 3.5


def test_two_columns_that_act_together():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(1000, 2))
    assert error(np.resize(WEEK, 1000) + 10 * table[:, 0] + 10 * table[:, 1] + 8 * table.prod(1), table) < 3


@pytest.mark.parametrize("lead", [3, 14, 40])
def test_a_leading_indicator_is_found_among_others(lead):
    table = np.random.default_rng(lead).normal(size=(POINTS, 6))
    assert error(BASE + 20 * np.roll(table[:, 4], lead), table, "past_covariates", min(lead, HORIZON)) < 2.5


def test_intervals_widen_where_the_indicator_runs_out():
    driver = np.random.default_rng(0).normal(size=POINTS)
    history = BASE + 20 * np.roll(driver, 3) + np.random.default_rng(1).normal(0, 2, POINTS)
    low, high = (
        VisionTS().predict_quantiles([history], 6, [0.1, 0.9], freq="D", past_covariates=[driver])[0].T
    )
    np.testing.assert_allclose(high - low, 2.56 * np.repeat([2, 20], 3), rtol=0.4)


def test_one_driver_among_a_hundred_columns():
    table = np.random.default_rng(0).normal(size=(POINTS, 100))
    assert error(BASE + 20 * table[:, 57], table) < 1.5


@pytest.mark.parametrize("points", [40, 300])
@pytest.mark.parametrize("kind", ["future_covariates", "past_covariates"])
def test_unrelated_random_walks_cost_next_to_nothing(points, kind):
    walks = np.random.default_rng(0).normal(size=(60, points + 8, 11)).cumsum(1)
    histories, futures, model = 100 + walks[:, :points, 0], 100 + walks[:, points:, 0], VisionTS()
    alone, beside = (
        np.abs(model.predict(histories, 8, **tables) - futures).mean()
        for tables in ({}, {kind: walks[..., 1:]})
    )
    assert beside < 1.03 * alone


def test_wild_values_do_not_carry_the_forecast_off():
    sales, table = shop()
    history, model = sales[:-HORIZON].copy(), VisionTS()
    history.iloc[-7] = 9999
    table.iloc[100, 0], table.iloc[-3, 0] = 9999, -1e6
    misses = np.abs(model.predict([history], HORIZON, future_covariates=[table])[0] - sales[-HORIZON:])
    assert misses.median() < 4
    assert misses.iloc[-3] < 60


@pytest.mark.parametrize(("usual", "promoted"), [(0.4, 4.4), (2, 8)])
def test_a_promotion_lifts_small_counts_and_their_spread(usual, promoted):
    rng = np.random.default_rng(0)
    flags = rng.random((10, 502)) < 0.2
    flags[:, -2:] = [False, True]
    counts = rng.poisson(np.where(flags, promoted, usual))[:, :-2]
    forecast = VisionTS().predict_distribution(counts, 2, freq="D", future_covariates=list(flags))
    np.testing.assert_allclose(forecast.mean().mean(0), [usual, promoted], rtol=0.2)
    assert forecast.ppf(0.9)[:, 1].mean() == pytest.approx(poisson.ppf(0.9, promoted), rel=0.2)


def test_a_closed_shop_sells_nothing():
    is_open = np.random.default_rng(0).random(POINTS) > 0.1
    is_open[-5] = False
    history = (BASE + np.random.default_rng(1).normal(0, 5, POINTS)) * is_open
    quantiles = VisionTS().predict_quantiles(
        [history[:-HORIZON]], HORIZON, [0.5, 0.9], freq="D", future_covariates=[is_open]
    )[0]
    assert not quantiles[~is_open[-HORIZON:]].any()
    assert np.abs(quantiles[:, 0] - (BASE * is_open)[-HORIZON:]).max() < 8


def test_a_season_hidden_by_an_effect_is_found():
    driver = np.random.default_rng(0).normal(size=140)
    history, model = np.resize(WEEK, 140) + 500 * driver, tiny()
    assert model.periods([history]) == 1
    assert model.periods([history], future_covariates=[driver]) == 7


def test_explain_tells_what_the_promotion_adds():
    sales, table = shop()
    explanation = VisionTS().explain(sales[:-HORIZON], HORIZON, future_covariates=table.assign(useless=1))
    effects, shown = explanation.effects, table.loc[explanation.times]
    assert "useless" not in effects
    np.testing.assert_allclose(effects["promotion"], 40 * shown.promotion, atol=3)
    assert np.polyfit(shown.price, effects["price"], 1)[0] == pytest.approx(-10, abs=1)
    legend = explanation.plot().axes[-1].get_legend()
    assert {"price", "promotion", "sky"} <= {text.get_text() for text in legend.get_texts()}


def test_an_unseen_category_has_no_effect():
    sales, table = shop()
    table.iloc[-4, 2] = "hail"
    assert VisionTS().explain(sales[:-HORIZON], HORIZON, future_covariates=table).effects["sky"][
        -4
    ] == pytest.approx(0, abs=2)


@few
@given(SEEDS, st.integers(30, 390))
def test_nothing_from_the_origin_on_moves_a_forecast(seed, origin):
    sales, table = shop(seed)

    def forecast(sales, table):
        tables = {"future_covariates": [table[["promotion"]]], "past_covariates": [table[["price", "sky"]]]}
        return tiny().predict_quantiles([sales], HORIZON, [0.1, 0.5], origins=[[origin]], **tables)

    changed_sales, changed = sales.copy(), table.copy()
    changed_sales.iloc[origin:], changed.iloc[origin:, 0], changed.iloc[origin:, 2] = -1e4, 1e4, "hail"
    np.testing.assert_array_equal(forecast(changed_sales, changed), forecast(sales, table))


@few
@given(SEEDS)
def test_the_batch_equals_the_loop(seed):
    shops, model = [shop(seed + number) for number in range(3)], tiny()
    histories, tables = (
        [sales[: 100 * (number + 1)] for number, (sales, _) in enumerate(shops)],
        [table for _, table in shops],
    )
    loop = [
        model.predict([history], HORIZON, future_covariates=[table])[0]
        for history, table in zip(histories, tables, strict=True)
    ]
    np.testing.assert_allclose(model.predict(histories, HORIZON, future_covariates=tables), loop, atol=1e-2)


@few
@given(SEEDS, st.sampled_from([1e-9, 0.3, 1e12]), st.permutations(range(3)))
def test_order_names_and_units_do_not_matter(seed, unit, order):
    sales, table = shop(seed)
    other = table.assign(price=(table.price + 32) * unit, sky=table.sky.str[::-1]).iloc[:, order]
    other = other.set_axis(["a", "b", "c"], axis=1).sample(frac=1, random_state=seed)
    first, second = (
        tiny().predict([sales[:-HORIZON]], HORIZON, future_covariates=[each]) for each in (table, other)
    )
    np.testing.assert_allclose(first, second, atol=0.02)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table[:-3], "Series 0.*'price' from 2023-02-18"),
        (lambda table: table.assign(promotion=table.promotion[:-2]), "Series 0.*'promotion' from 2023-02-19"),
        (lambda table: table.replace(table.price.iloc[9], np.inf), "Series 0.*inf.*'price' at 2022-01-12"),
    ],
)
def test_a_table_that_cannot_serve_is_named(spoil, message):
    sales, table = shop()
    with pytest.raises(ValueError, match=message):
        tiny().predict([sales[:-HORIZON]], HORIZON, future_covariates=[spoil(table)])


@settings(max_examples=60)
@given(st.data())
def test_any_small_table_gives_finite_forecasts(data):
    points, cells = data.draw(st.integers(1, 40)), st.sampled_from([0, 0, 1, 2.5, -3, 1e6, np.nan])
    history = np.array([*data.draw(st.lists(cells, min_size=points - 1, max_size=points - 1)), 1])
    rows = data.draw(st.lists(st.tuples(cells, cells), min_size=points + 2, max_size=points + 2))
    table = np.array([*rows, (1, 0)])
    tables = {data.draw(st.sampled_from(["future_covariates", "past_covariates"])): [table]}
    assert np.isfinite(
        tiny().predict_quantiles(
            [history], 3, [0.1, 0.9], period=data.draw(st.sampled_from(["auto", 1, 4])), **tables
        )
    ).all()


def test_fine_tuning_learns_on_what_the_covariates_leave():
    sales, table = shop()
    alone, beside = (
        tiny().finetune([sales], 7, max_steps=1, windows_per_step=4, random_state=0, **tables).finetune_report
        for tables in ({}, {"future_covariates": [table]})
    )
    assert beside.error_before < 0.6 * alone.error_before
