"""The paper's long-horizon protocol on five data sets."""

import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from visionts_core import VisionTS

HORIZONS = [96, 192, 336, 720]


class LongSet(NamedTuple):
    """`stride` shares no factor with the period, so that the sampled origins meet every phase."""

    file: str
    freq: str
    train_end: int
    test: range
    context: int
    period: int
    stride: int
    published: tuple[float, float]


LONG_SETS = {
    "ETTh1": LongSet("ETTh1.csv", "h", 8640, range(11520, 14400), 2880, 24, 37, (0.390, 0.414)),
    "ETTh2": LongSet("ETTh2.csv", "h", 8640, range(11520, 14400), 1728, 24, 37, (0.333, 0.375)),
    "ETTm1": LongSet("ETTm1.csv.gz", "15min", 34560, range(46080, 57600), 2304, 96, 139, (0.374, 0.372)),
    "ETTm2": LongSet("ETTm2.zip", "15min", 34560, range(46080, 57600), 4032, 96, 139, (0.282, 0.321)),
    "Weather": LongSet("weather.zip", "10min", 36887, range(42157, 52696), 4032, 144, 251, (0.269, 0.292)),
}


def read_standardised(data: Path, dataset: LongSet) -> np.ndarray:
    """The columns as rows, standardised by the training rows."""
    path = data / "long_horizon" / dataset.file
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            (name,) = [name for name in archive.namelist() if not name.endswith("/")]
            table = pd.read_csv(
                archive.open(name), header=0 if name.endswith("csv") else None, encoding="latin-1"
            )
    else:
        table = pd.read_csv(path)
    values = table.select_dtypes("number").to_numpy().T.copy()
    training = values[:, : dataset.train_end]
    return (values - training.mean(1, keepdims=True)) / training.std(1, keepdims=True)


def score(
    model: VisionTS, values: np.ndarray, dataset: LongSet, horizon: int, stride: int
) -> tuple[float, float]:
    """MSE and MAE. "paper" is told the period; the other presets get the frequency alone."""
    histories, futures = [], []
    for number, column in enumerate(values):
        # Columns move together, so staggering their origins samples more of the test rows.
        first = dataset.test.start + number * stride // len(values)
        for origin in range(first, dataset.test.stop - horizon + 1, stride):
            histories.append(column[:origin])
            futures.append(column[origin : origin + horizon])
    period = dataset.period if model.preset == "paper" else "auto"
    misses = model.predict(histories, horizon, period, dataset.freq) - np.array(futures)
    return (misses**2).mean(), np.abs(misses).mean()
