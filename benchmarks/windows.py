"""The rule that cut the suite's windows. Run it to cut tasks anew from Monash files, or to check them."""

import argparse
import gzip
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .monash import read_tsf

_CANDIDATES, _CASES, _LONGEST = 72, 48, 4032


class Source(NamedTuple):
    file: str
    freq: str
    horizon: int
    season: int


# The tasks that have been checked against their source.
SOURCES = {
    "covid_deaths": Source("covid_deaths", "D", 30, 1),
    "hospital": Source("hospital", "MS", 12, 12),
    "m3_monthly": Source("m3_monthly", "MS", 18, 12),
    "m4_hourly": Source("m4_hourly", "h", 48, 24),
    "m4_weekly": Source("m4_weekly", "W", 13, 1),
    "nn5_daily": Source("nn5_daily_dataset_without_missing_values", "D", 56, 7),
    "saugeen": Source("saugeenday", "D", 30, 1),
    "tourism_monthly": Source("tourism_monthly", "MS", 24, 12),
    "traffic_weekly": Source("traffic_weekly", "W", 8, 1),
    "us_births": Source("us_births", "D", 30, 7),
}


def cut_windows(series: Sequence[np.ndarray], horizon: int, season: int) -> list[dict[str, list[float]]]:
    """Up to 48 cases of a `history` and its `future`, spread over the series and their second halves."""
    rng, each, windows = np.random.default_rng(0), math.ceil(_CANDIDATES / len(series)), []
    for values in (series[number] for number in rng.permutation(len(series))):
        step = max(horizon, len(values) // 2 // each) | 1  # odd, so that windows end at different phases
        for end in range(len(values), 0, -step)[:each]:
            window = values[max(end - horizon - _LONGEST, 0) : end]
            if _can_be_scored(window, horizon, season):
                windows.append(window)
    kept = [_rounded(windows[number]) for number in sorted(rng.permutation(len(windows))[:_CASES])]
    return [{"history": window[:-horizon], "future": window[-horizon:]} for window in kept]


def _can_be_scored(window: np.ndarray, horizon: int, season: int) -> bool:
    history = window[:-horizon]
    long_enough = len(history) >= max(2 * season + 1, 8)
    return bool(long_enough and np.isfinite(window).all() and (history[season:] != history[:-season]).any())


def _rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.7g}") for value in values]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds monash/; tasks go into its suite/")
    data, differing = parser.parse_args().data, []
    for name, (file, freq, horizon, season) in SOURCES.items():
        cases = cut_windows(read_tsf(data, file), horizon, season)
        task = {"freq": freq, "horizon": horizon, "season": season, "cases": cases}
        path = data / "suite" / f"{name}.json.gz"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(gzip.compress(json.dumps(task).encode(), mtime=0))
            print(f"{name}: wrote {len(cases)} cases")
        elif json.loads(gzip.decompress(path.read_bytes())) == task:
            print(f"{name}: all {len(cases)} cases are as stored")
        else:
            differing.append(name)
    if differing:
        raise SystemExit(f"These stored tasks differ from the rule's: {', '.join(differing)}.")


if __name__ == "__main__":
    main()
