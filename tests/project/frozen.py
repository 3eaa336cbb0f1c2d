"""Forecasts on the real weights that a change must not move by accident.

To move them on purpose, run `python -m tests.project.frozen PRESET...` and give the reason in the commit.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from visionts_core import VisionTS

from ..interfaces import rng, seasonal

FOLDER = Path(__file__).with_name("frozen_forecasts")


class Case(NamedTuple):
    history: np.ndarray
    horizon: int
    freq: str | None = None
    period: int | str = "auto"


def cases():
    def noise(length, seed):
        return rng(seed).normal(size=length)

    def swings(length, seed):
        return lfilter([1], [1, -0.95], noise(length, seed)) / 3

    hours, days = np.arange(1700), np.arange(1200)
    week = np.array([5.0, 6, 6, 7, 9, 3, 1])
    return {
        "monthly": Case(seasonal(), 18, "MS"),
        "monthly, short": Case(seasonal(19), 6, "MS"),
        "monthly, growing": Case(seasonal(144) * np.exp(np.arange(144) / 90), 24, "MS"),
        "quarterly": Case(seasonal(43, 4) + swings(43, 1), 8, "QS"),
        "yearly": Case(100 + (1 + noise(21, 2)).cumsum(), 6, "YS"),
        "weekly": Case(seasonal(230, 52) + swings(230, 3), 13, "W"),
        "daily": Case(np.resize(week, 200) + swings(200, 4), 14, "D"),
        "daily, with a year": Case(seasonal(1200, 365.25) + week[days % 7], 30, "D"),
        "daily, far ahead": Case(np.resize(week, 700) + swings(700, 5), 120, "D"),
        "business days": Case(seasonal(260, 5), 10, "B"),
        "hourly": Case(seasonal(900, 24) + swings(900, 6), 48, "h"),
        "hourly, with weekends": Case(seasonal(1700, 24) - 3 * (hours // 24 % 7 > 4), 72, "h"),
        "quarter-hourly": Case(seasonal(2000, 96) + swings(2000, 7), 96, "15min"),
        "five minutes, one hour ahead": Case(seasonal(2500, 288) + 3 * swings(2500, 8), 12, "5min"),
        "no frequency": Case(seasonal(400, 37), 40),
        "a period given": Case(seasonal(150, 9), 10, period=9),
        "a cycle off the calendar": Case(days[:130] % 10 + noise(130, 9) / 10, 20, "D"),
        "walk": Case(noise(500, 10).cumsum(), 24),
        "noise": Case(noise(90, 11), 5, "D"),
        "line": Case(5 + 2.0 * days[:60] + noise(60, 12) / 20, 12),
        "counts": Case(rng(13).poisson(0.6, 150).astype(float), 12, "D"),
        "gaps": Case(np.where(rng(14).random(180) < 0.15, np.nan, seasonal(180)), 12, "MS"),
        "trailing gap": Case(np.append(seasonal(100), [np.nan] * 3), 7, "MS"),
        "an outlier and a step": Case(
            seasonal(140, 7) + 40 * (days[:140] == 60) + 9 * (days[:140] > 120), 7, "D"
        ),
    }


def forecast(model, case):
    """The quantiles of a probabilistic preset, else the point forecast, in deviations of the history."""
    if model.preset in ("paper", "compact"):
        values = model.predict([case.history], case.horizon, case.period, case.freq)
    else:
        values = model.predict_quantiles(
            [case.history], case.horizon, [0.1, 0.5, 0.9], case.period, case.freq
        )
    return values[0] / np.nanstd(case.history)


def forecasts(preset):
    model = VisionTS(preset, device="cpu", dtype="float32")
    return {name: forecast(model, case) for name, case in cases().items()}


if __name__ == "__main__":
    for preset in sys.argv[1:]:
        np.savez(FOLDER / f"{preset}.npz", **forecasts(preset))
