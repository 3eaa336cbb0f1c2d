"""Time covariates beside Chronos-2 with the same ones, and how that time grows with the input."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from visionts_core import VisionTS

from .covariates import CovariateTask, arguments_for, read_tasks
from .timing import Work, race, seasonal_series, seconds


def chronos_work(pipeline: Any, task: CovariateTask) -> Work:
    """Chronos-2 on the last 2,048 points, as in the stored baselines."""
    inputs = []
    for table in task.tables:
        codes = {name: table[name].cat.codes for name in table.select_dtypes("category")}
        numbers = table.assign(**codes)[["y", *task.known, *task.past]].astype("float32")
        past, future = numbers[: -task.horizon][-2048:], numbers[-task.horizon :]
        inputs.append(
            {
                "target": past.y.to_numpy(copy=True),
                "past_covariates": {name: past[name].to_numpy(copy=True) for name in task.known + task.past},
                "future_covariates": {name: future[name].to_numpy(copy=True) for name in task.known},
            }
        )
    return lambda: pipeline.predict(inputs, task.horizon)


def beside_chronos(data: Path, models: dict[str, VisionTS], cases: int) -> pd.DataFrame:
    """Chronos-2's milliseconds a case, and each model's speed as a multiple of its."""
    from chronos import BaseChronosPipeline

    pipeline = BaseChronosPipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    rows: dict[str, dict[str, float]] = {}
    for whole in read_tasks(data):
        task = whole._replace(tables=whole.tables[:: len(whole.tables) // cases])
        works: dict[str, Work] = {
            name: partial(model.predict, **arguments_for(task, "covariates"))
            for name, model in models.items()
        }
        times = race(works, rounds=3)
        peer = seconds(chronos_work(pipeline, task), repeats=1, warm_up=not rows)
        rows[task.name] = {"points": len(task.tables[-1]), "Chronos-2, ms": 1000 * peer / len(task.tables)}
        rows[task.name] |= {name: peer / time for name, time in times.items()}
    return pd.DataFrame(rows).T


def growth(model: VisionTS) -> pd.Series:
    """Milliseconds a series, by the number of series, their points and their columns."""
    times = {}
    for size in [
        (20, 500, 3),
        (500, 500, 3),
        (20, 4000, 3),
        (20, 40_000, 3),
        (20, 500, 100),
        (20, 4000, 100),
    ]:
        count, points, columns = size
        tables = np.random.default_rng(0).normal(size=(count, points + 24, columns))
        histories = seasonal_series(count, points, 24) + tables[:, :points, :2].sum(2)
        work = partial(model.predict, histories, 24, freq="h", future_covariates=tables)
        times[size] = 1000 * seconds(work, repeats=1) / count
    return pd.Series(times).rename_axis(["series", "points", "columns"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds covariates/")
    parser.add_argument("--cases", type=int, default=8, help="of each task, in one call")
    arguments = parser.parse_args()

    models = {
        f"{preset}, {dtype}": VisionTS(preset, device="cpu", dtype=dtype, progress=False)
        for preset in ("tuned", "small")
        for dtype in ("float32", "auto")
    }
    print(beside_chronos(arguments.data, models, arguments.cases).round(1).to_string())
    print(growth(models["tuned, float32"]).round(1).to_string())


if __name__ == "__main__":
    main()
