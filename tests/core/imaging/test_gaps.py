import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from visionts_core.base.profiles import seasonal_profile
from visionts_core.imaging.gaps import fill_gaps

from ...interfaces import assert_close, rng, seasonal


def test_gaps_in_a_season_on_a_trend_are_filled_exactly():
    whole = np.tile([1.0, 7, 3, 9], 8) + 0.5 * np.arange(32)
    holed = np.where(np.isin(np.arange(32), [7, 8, 9, 14, 20]), np.nan, whole)
    assert_close(fill_gaps(holed[None], 4)[0], whole, 1e-9)


@given(period=st.integers(1, 9), seed=st.integers(0, 999))
def test_filling_equals_interpolation_about_the_profile(period, seed):
    time, values = np.arange(8 * period), seasonal(8 * period, period, seed, 1)
    known = (rng(seed).random(len(time)) > 0.3) | (time < period) | (time == time[-1])
    rough = values.copy()
    for phase in range(period):
        seen = known & (time % period == phase)
        rough[phase::period] = np.interp(time[phase::period], time[seen], values[seen])
    season = np.tile(seasonal_profile(rough[None], period)[0][0], 8)
    expected = season + np.interp(time, time[known], (values - season)[known])
    assert_close(fill_gaps(np.where(known, values, np.nan)[None], period)[0], expected, 1e-9)
