"""The paper's Monash protocol on eleven data sets."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from visionts_core import VisionTS

_CANDIDATES = {"h": [24, 1], "D": [7, 30, 365, 1], "W": [52, 4, 1], "MS": [12, 6, 3, 1], None: [1]}
_VALIDATION_SERIES = 64


class MonashSet(NamedTuple):
    freq: str | None
    horizon: int
    published: float


MONASH_SETS = {
    "m3_monthly": MonashSet("MS", 18, 737.93),
    "m3_other": MonashSet(None, 8, 315.85),
    "m4_hourly": MonashSet("h", 48, 288.37),
    "m4_weekly": MonashSet("W", 13, 404.23),
    "tourism_monthly": MonashSet("MS", 24, 2560.19),
    "hospital": MonashSet("MS", 12, 19.36),
    "nn5_daily_dataset_without_missing_values": MonashSet("D", 56, 3.51),
    "us_births": MonashSet("D", 30, 519.94),
    "saugeenday": MonashSet("D", 30, 30.22),
    "traffic_weekly": MonashSet("W", 8, 1.14),
    "covid_deaths": MonashSet("D", 30, 137.51),
}


def read_tsf(data: Path, name: str) -> list[np.ndarray]:
    path = data / "monash" / (f"{name}.tsf" if "dataset" in name else f"{name}_dataset.tsf")
    rows = path.read_text("cp1252").split("@data")[1].strip().splitlines()
    return [np.array(row.split(":")[-1].replace("?", "nan").split(","), float) for row in rows]


def score(model: VisionTS, series: list[np.ndarray], dataset: MonashSet) -> tuple[float, int | str]:
    """The MAE on the last points, and the period. "paper" picks one period on the window before them."""

    def error(series: list[np.ndarray], period: int | str) -> float:
        forecasts = model.predict(
            [each[: -dataset.horizon] for each in series], dataset.horizon, period, dataset.freq
        )
        return np.abs(forecasts - [each[-dataset.horizon :] for each in series]).mean()

    period: int | str = "auto"
    if model.preset == "paper":
        # The largest series decide an MAE, so they stand in for the whole set.
        largest = sorted(series, key=np.std)[-_VALIDATION_SERIES:]
        earlier = [each[: -dataset.horizon] for each in largest]
        period = min(_CANDIDATES[dataset.freq], key=lambda candidate: error(earlier, candidate))
    return error(series, period), period
