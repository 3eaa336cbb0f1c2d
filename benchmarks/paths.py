"""Score what rests on the marginals: totals of paths, means, short histories and in-sample forecasts."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from visionts_core import VisionTS

from .covariates import arguments_for, read_tasks
from .suite import DECILES, read_suite
from .timing import Work, race, seasonal_series

LENGTH, HORIZON = 200, 28
RATES = (0.05, 0.1, 0.2, 0.5, 1, 2, 5)


def synthetic(count: int, length: int = LENGTH + HORIZON) -> Iterator[tuple[str, np.ndarray]]:
    rng, shape = np.random.default_rng(0), (count, length)
    yield "noise", rng.normal(100, 1, shape)
    yield "AR(1), 0.8", 100 + lfilter([1], [1, -0.8], rng.normal(size=shape))
    yield "walk", 500 + rng.normal(size=shape).cumsum(1)
    yield "walk and noise", 500 + rng.normal(0, 0.3, shape).cumsum(1) + rng.normal(size=shape)
    yield "Poisson, 0.3", rng.poisson(0.3, shape)
    yield "Poisson, 5", rng.poisson(5, shape)


def total_coverage(model: VisionTS, histories: list, futures: np.ndarray, freq: str) -> dict[str, float]:
    """How often the intervals of the horizon's total hold it."""
    totals = model.predict_samples(histories, futures.shape[1], 1000, freq=freq, random_state=0).sum(1)
    actual, coverage = futures.sum(1), {}
    for level in (0.8, 0.95):
        low, high = np.quantile(totals, [(1 - level) / 2, (1 + level) / 2], axis=1)
        coverage[f"{level:.0%}"] = ((low <= actual) & (actual <= high)).mean()
    return coverage


def totals(preset: str, data: Path) -> pd.DataFrame:
    """The coverage of the total's intervals."""
    model = VisionTS(preset, progress=False)
    suite = {t.name: total_coverage(model, t.histories, t.futures, t.freq) for t in read_suite(data)}
    made = {
        name: total_coverage(model, list(y[:, :LENGTH]), y[:, LENGTH:], "D") for name, y in synthetic(500)
    }
    return pd.DataFrame(suite | {"mean of the suite": pd.DataFrame(suite).mean(axis=1)} | made).T


def means(preset: str, data: Path) -> pd.DataFrame:
    """The sum of all forecasts over the true one, and the standard error of that ratio."""
    rng = np.random.default_rng(0)
    cases: dict[str, tuple[dict[str, Any], np.ndarray]] = {}
    for rate in RATES:
        histories = rng.poisson(rate, (max(100, int(40 / rate)), LENGTH))
        arguments = {"histories": histories, "horizon": HORIZON, "freq": "D"}
        cases[f"Poisson, {rate}"] = arguments, np.full(len(histories), rate * HORIZON)
    parts = next(task for task in read_suite(data) if task.name == "car_parts")
    arguments = {"histories": parts.histories, "horizon": parts.futures.shape[1], "freq": parts.freq}
    cases[parts.name] = arguments, parts.futures.sum(1)
    m5 = next(task for task in read_tasks(data) if task.name == "m5_sample")
    for setting in ("values", "covariates"):
        actual = np.array([table.y[-m5.horizon :].sum() for table in m5.tables])
        cases[f"{m5.name}, {setting}"] = arguments_for(m5, setting), actual
    # A few fast sellers decide the total of so few windows, so every series is also cut each twelve weeks.
    series = pd.read_csv(data / "covariates" / f"{m5.name}.csv.gz").groupby("id").y
    ends = [(y.to_numpy(), end) for _, y in series for end in range(LENGTH, len(y) - HORIZON, 84)]
    arguments = {"histories": [y[:end] for y, end in ends], "horizon": HORIZON, "freq": "D"}
    cases[f"{m5.name}, {len(ends)} windows"] = (
        arguments,
        np.array([y[end:][:HORIZON].sum() for y, end in ends]),
    )
    rows = {}
    for name, (keywords, actual) in cases.items():
        forecast = VisionTS(preset, progress=False).predict_distribution(**keywords)
        mean, median = forecast.mean().sum(1), forecast.median().sum(1)
        error = (mean - actual).std() * np.sqrt(len(actual))
        rows[name] = pd.Series({"mean": mean.sum(), "error": error, "median": median.sum()}) / actual.sum()
    return pd.DataFrame(rows).T


def short(preset: str, data: Path) -> pd.DataFrame:
    """For the last few points of histories: the MAE over that of their mean, and the 95% coverage."""
    real = [(task.histories, task.futures) for task in read_suite(data)]
    kinds = {"suite": np.array([[*h[-8:], *f[:3]] for each in real for h, f in zip(*each, strict=True)])[::4]}
    rows = {}
    for name, y in (kinds | dict(synthetic(200, 11))).items():
        for points in (1, 2, 3, 5, 8):
            histories, futures = y[:, 8 - points : 8], y[:, 8:]
            forecast = VisionTS(preset, progress=False).predict_distribution(list(histories), 3)
            scales = np.maximum(y.std(1, keepdims=True), 1e-9)
            ours, plain = (
                (np.abs(point - futures) / scales).mean()
                for point in (forecast.median(), histories.mean(1, keepdims=True))
            )
            inside = (forecast.ppf(0.025) <= futures) & (futures <= forecast.ppf(0.975))
            rows[name, points] = {"MAE ratio": ours / plain, "95%": inside.mean()}
    return pd.DataFrame(rows).T.unstack()


def in_sample(preset: str, data: Path) -> pd.DataFrame:
    """Where points share a pass: their MAE over that of one pass each."""
    model, rows = VisionTS(preset, progress=False), {}
    for task in read_suite(data):
        if len(history := task.histories[0]) == 4032:
            points = (np.arange(1000, 3500, 125)[:, None] + np.arange(8)).ravel()
            (shared,) = model.predict_in_sample([history], freq=task.freq, positions=[points])
            exact = model.predict([history], 1, freq=task.freq, origins=[points])[:, 0]
            errors = [np.abs(each - history[points]).mean() for each in (shared, exact)]
            rows[task.name] = {"MAE ratio": errors[0] / errors[1]}
    return pd.DataFrame(rows).T


def speed(preset: str, data: Path) -> pd.DataFrame:
    """Seconds for 1,000 series: nine quantiles, and 1,000 paths."""
    histories, rows = seasonal_series(1000, LENGTH, 7), {}
    for dtype in ("auto", "float32"):
        model = VisionTS(preset, dtype=dtype, progress=False)
        model.predict_samples(histories[:50], HORIZON, 2, freq="D")
        works: dict[str, Work] = {
            "quantiles": partial(model.predict_quantiles, histories, HORIZON, DECILES, freq="D"),
            "paths": partial(model.predict_samples, histories, HORIZON, 1000, freq="D"),
        }
        rows[dtype] = race(works)
    return pd.DataFrame(rows).T.eval("ratio = paths / quantiles")


def in_sample_cost(preset: str, data: Path) -> pd.DataFrame:
    """Seconds for all points of a daily history, and for one-step forecasts of 100 such histories."""
    model, rows = VisionTS(preset, progress=False), {}
    model.predict([[1, 2]], 1)
    for points in (100, 1000, 10_000):
        histories = seasonal_series(100, points, 7)
        works: dict[str, Work] = {
            "in sample": partial(model.predict_in_sample, histories[:1], freq="D"),
            "100 forecasts": partial(model.predict, histories, 1, freq="D"),
        }
        rows[points] = race(works, rounds=1)
    return pd.DataFrame(rows).T


def main() -> None:
    parts = {part.__name__: part for part in (totals, means, short, in_sample, in_sample_cost, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds suite/ and covariates/")
    parser.add_argument("--preset", default="tuned")
    parser.add_argument("--parts", nargs="+", default=list(parts), choices=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        table = parts[name](arguments.preset, arguments.data)
        print(f"\n{parts[name].__doc__}\n{table.round(3).to_string()}", flush=True)


if __name__ == "__main__":
    main()
