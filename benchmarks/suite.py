"""Score presets on the suite of 19 tasks, given only the frequency, beside the stored baselines."""

import argparse
import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from visionts_core import Distribution, VisionTS
from visionts_core.pipeline.presets import gives_quantiles

MASE_FILE = Path("runs/suite.json")
DECILES = np.arange(1, 10) / 10


class SuiteTask(NamedTuple):
    name: str
    freq: str
    season: int
    histories: list[np.ndarray]
    futures: np.ndarray


def read_suite(data: Path) -> Iterator[SuiteTask]:
    for path in sorted((data / "suite").glob("*.json.gz")):
        task = json.loads(gzip.decompress(path.read_bytes()))
        histories = [np.array(case["history"], float) for case in task["cases"]]
        futures = np.array([case["future"] for case in task["cases"]], float)
        yield SuiteTask(path.name.split(".")[0], task["freq"], task["season"], histories, futures)


def relative(errors: np.ndarray, histories: list[np.ndarray], futures: np.ndarray, season: int) -> float:
    """The mean of scaled errors, as a ratio to that of the seasonal naive forecast."""
    scales = np.array([[np.nanmean(np.abs(history[season:] - history[:-season]))] for history in histories])
    naive = np.array([np.resize(history[-season:], futures.shape[1]) for history in histories])
    return (errors / scales).mean() / (np.abs(naive - futures) / scales).mean()


def distribution_scores(
    forecast: Distribution, histories: list[np.ndarray], futures: np.ndarray, season: int
) -> dict[str, float]:
    """Relative MASE and quantile loss, and the coverage of two intervals."""
    misses = futures[..., None] - forecast.quantiles(DECILES)
    losses = 2 * (misses * (DECILES - (misses < 0))).mean(2)
    return {
        "mase": relative(np.abs(forecast.median() - futures), histories, futures, season),
        "quantile_loss": relative(losses, histories, futures, season),
        "coverage_80": ((forecast.ppf(0.1) <= futures) & (futures <= forecast.ppf(0.9))).mean(),
        "coverage_95": ((forecast.ppf(0.025) <= futures) & (futures <= forecast.ppf(0.975))).mean(),
    }


def score(model: VisionTS, task: SuiteTask) -> dict[str, float]:
    horizon, truth = task.futures.shape[1], (task.histories, task.futures, task.season)
    if gives_quantiles(model.preset):
        return distribution_scores(
            model.predict_distribution(task.histories, horizon, freq=task.freq), *truth
        )
    errors = np.abs(model.predict(task.histories, horizon, freq=task.freq) - task.futures)
    return {"mase": relative(errors, *truth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds suite/ and suite_baselines.json")
    parser.add_argument("--presets", nargs="+", default=["tuned", "small", "compact", "paper"])
    arguments = parser.parse_args()

    tasks = list(read_suite(arguments.data))
    baselines = json.loads((arguments.data / "suite_baselines.json").read_text())
    tables = {metric: pd.DataFrame(scores) for metric, scores in baselines.items()}
    for preset in arguments.presets:
        scores = pd.DataFrame({task.name: score(VisionTS(preset), task) for task in tasks}).T
        for metric in scores:
            tables.setdefault(metric, pd.DataFrame())[preset] = scores[metric]
    MASE_FILE.parent.mkdir(exist_ok=True)
    tables["mase"].to_json(MASE_FILE)
    for metric, table in tables.items():
        summary = (
            {"mean": table.mean()}
            if "coverage" in metric
            else {"geometric mean": np.exp(np.log(table).mean())}
        )
        if metric == "mase":
            summary["tasks above 1"] = (table > 1).sum()
        print(f"\n{metric}\n{pd.concat([table, pd.DataFrame(summary).T]).round(3).to_string()}")


if __name__ == "__main__":
    main()
