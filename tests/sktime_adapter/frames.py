"""Forecasters and frames for the sktime tests."""

import pandas as pd

from sktime_visionts import VisionTSForecaster

from ..interfaces import TINY, assert_close, dated, seasonal


def forecaster(**options):
    return VisionTSForecaster(**TINY | options)


def frame(length=60, seed=0, freq="MS", **options):
    return pd.DataFrame(
        {name: dated(seasonal(length, seed=seed + i), freq, **options) for i, name in enumerate("Xb")}
    )


def panel(lengths=(60, 45, 52), freq="MS", interleaved=False):
    """Ragged and unsorted, and built with set_index, so without a frequency."""
    parts = [frame(length, 2 * i, freq).assign(shop="qpz"[i]) for i, length in enumerate(lengths)]
    rows = pd.concat(parts).rename_axis("time").reset_index()
    return (rows.sort_values("time", kind="stable") if interleaved else rows).set_index(["shop", "time"])


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    pd.testing.assert_index_equal(actual.index, expected.index, exact=False)
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_index_equal(actual.columns, expected.columns, exact=False)
    else:
        assert actual.name == expected.name
    assert_close(actual.to_numpy(), expected.to_numpy())
