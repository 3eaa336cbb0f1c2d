import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from visionts_core.data.histories import Inputs, read_histories
from visionts_core.pipeline.prepare import prepare
from visionts_core.pipeline.presets import PRESETS

from ...interfaces import assert_close, rng, seasonal

FREQUENCIES = st.sampled_from([("D", 7), ("MS", 12), ("QS", 4), ("h", 24), (None, 10)])


def prepared(histories, freq, horizon=9):
    blocks = prepare(read_histories(Inputs(histories, freq=freq)), horizon, PRESETS["tuned"])
    return [task for block in blocks for task in block]


def varied(period, seed):
    """Histories of unequal lengths, with each of the patterns that the steps look for."""
    random, longest = rng(seed), 2 ** (4 + seed % 6) - 1
    for kind in range(12):
        time = np.arange(random.integers(longest // 2 + 1, longest + 1))
        values = seasonal(len(time), period, seed + kind)
        yield [
            values * np.linspace(1, 3, len(time)),
            values + 9 * (time % (period * (2 + seed % 3)) == 1),
            values + 500 * (time == time[-1 - seed % 5]),
            values * (time % period > 0),
            np.where(random.random(len(time)) < 0.1, np.nan, values),
            random.normal(size=len(time)).cumsum() + 9 * (time % 5 == 0) * (kind > 5),
        ][kind % 6]


@settings(max_examples=15)
@given(frequency=FREQUENCIES, seed=st.integers(0, 999))
def test_the_effects_of_a_series_do_not_depend_on_its_neighbours(frequency, seed):
    histories = list(varied(frequency[1], seed))
    for history, task in zip(histories, prepared(histories, frequency[0]), strict=True):
        (alone,) = prepared([history], frequency[0])
        assert (task.fold_period, task.outliers) == (alone.fold_period, alone.outliers)
        for field in ("values", "shift", "gain", "error"):
            assert_close(getattr(task, field), getattr(alone, field), 1e-7)


@settings(max_examples=15)
@given(frequency=FREQUENCIES, seed=st.integers(0, 999), scale=st.sampled_from([1e-200, 7.0, 1e200]))
def test_the_effects_scale_with_the_units(frequency, seed, scale):
    histories = list(varied(frequency[1], seed))
    scaled = prepared([history * scale for history in histories], frequency[0])
    for task, other in zip(prepared(histories, frequency[0]), scaled, strict=True):
        assert_close(other.gain, task.gain, 1e-7)
        for field in ("values", "shift", "error"):
            assert_close(getattr(other, field) / scale, getattr(task, field), 1e-7)


@given(frequency=FREQUENCIES, repeats=st.integers(5, 40), age=st.integers(2, 20), size=st.floats(2, 8))
def test_the_wild_reading_and_no_other_is_set_aside(frequency, repeats, age, size):
    history = seasonal(frequency[1] * repeats, frequency[1], age)
    history[-age] += (-1) ** age * 10**size
    (task,) = prepared([history], frequency[0])
    assert task.outliers == (-age,)


@pytest.mark.parametrize("length", [30, 100, 400])
@pytest.mark.parametrize("kind", ["noise", "walks", "counts", "sparse", "weekly"])
def test_ordinary_series_seldom_get_an_effect(kind, length):
    random, shape = rng(length), (200, length)
    histories = {
        "noise": 50 + random.normal(size=shape),
        "walks": 500 + random.normal(size=shape).cumsum(1),
        "counts": random.poisson(2, shape),
        "sparse": (random.random(shape) < 0.2) * (1 + random.poisson(3, shape)),
        "weekly": seasonal(length, 7, noise=0) + random.normal(size=shape),
    }[kind]
    tasks = prepared(histories, "D")
    assert np.mean([bool(task.effects or task.outliers or np.any(task.gain != 1)) for task in tasks]) < 0.03


@given(frequency=FREQUENCIES, repeats=st.integers(6, 40), age=st.integers(2, 12), size=st.floats(1.5, 6))
def test_a_step_of_two_points_or_more_is_no_outlier(frequency, repeats, age, size):
    history = seasonal(frequency[1] * repeats, frequency[1], age)
    history[-age:] += (-1) ** repeats * 10**size
    assert prepared([history], frequency[0])[0].outliers == ()


@pytest.mark.filterwarnings("error")
def test_a_season_without_noise_has_no_cycle_of_several_weeks():
    histories = np.tile(rng().normal(size=(40, 168)), 20)
    assert {name for task in prepared(histories, "h") for name in task.effects} <= {
        "cycle of 24",
        "cycle of 168",
    }


def test_a_peak_that_comes_every_year_is_no_outlier():
    yearly, once = (
        seasonal(1100, 7) + 90 * np.isin(np.arange(1100), days) for days in ([362, 727, 1093], [1093])
    )
    assert [task.outliers for task in prepared([yearly, once], "D")] == [(), (-7,)]


@pytest.mark.parametrize(("freq", "period", "length"), [("D", 7, 21), ("MS", 12, 30), ("MS", 12, 20)])
def test_a_wild_reading_does_not_hide_the_season_of_a_short_history(freq, period, length):
    histories = seasonal(length, period) + 9999 * np.eye(length)[-10:-1]
    assert [task.period for task in prepared(histories, freq)] == [period] * 9


@pytest.mark.parametrize("weeks", [2, 3, 4])
@pytest.mark.parametrize("shape", ["wave", "week", "day"])
def test_a_modest_cycle_of_several_weeks_is_found_in_five_repeats(weeks, shape):
    phases = (np.arange(35 * weeks) + np.arange(20)[:, None]) % (7 * weeks)
    cycles = {
        "wave": 4 * np.sin(2 * np.pi * phases / (7 * weeks)),
        "week": 6 * (phases < 7),
        "day": 7 * (phases == 0),
    }
    histories = 3 * seasonal(35 * weeks, 7, noise=0) + cycles[shape] + rng().normal(size=phases.shape)
    assert np.mean([f"cycle of {7 * weeks}" in task.effects for task in prepared(histories, "D")]) >= 0.9


@given(frequency=FREQUENCIES, repeats=st.integers(6, 40), age=st.integers(2, 11), size=st.floats(1.5, 6))
def test_a_recent_step_is_taken_out_at_its_size_and_leaves_the_season(frequency, repeats, age, size):
    history, size = seasonal(frequency[1] * repeats, frequency[1], age), (-1) ** repeats * 10**size
    history[-age:] += size
    (task,) = prepared([history], frequency[0])
    assert (task.period, task.gain) == (frequency[1], 1)
    assert_close(task.effects["level shift"][-age - 10 :], size * (np.arange(age + 10) > 0), 1.5)


def test_a_switch_a_stop_or_a_yearly_reset_is_no_level_shift():
    history, time = seasonal(1100, 7) + 90, np.arange(1100)
    for task in prepared(
        [history + 90 * (time % 99 < 20), history * (time < 1097), history + time % 365], "D"
    ):
        assert "level shift" not in task.effects


def test_a_jump_within_the_swings_from_day_to_day_is_no_level_shift():
    walks = rng().normal(size=(20, 2000)).cumsum(1) + 20 * (np.arange(2000) > 1994)
    tasks = prepared(walks + 60 * np.sin(np.arange(2000) * np.pi / 48), "15min")
    assert [task.period for task in tasks if "level shift" not in task.effects] == [96] * 20


def test_a_wild_reading_before_a_step_does_not_hide_it():
    time = np.arange(-200, 0)
    (task,) = prepared([seasonal(200, 7) + 500 * (time == -30) + 50 * (time >= -6)], "D")
    assert (task.outliers, task.effects["level shift"][-1]) == ((-30,), pytest.approx(50, abs=1))


def test_sparse_demand_gets_no_closed_day_by_chance():
    rates = np.tile([0.2, 0.2, 0.2, 0.2, 0.2, 1, 0.2], (300, 70))
    tasks = prepared(rng().poisson(rates) * (np.arange(490) % 7 > 0), "D", 7)
    closed = np.array([np.broadcast_to(task.gain, 7) == 0 for task in tasks])
    assert closed.mean(0).tolist() == [1, 0, 0, 0, 0, 0, 0]
