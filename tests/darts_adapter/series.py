"""Models and series for the darts tests."""

import numpy as np
import pandas as pd
from darts import TimeSeries

from darts_visionts import VisionTSModel

from ..interfaces import TINY, assert_close, seasonal


def model(context_length=None, **options):
    return VisionTSModel(input_chunk_length=context_length, **TINY | options)


def series(length=40, freq="MS", width=1, dtype="float64", seed=0):
    """`freq` is an alias, or the step of an integer index."""
    if isinstance(freq, int):
        times = pd.RangeIndex(-7, length * freq - 7, freq, name="step")
    else:
        times = pd.date_range("2001-01-01", periods=length, freq=freq, name="when")
    names = ["total", "left", "right"][:width]
    return TimeSeries(
        times,
        np.stack([seasonal(length, seed=seed + i) for i in range(width)], 1).astype(dtype),
        components=names,
        static_covariates=pd.DataFrame({"size": [4.0]}),
        hierarchy={"left": ["total"], "right": ["total"]} if width == 3 else None,
        metadata={"shop": "north"},
    )


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    if isinstance(expected, list):
        for each, other in zip(actual, expected, strict=True):
            assert_same(each, other)
        return
    pd.testing.assert_index_equal(actual.time_index, expected.time_index)
    assert_close(actual.all_values(), expected.all_values())
    for name in ("freq", "dtype", "hierarchy", "metadata"):
        assert getattr(actual, name) == getattr(expected, name)
    assert list(actual.components) == list(expected.components)
    assert str(actual.static_covariates) == str(expected.static_covariates)
