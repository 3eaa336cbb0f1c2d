"""One forecast through each of the three interfaces, on the tiny checkpoint, and data to feed them."""

import numpy as np
import pandas as pd
from darts import TimeSeries
from visionts_core import TINY_CHECKPOINT, VisionTS

from darts_visionts import VisionTSModel
from sktime_visionts import VisionTSForecaster

TINY = {"model_path": TINY_CHECKPOINT, "dtype": "float32", "device": "cpu"}
# The random network learns nothing that carries over between geometries, so a learner keeps to one.
LEARNER = {"preset": "paper", "context_length": 24}
QUICK_FINETUNE = {"max_steps": 6, "windows_per_step": 8, "learning_rate": 0.02}


def through_core(history, horizon, period="auto", **options):
    return VisionTS(**TINY | options).predict([history], horizon, period)[0]


def through_sktime(history, horizon, period="auto", **options):
    return VisionTSForecaster(period, **TINY | options).fit(pd.Series(history)).predict(horizon).to_numpy()


def through_darts(history, horizon, period="auto", context_length=None, **options):
    history = pd.Series(history)
    dated = isinstance(history.index, pd.DatetimeIndex)
    series = TimeSeries.from_series(history, fill_missing_dates=dated)
    return VisionTSModel(period, context_length, **TINY | options).fit(series).predict(horizon).values()[:, 0]


INTERFACES = {"core": through_core, "sktime": through_sktime, "darts": through_darts}


def seasonal(length=120, period=12, seed=0, noise=0.3):
    time = np.arange(length)
    return 10 + 3 * np.sin(2 * np.pi * time / period) + 0.01 * time + noise * rng(seed).normal(size=length)


def dated(values, freq="MS", start="2001-01-01", **options):
    return pd.Series(values, pd.date_range(start, periods=len(values), freq=freq, **options))


def driven(seed=0):
    """140 days of sales, and a table of what drives them: a price, a display, and visits two days before."""
    random, days = rng(seed), pd.date_range("2023-01-02", periods=140)
    price, visits = random.uniform(1, 3, 140), random.normal(10, 1, 142)
    display = random.choice(["none", "aisle", "window"], 140)
    sales = seasonal(140, 7, seed) - 4 * price + 5 * (display == "window") + 2 * visits[:-2]
    table = pd.DataFrame({"price": price, "display": display, "visits": visits[2:]}, days)
    return pd.Series(sales, days, name="sales"), table


def rng(seed=0):
    return np.random.default_rng(seed)


def assert_close(actual, expected, tolerance=1e-3):
    """Equal but for float32 rounding in the network, on series of about unit variation."""
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)
