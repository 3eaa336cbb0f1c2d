"""Score the 18 tasks with covariates beside the stored baselines, given more and more of what is known."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from visionts_core import VisionTS

from .suite import distribution_scores

# Each setting gives what the one before it gives, and more. The last two add ten useless columns.
SETTINGS = ("values", "dates", "holidays", "covariates", "noise", "walks")


class CovariateTask(NamedTuple):
    """`tables` holds the history and the future of each case: `y` and the covariates, by date."""

    name: str
    horizon: int
    season: int
    known: list[str]
    past: list[str]
    country: str | None
    tables: list[pd.DataFrame]


def read_tasks(data: Path) -> Iterator[CovariateTask]:
    for name, task in json.loads((data / "covariates" / "tasks.json").read_text()).items():
        types = dict.fromkeys(task["categorical"], "category") | {"id": str}
        rows = pd.read_csv(data / "covariates" / f"{name}.csv.gz", dtype=types, parse_dates=["time"])
        series = {key: part.set_index("time").asfreq(task["freq"]) for key, part in rows.groupby("id")}
        tables = [series[key].iloc[max(end - 4032, 0) : end + task["horizon"]] for key, end in task["cases"]]
        fields = {key: task[key] for key in ("horizon", "season", "known", "past", "country")}
        yield CovariateTask(name, tables=tables, **fields)


def arguments_for(task: CovariateTask, setting: str) -> dict[str, Any]:
    """The keywords of `predict` for a setting."""
    histories = [table.y[: -task.horizon] for table in task.tables]
    arguments = {"histories": histories, "horizon": task.horizon, "freq": histories[0].index.freq}
    if setting == "values":
        return arguments | {"histories": [history.to_numpy() for history in histories]}
    if setting in ("dates", "holidays"):
        return arguments
    tables, rng = [table[task.known + task.past] for table in task.tables], np.random.default_rng(0)
    for number, table in enumerate(tables if setting != "covariates" else ()):
        noise = pd.DataFrame(rng.normal(size=(len(table), 10)), table.index)
        tables[number] = table.join(noise.cumsum() if setting == "walks" else noise)
    return arguments | {"future_covariates" if task.known else "past_covariates": tables}


def score(task: CovariateTask, setting: str, preset: str) -> dict[str, float]:
    model = VisionTS(preset, holidays=task.country if setting == "holidays" else None)
    forecast = model.predict_distribution(**arguments_for(task, setting))
    histories = [table.y.to_numpy()[: -task.horizon] for table in task.tables]
    futures = np.array([table.y.to_numpy()[-task.horizon :] for table in task.tables])
    return distribution_scores(forecast, histories, futures, task.season)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with covariates/ and covariates_baselines.json")
    parser.add_argument("--preset", default="tuned")
    parser.add_argument("--settings", nargs="+", default=SETTINGS, choices=SETTINGS)
    arguments = parser.parse_args()

    tasks = list(read_tasks(arguments.data))
    baselines = json.loads((arguments.data / "covariates_baselines.json").read_text())
    scores = {
        setting: pd.DataFrame({task.name: score(task, setting, arguments.preset) for task in tasks}).T
        for setting in arguments.settings
    }
    kinds = {task.name: "mean, known" if task.known else "mean, past-only" for task in tasks}
    for number, metric in enumerate(["mase", "quantile_loss", "coverage_80"]):
        columns = {name: pd.DataFrame(baselines[name]).T[number] for name in ("chronos_2_alone", "chronos_2")}
        table = pd.DataFrame(columns | {setting: each[metric] for setting, each in scores.items()})
        means = table.groupby(kinds).mean() if number == 2 else np.exp(np.log(table).groupby(kinds).mean())
        print(f"\n{metric}\n{pd.concat([table, means]).round(3).to_string()}")


if __name__ == "__main__":
    main()
