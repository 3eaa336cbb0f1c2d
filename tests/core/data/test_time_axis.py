import numpy as np
import pandas as pd
import pytest
from visionts_core import VisionTS
from visionts_core.data.time_axis import regularise

from ...interfaces import rng


@pytest.mark.parametrize(
    "freq", ["D", "B", "W-TUE", "2W", "MS", "ME", "BME", "QS", "QE", "YS", "YE", "30min"]
)
@pytest.mark.parametrize("tz", [None, "Europe/Berlin"])
def test_shuffled_stamps_with_missing_rows_find_their_axis(freq, tz):
    axis = pd.date_range("2019-03-01", periods=40, freq=freq, tz=tz)
    kept = rng().permutation(np.delete(np.arange(40), [1, 7, 8, 30]))
    found, rows = regularise(axis[kept], "y")
    assert found.equals(axis)
    assert rows.tolist() == kept.tolist()


@pytest.mark.parametrize(
    "stamps",
    [
        ["2020-01-01 00:00", "2020-01-01 01:00", "2020-01-01 02:07", "2020-01-01 03:00"],
        ["2020-01-01 00:00:00", "2020-01-01 00:00:01", "2090-01-01 00:00:00"],
        ["2020-01-03", "2020-02-11", "2020-03-09", "2020-04-22"],
    ],
)
def test_irregular_stamps_are_refused(stamps):
    with pytest.raises(ValueError, match="Series 0 has irregular time stamps"):
        VisionTS().periods([pd.Series(1.0, pd.to_datetime(stamps))])
