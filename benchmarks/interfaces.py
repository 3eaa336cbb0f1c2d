"""Time sktime and darts beside the core on the same histories, and beside their own Chronos-2 wrappers."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from darts import TimeSeries
from sktime.forecasting.model_evaluation import evaluate
from sktime.split import ExpandingWindowSplitter
from visionts_core import VisionTS

from darts_visionts import VisionTSModel
from sktime_visionts import VisionTSForecaster

from .timing import Work, race, seasonal_series

CORE, SKTIME, DARTS = (
    VisionTS(progress=False),
    VisionTSForecaster(progress=False),
    VisionTSModel(progress=False),
)
HOURLY = pd.Series(seasonal_series(1, 3000, 24)[0], pd.date_range("2020", periods=3000, freq="h"))


def beside_the_core() -> Iterator[tuple[str, Work, Work]]:
    """Each job, and the plain call to the core that it is compared with."""
    monthly, months = seasonal_series(1000, 200, 12), pd.date_range("2000", periods=200, freq="MS")
    ragged = [
        values[:length] for values, length in zip(monthly, np.resize(np.arange(60, 200), 1000), strict=True)
    ]
    parts = [pd.Series(values, months[: len(values)]) for values in ragged]
    panel, several = (
        pd.concat(dict(enumerate(parts))).to_frame(),
        [TimeSeries.from_series(part) for part in parts],
    )

    def on_ragged() -> object:
        return CORE.predict(ragged, 18, freq="MS")

    yield "sktime: ragged panel of 1000", lambda: SKTIME.clone().fit(panel).predict(18), on_ragged
    yield "darts: list of 1000", lambda: DARTS.fit(several).predict(18, several), on_ragged
    yield (
        "core: 99 quantiles",
        lambda: CORE.predict_quantiles(ragged, 18, np.arange(1, 100) / 100, freq="MS"),
        on_ragged,
    )
    yield "core: no frequency", lambda: CORE.predict(ragged, 18), on_ragged
    holed = [np.where(np.arange(len(values)) % 11 == 5, np.nan, values) for values in ragged]
    yield "core: gaps", lambda: CORE.predict(holed, 18, freq="MS"), on_ragged
    yield "darts: 1000 samples", lambda: DARTS.predict(18, several, num_samples=1000), on_ragged

    config: dict[str, Any] = {"horizon": 18, "max_steps": 8, "random_state": 0}

    def finetuning() -> object:
        return CORE.finetune(ragged, freq="MS", **config)

    yield "sktime: fine-tuning", lambda: SKTIME.clone().set_params(finetune=config).fit(panel), finetuning
    yield (
        "darts: fine-tuning",
        lambda: VisionTSModel(progress=False, finetune=config).fit(several),
        finetuning,
    )

    wide = pd.DataFrame(monthly[:500].T, months)

    def on_wide() -> object:
        return CORE.predict(monthly[:500], 18, freq="MS")

    yield "sktime: 500 columns", lambda: SKTIME.clone().fit(wide).predict(18), on_wide
    yield "darts: 500 columns", lambda: DARTS.fit(TimeSeries.from_dataframe(wide)).predict(18), on_wide

    windows, series = (
        [HOURLY.to_numpy()[:end] for end in range(1277, 1477)],
        TimeSeries.from_series(HOURLY[:1500]),
    )
    fitted, splitter = SKTIME.clone().fit(HOURLY[:1276]), ExpandingWindowSplitter(range(1, 25), 1)

    def on_windows() -> object:
        return CORE.predict(windows, 24, freq="h")

    yield (
        "sktime: update_predict, 200 cutoffs",
        lambda: fitted.update_predict(HOURLY[1276:1500], splitter),
        on_windows,
    )
    yield (
        "darts: historical_forecasts, 200 windows",
        lambda: DARTS.historical_forecasts(series, start=1277, forecast_horizon=24),
        on_windows,
    )
    yield "core: those windows, no frequency", lambda: CORE.predict(windows, 24), on_windows
    yield "core: those windows, period given", lambda: CORE.predict(windows, 24, 24), on_windows


def beside_chronos() -> Iterator[tuple[str, Work, Work]]:
    """Each framework's Chronos-2 wrapper on a job, and ours, on histories of equal length."""
    from darts.models import Chronos2Model
    from sktime.forecasting.chronos2 import Chronos2Forecaster

    theirs = Chronos2Forecaster()
    theirs.clone().fit_predict(HOURLY[:100], fh=1)
    for length in (512, 2880):
        folds = ExpandingWindowSplitter(range(1, 25), length)
        run = partial(evaluate, cv=folds, y=HOURLY[: length + 73], error_score="raise")
        yield f"sktime: evaluate, 50 folds of {length} points", partial(run, theirs), partial(run, SKTIME)
    # Its default, retrain=True, would reload the weights for every window.
    series = TimeSeries.from_series(HOURLY[:735]).astype("float32")
    chronos = Chronos2Model(512, 24, pl_trainer_kwargs={"enable_progress_bar": False}).fit(series)
    model = VisionTSModel(input_chunk_length=512, progress=False)
    yield (
        "darts: backtest, 200 windows of 512 points",
        lambda: chronos.backtest(series, start=512, forecast_horizon=24, retrain=False),
        lambda: model.backtest(series, start=512, forecast_horizon=24),
    )


def start_up(framework: str, first_forecast: str) -> float:
    """Seconds from the end of importing torch, timm and a framework to the first forecast."""
    code = f"""import time, torch, timm, pandas as pd, {framework}
y = pd.Series(range(100), dtype=float) % 12
start = time.perf_counter()
{first_forecast}
print(time.perf_counter() - start)"""
    return float(subprocess.check_output([sys.executable, "-c", code]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--chronos", action="store_true", help="time the wrappers too; needs the `peers` extra"
    )
    arguments = parser.parse_args()

    for name, work, baseline in beside_the_core():
        times = race({"ours": work, "core": baseline})
        print(f"{name:45}{times['ours']:6.2f} s {times['ours'] / times['core']:5.2f}x the core", flush=True)
    for name, theirs, ours in beside_chronos() if arguments.chronos else ():
        times = race({"ours": ours, "theirs": theirs})
        print(
            f"{name:45}{times['ours']:6.2f} s {times['theirs'] / times['ours']:5.1f}x faster than Chronos-2"
        )
    for framework, code in {
        "numpy": "import visionts_core as v; v.VisionTS().predict([y], 3)",
        "sktime.forecasting.base": "import sktime_visionts as v; v.VisionTSForecaster().fit(y).predict(3)",
        "darts.models.forecasting.forecasting_model": "import darts_visionts as v; "
        "v.VisionTSModel().fit(darts.TimeSeries.from_series(y)).predict(3)",
    }.items():
        print(
            f"first forecast after importing {framework.split('.')[0]:11}{start_up(framework, code):6.2f} s"
        )


if __name__ == "__main__":
    main()
