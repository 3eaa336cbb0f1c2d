"""The parts of the search for events, against slow and obvious versions."""

import numpy as np
import pytest
from scipy import ndimage
from visionts_core.effects.departures import departures
from visionts_core.effects.events import events_in
from visionts_core.effects.units import Units


def test_departures_of_many_series_equal_a_loop():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=size) + 30 * (np.arange(size) == 9) for size in (40, 90, 23)]
    series[1][[5, 6, 70]] = np.nan
    phases = [np.arange(len(each)) % 7 for each in series]
    for found, values, phase in zip(departures(series, phases, 9), series, phases, strict=True):
        known = ~np.isnan(values)
        same = phase[known] == phase[known, None]
        season = same / same.sum(1)
        level = ndimage.median_filter(values[known] - season @ values[known], 9)
        detrended = values[known] - level
        rest = detrended - season @ detrended
        bound = 4 * np.abs(rest).mean()
        np.testing.assert_allclose(
            found[known], rest + season @ (rest - rest.clip(-bound, bound)), atol=1e-12
        )
        assert np.isnan(found[~known]).all()


@pytest.mark.parametrize(
    ("first_days", "step_days", "expected"),
    [
        pytest.param([3, 3, 4, 4, 5, 5], 0.5, [-1, -1, 0, 1, 2, -1, -1, -1, -1, -1, -1, -1], id="half days"),
        pytest.param([2, 3, 6, 7], 1.4, [-1, 0, 1, -1, -1, 2, 3, -1, -1, -1, -1, -1], id="working days"),
        pytest.param([2, 5, 8], 3, [-1, 0, 0, 0, 1, 1, 1, 2, 2, 2, -1, -1], id="three days"),
    ],
)
def test_the_unit_that_holds_each_day(first_days, step_days, expected):
    units = Units(np.ones(2), np.array(first_days), step_days)
    assert units.of_days(np.arange(1, 13)).tolist() == expected


def test_the_days_of_an_event_are_its_row():
    events = events_in(range(2023, 2025), "day", ())
    for number, row in enumerate(events.matrix.toarray()):
        np.testing.assert_array_equal(events.days_of(number), events.days[row > 0])
