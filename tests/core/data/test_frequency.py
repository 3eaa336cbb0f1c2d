import numpy as np
import pandas as pd
import pytest
from visionts_core import VisionTS
from visionts_core.data.frequency import cycles_of, offset_of

from ...interfaces import rng, seasonal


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
        (["2W", pd.DateOffset(weeks=2)], (26,)),
        (["bh", "cbh", pd.offsets.BusinessHour(start="22:00", end="06:00")], (8, 40)),
        ([pd.offsets.CustomBusinessHour(start="08:00", end="19:00", weekmask="1111110")], (11, 66)),
        ([pd.offsets.CustomBusinessDay(weekmask="1111110")], (6, 313)),
        (["6MS", "2QE", pd.DateOffset(months=6, day=30)], (2,)),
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


@pytest.mark.parametrize(
    ("freq", "period"),
    [
        (pd.offsets.CustomBusinessDay(weekmask="1111110"), 6),
        (pd.offsets.BusinessHour(start="08:00", end="19:00"), 11),
        (pd.offsets.HalfYearBegin(), 2),
    ],
)
@pytest.mark.parametrize("stated", [True, False])
def test_a_working_calendar_gives_its_season(freq, period, stated):
    stamps = pd.date_range("2001-01-01", periods=30 * period, freq=freq)
    shape = 80 + 80 * np.linspace(0, 1, period) ** 3
    history = pd.Series(
        np.tile(shape, 30) + rng().normal(0, 20, len(stamps)), stamps if stated else list(stamps)
    )
    assert VisionTS().periods([history]).tolist() == [period]
    assert np.abs(VisionTS().predict([history], period)[0] - shape).mean() < 10
