"""Time forecasts of dated series as a multiple of the time for the same values without dates."""

import argparse
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from darts import TimeSeries
from visionts_core import VisionTS

from darts_visionts import VisionTSModel
from sktime_visionts import VisionTSForecaster

from .timing import Work, race, seasonal_series

# The points, the period and the horizon of each frequency.
JOBS = {"D": (400, 7, 14), "h": (3000, 24, 24), "W": (260, 52, 8)}


def histories_of(freq: str, count: int) -> list[pd.Series]:
    """Series without events, which start and end on many dates, spread over a year."""
    points, period, _ = JOBS[freq]
    ends = pd.date_range("2023-07-01", "2024-06-30", periods=count).normalize()
    return [
        pd.Series(values, pd.date_range(end=end, periods=points, freq=freq))[number % (points // 4) :]
        for number, (values, end) in enumerate(zip(seasonal_series(count, points, period), ends, strict=True))
    ]


def works_of(histories: list[pd.Series], freq: str, preset: str) -> Iterator[tuple[str, Work]]:
    """The job through each interface. The core is told the frequency, so that only the dates differ."""
    horizon = JOBS[freq][2]
    options: dict[str, Any] = {"preset": preset, "progress": False}
    y = pd.concat(dict(enumerate(histories))).to_frame() if len(histories) > 1 else histories[0]
    series = [TimeSeries.from_series(each) for each in histories]
    yield "core", partial(VisionTS(**options).predict, histories, horizon, freq=freq)
    yield "sktime", lambda: VisionTSForecaster(**options).fit(y).predict(range(1, horizon + 1))
    yield "darts", lambda: VisionTSModel(**options).fit(series).predict(horizon, series)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="tuned")
    parser.add_argument("--series", type=int, default=500, help="the size of a batch")
    parser.add_argument("--rounds", type=int, default=5, help="of a batch; one series gets ten times as many")
    arguments = parser.parse_args()

    print(f"{'':18}{'core':>24}{'sktime':>24}{'darts':>24}")
    for freq in JOBS:
        for count, rounds in [(arguments.series, arguments.rounds), (1, 10 * arguments.rounds)]:
            dated, cells = histories_of(freq, count), ""
            undated = [each.reset_index(drop=True) for each in dated]
            pairs = zip(*(works_of(each, freq, arguments.preset) for each in (dated, undated)), strict=True)
            for (_, with_dates), (_, without) in pairs:
                times = race({"dated": with_dates, "undated": without}, rounds)
                cells += (
                    f"{times['dated'] / times['undated']:9.2f}x of {1e3 * times['undated'] / count:6.2f} ms"
                )
            print(f"{freq:>2}, {count:5} series  {cells}", flush=True)


if __name__ == "__main__":
    main()
