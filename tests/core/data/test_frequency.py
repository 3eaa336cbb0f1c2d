import pandas as pd
import pytest
from visionts_core import VisionTS
from visionts_core.data.frequency import cycles_of, offset_of

from ...interfaces import seasonal


@pytest.mark.parametrize(
    ("aliases", "cycles"),
    [
        (["h", "H", "60min", "60T", pd.offsets.Hour(), pd.Timedelta(hours=1)], (24, 168)),
        (["15min", "15T"], (96, 672)),
        (["1h30min"], (16, 112)),
        (["10s", "10S"], (6, 360, 8640)),
        (["D", "24h"], (7, 365)),
        (["B", "C"], (5, 261)),
        (["W", "W-MON", "7D"], (52,)),
        (["2W"], (26,)),
        (["M", "ME", "MS", "BM", "BMS", pd.Period("2020-01").freq, pd.DateOffset(months=1)], (12,)),
        (["Q", "QE", "QS-OCT", "Q-DEC", "3MS"], (4,)),
        (["A", "Y", "YE", "AS-JAN", "YS", "5MS"], ()),
    ],
)
def test_old_and_new_aliases_suggest_the_same_cycles(aliases, cycles):
    assert {tuple(map(round, cycles_of(offset_of(alias)))) for alias in aliases} == {cycles}


@pytest.mark.parametrize("freq", ["fortnightly", 3, "-1D", ""])
def test_unknown_frequency_is_refused(freq):
    with pytest.raises(ValueError, match="freq must be"):
        VisionTS().periods([seasonal()], freq=freq)
