"""Time each feature through the core, sktime and darts, and both beside their own Chronos-2 wrappers."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from darts import TimeSeries
from sktime.forecasting.model_evaluation import evaluate
from sktime.split import ExpandingWindowSplitter

from darts_visionts import VisionTSModel
from sktime_visionts import VisionTSForecaster

from .features import features
from .timing import Work, race, seasonal_series, seconds

HOURLY = pd.Series(seasonal_series(1, 3000, 24)[0], pd.date_range("2020", periods=3000, freq="h"))


def beside_chronos(options: dict[str, Any]) -> Iterator[tuple[str, Work, Work]]:
    """Each framework's Chronos-2 wrapper on a job, and ours, on histories of equal length."""
    from darts.models import Chronos2Model
    from sktime.forecasting.chronos2 import Chronos2Forecaster

    theirs, ours = Chronos2Forecaster(), VisionTSForecaster(**options)
    theirs.clone().fit_predict(HOURLY[:100], fh=1)
    for length in (512, 2880):
        folds = ExpandingWindowSplitter(range(1, 25), length)
        run = partial(evaluate, cv=folds, y=HOURLY[: length + 73], error_score="raise")
        yield f"sktime: evaluate, 50 folds of {length} points", partial(run, theirs), partial(run, ours)
    # Its default, retrain=True, would reload the weights for every window.
    series = TimeSeries.from_series(HOURLY[:735]).astype("float32")
    chronos = Chronos2Model(512, 24, pl_trainer_kwargs={"enable_progress_bar": False}).fit(series)
    model = VisionTSModel(input_chunk_length=512, **options)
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
    parser.add_argument("--preset", default="tuned", help="one that gives quantiles")
    parser.add_argument("--dtype", default="float32", help="ours; the wrappers run in float32")
    parser.add_argument("--series", type=int, default=1000, help="the size of a batch")
    parser.add_argument("--only", default="", help="time only the jobs whose name holds this")
    arguments = parser.parse_args()

    options = {"preset": arguments.preset, "dtype": arguments.dtype, "progress": False}
    print(f"{'':40}{'core, ms':>10}{'sktime':>18}{'darts':>18}")
    for name, works in features(options, arguments.series):
        if arguments.only in name:
            for work in works:
                work()
            # A short job is repeated, or one slow spell of the machine would decide its ratio.
            rounds = round(min(max(0.5 / seconds(works.core, 1, warm_up=False), 3), 25))
            core, *adapters = race(works._asdict(), rounds).values()
            cells = "".join(f"{1e3 * each:11.1f} {each / core:5.2f}x" for each in adapters)
            print(f"{name:40}{1e3 * core:10.1f}{cells}", flush=True)
    for name, theirs, ours in beside_chronos(options) if arguments.chronos else ():
        if arguments.only in name:
            own, other = race({"ours": ours, "theirs": theirs}).values()
            print(f"{name:45}{own:6.2f} s {other / own:5.1f}x faster than Chronos-2", flush=True)
    if arguments.only:
        return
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
