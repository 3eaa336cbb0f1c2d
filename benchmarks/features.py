"""The same jobs as users of the core, of sktime and of darts would write them, each from their own data."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from darts import TimeSeries
from sktime.forecasting.model_evaluation import evaluate
from sktime.split import ExpandingWindowSplitter
from visionts_core import VisionTS

from darts_visionts import VisionTSModel
from sktime_visionts import VisionTSForecaster

from .timing import Work, seasonal_series

HORIZON, LENGTH, WINDOWS = 14, 400, 200
DAYS = pd.date_range("2022", periods=LENGTH + HORIZON)
STEPS = range(1, HORIZON + 1)
KNOWN, PAST = ["price", "promotion"], ["visits"]


class Works(NamedTuple):
    """One job through each interface."""

    core: Work
    sktime: Work
    darts: Work


class Shops:
    """Daily sales of up to LENGTH points that end together, and three covariates, for each interface."""

    def __init__(self, count: int, dated: bool = True, covariates: bool = False) -> None:
        rng, index = np.random.default_rng(0), DAYS if dated else pd.RangeIndex(len(DAYS))
        self.histories, tables = [], []
        for number, values in enumerate(seasonal_series(count, LENGTH, 7)):
            table = pd.DataFrame(rng.random((len(index), 3)), index, KNOWN + PAST).round({"promotion": 0})
            sales = pd.Series(values, index[:LENGTH]) + 3 * table["promotion"].iloc[:LENGTH] * covariates
            self.histories.append(sales.iloc[number % 200 :])
            tables.append(table.iloc[number % 200 :])
        self.y = pd.concat(dict(enumerate(self.histories))).to_frame() if count > 1 else self.histories[0]
        self.series = [TimeSeries.from_series(each) for each in self.histories]
        self.X = None
        self.tables: dict[str, Any] = {}
        self.covariates: dict[str, Any] = {}
        if covariates:
            self.X = pd.concat(dict(enumerate(tables))) if count > 1 else tables[0]
            for kind, columns in [("future_covariates", KNOWN), ("past_covariates", PAST)]:
                self.tables[kind] = [table[columns] for table in tables]
                self.covariates[kind] = [TimeSeries.from_dataframe(each) for each in self.tables[kind]]

    def forecaster(self, options: dict[str, Any]) -> VisionTSForecaster:
        return VisionTSForecaster(past_columns=PAST, **options).fit(self.y, self.X)

    def darts_forecast(self, options: dict[str, Any], **call: Any) -> object:
        model = VisionTSModel(**options).fit(self.series, **self.covariates)
        return model.predict(HORIZON, self.series, **self.covariates, **call)


def features(options: dict[str, Any], count: int) -> Iterator[tuple[str, Works]]:
    """Each feature, on `count` series and on one."""
    for size in (count, 1):
        shops, informed = Shops(size), Shops(size, covariates=True)
        for name, works in {
            "no dates": points(Shops(size, dated=False), options),
            "dates": points(shops, options),
            "holidays": points(shops, options | {"holidays": "DE"}),
            "covariates": points(informed, options),
            "means": points(shops, options | {"point": "mean"}),
            "deciles": deciles(shops, options),
            "200 paths": paths(shops, options),
        }.items():
            yield f"{size} series: {name}", works
    yield f"{count} columns", columns(count, options)
    yield "in sample, 400 points", in_sample(shops, options)
    yield f"{WINDOWS} windows", windows(shops, options)
    yield f"{WINDOWS} windows: covariates", windows(informed, options)
    yield "50 series, 20 windows each", panel_windows(Shops(50), options)
    yield "20 folds, one at a time", folds(shops, options)
    yield "fine-tuning, 4 steps", finetuning(Shops(20), options)


def points(shops: Shops, options: dict[str, Any]) -> Works:
    return Works(
        lambda: VisionTS(**options).predict(shops.histories, HORIZON, **shops.tables),
        lambda: shops.forecaster(options).predict(HORIZON),
        lambda: shops.darts_forecast(options),
    )


def deciles(shops: Shops, options: dict[str, Any]) -> Works:
    levels = np.arange(1, 10) / 10
    return Works(
        lambda: VisionTS(**options).predict_quantiles(shops.histories, HORIZON, levels),
        lambda: shops.forecaster(options).predict_quantiles(HORIZON, alpha=levels.tolist()),
        lambda: shops.darts_forecast(options, predict_likelihood_parameters=True),
    )


def paths(shops: Shops, options: dict[str, Any]) -> Works:
    return Works(
        lambda: VisionTS(**options).predict_samples(shops.histories, HORIZON, 200),
        lambda: shops.forecaster(options).predict_proba(HORIZON, marginal=False).sample(200),
        lambda: shops.darts_forecast(options, num_samples=200),
    )


def columns(count: int, options: dict[str, Any]) -> Works:
    frame = pd.DataFrame(seasonal_series(count, LENGTH, 7).T, DAYS[:LENGTH]).add_prefix("item ")
    histories, series = [frame[name] for name in frame], TimeSeries.from_dataframe(frame)
    return Works(
        lambda: VisionTS(**options).predict(histories, HORIZON),
        lambda: VisionTSForecaster(**options).fit(frame).predict(HORIZON),
        lambda: VisionTSModel(**options).fit(series).predict(HORIZON),
    )


def in_sample(shop: Shops, options: dict[str, Any]) -> Works:
    return Works(
        lambda: VisionTS(**options).predict_in_sample(shop.histories),
        lambda: shop.forecaster(options).predict_residuals(shop.y),
        lambda: VisionTSModel(min_history=1, **options).residuals(shop.series),
    )


def windows(shop: Shops, options: dict[str, Any]) -> Works:
    first = LENGTH - HORIZON - WINDOWS + 1
    origins, cv = [range(first, first + WINDOWS)], ExpandingWindowSplitter(STEPS, 1)
    call = {"start": DAYS[first], "forecast_horizon": HORIZON, "last_points_only": False, **shop.covariates}
    fitted = VisionTSForecaster(past_columns=PAST, **options).fit(shop.y[: first - 1], shop.X)
    return Works(
        lambda: VisionTS(**options).predict(shop.histories, HORIZON, origins=origins, **shop.tables),
        lambda: fitted.update_predict(shop.y[first - 1 :], cv),
        lambda: VisionTSModel(**options).historical_forecasts(shop.series, **call),
    )


def panel_windows(shops: Shops, options: dict[str, Any]) -> Works:
    first = DAYS[LENGTH - HORIZON - 19]
    origins = [range(len(each) - HORIZON - 19, len(each) - HORIZON + 1) for each in shops.histories]
    new = shops.y.index.get_level_values(-1) >= first - DAYS.freq
    fitted, cv = VisionTSForecaster(**options).fit(shops.y[~new]), ExpandingWindowSplitter(STEPS, 1)
    call = {"start": first, "forecast_horizon": HORIZON, "last_points_only": False}
    return Works(
        lambda: VisionTS(**options).predict(shops.histories, HORIZON, origins=origins),
        lambda: fitted.update_predict(shops.y[new], cv),
        lambda: VisionTSModel(**options).historical_forecasts(shops.series, **call),
    )


def folds(shop: Shops, options: dict[str, Any]) -> Works:
    first = LENGTH - HORIZON - 19
    cv = ExpandingWindowSplitter(STEPS, first)
    call = {"start": DAYS[first], "forecast_horizon": HORIZON, "enable_optimization": False}
    return Works(
        lambda: [VisionTS(**options).predict([shop.y[:end]], HORIZON) for end in range(first, first + 20)],
        lambda: evaluate(VisionTSForecaster(**options), cv, shop.y, error_score="raise"),
        lambda: VisionTSModel(**options).backtest(shop.series, **call),
    )


def finetuning(shops: Shops, options: dict[str, Any]) -> Works:
    config: dict[str, Any] = {"horizon": HORIZON, "max_steps": 4, "random_state": 0}
    return Works(
        lambda: VisionTS(**options).finetune(shops.histories, **config),
        lambda: shops.forecaster(options | {"finetune": config}),
        lambda: VisionTSModel(finetune=config, **options).fit(shops.series),
    )
