"""What holds through all three interfaces, for every preset."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from .interfaces import INTERFACES, assert_close, dated, rng, seasonal, through_core

PATTERN = np.tile([1.0, 7, 3, 9, 4, 2], 12)


def test_interfaces_give_the_same_numbers(interface, preset):
    history = dated(seasonal())
    assert_close(interface(history, 18, preset=preset), through_core(history, 18, preset=preset), 1e-9)


@pytest.mark.parametrize("period", [6, "auto"])
def test_gaps_are_filled_in_phase(interface, preset, period):
    holed = PATTERN.copy()
    holed[[8, 20, 21, 22, 23, 24, 25, 26, 27, 70]] = np.nan
    assert_close(interface(holed, 9, period, preset=preset), interface(PATTERN, 9, 6, preset=preset))


def test_leading_nan_is_dropped(interface, preset):
    padded = np.append(np.full(17, np.nan), seasonal())
    assert_close(interface(padded, 5, preset=preset), interface(seasonal(), 5, preset=preset), 1e-9)


def test_trailing_nan_keeps_the_phase(interface, preset):
    padded = np.append(seasonal(), np.full(5, np.nan))
    assert_close(interface(padded, 7, preset=preset), interface(seasonal(), 12, preset=preset)[5:], 1e-6)


@pytest.mark.parametrize("freq", ["h", "D", "W", "MS", "ME", "QS", "15min"])
def test_missing_rows_count_as_nan(interface, freq):
    history = dated(seasonal(), freq)
    lost = history.index[[30, 31, 77, 118]]
    assert_close(interface(history.drop(lost), 6), interface(history.mask(history.index.isin(lost)), 6), 1e-9)


@pytest.mark.parametrize("history", [[0.1] * 50, [-7.3], [0.0] * 3, [1e20] * 30, [0.7, np.nan, 0.7, np.nan]])
@pytest.mark.parametrize("period", ["auto", 7])
def test_constant_history_gives_that_value_exactly(interface, preset, history, period):
    assert interface(np.array(history), 9, period, preset=preset).tolist() == [history[0]] * 9


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e20, 0), (1, 1e9), (1e-200, 0), (1e200, 0)])
def test_units_do_not_change_the_shape(interface, preset, scale, shift):
    options = {"preset": preset, "nonnegative": False}
    rescaled = (interface(seasonal() * scale + shift, 12, **options) - shift) / scale
    assert_close(rescaled, interface(seasonal(), 12, **options))


@pytest.mark.parametrize("dtype", ["int64", "uint8", "float32", "Int64", "Float64"])
def test_number_types_give_the_same_forecast(interface, dtype):
    counts = pd.Series(seasonal().round())
    assert_close(interface(counts.astype(dtype), 6), interface(counts, 6))


@pytest.mark.parametrize("name", ["core", "sktime"])
def test_nullable_missing_values_are_gaps(name):
    counts = pd.Series(seasonal().round()).mask(lambda values: values.index == 100)
    assert_close(INTERFACES[name](counts.astype("Int64"), 6), INTERFACES[name](counts, 6), 1e-9)


def test_strided_read_only_input_is_left_alone(interface, preset):
    backing = np.repeat(seasonal()[::-1], 2)
    backing[10:12] = np.nan
    history, before = backing[::-2], backing.copy()
    history.flags.writeable = False
    assert_close(interface(history, 6, preset=preset), interface(history.copy(), 6, preset=preset), 1e-9)
    np.testing.assert_array_equal(backing, before)


def test_tuned_keeps_a_nonnegative_history_nonnegative(interface):
    falling = np.linspace(6, 0, 72) * 10 + PATTERN - 1
    falling = np.append(falling, [0, 0, 0, 0, 0, 0])
    free = interface(falling, 12, 6, nonnegative=False)
    assert free.min() < 0
    assert_close(interface(falling, 12, 6), np.maximum(free, 0), 1e-9)
    assert interface(np.append(falling, -0.01), 12, 6).min() < -0.1


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        (np.array([]), "empty"),
        (np.full(9, np.nan), "all NaN"),
        (np.array([1, np.inf, 3]), "inf"),
        (np.array([1, 2, -np.inf]), "inf"),
    ],
)
def test_unusable_history_is_named(interface, history, cause):
    with pytest.raises(ValueError, match=rf"(Series 0|y)\b.*{cause}"):
        interface(history, 3)


@pytest.mark.parametrize("name", ["core", "sktime"])  # darts cannot build such a series
def test_duplicate_stamps_and_text_are_refused(name):
    history = dated(seasonal(20))
    with pytest.raises(ValueError, match="duplicate time stamp 2001-03-01"):
        INTERFACES[name](pd.concat([history[:3], history[2:]]), 3)
    with pytest.raises(TypeError, match=r"text|categorical|Unsupported"):
        INTERFACES[name](history.astype(str), 3)


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "best"},
        {"period": 0},
        {"period": 2.5},
        {"period": "weekly"},
        {"period": 10**9},
        {"context_length": -1},
        {"norm_const": 0, "preset": "paper"},
        {"align_const": 1.5, "preset": "paper"},
        {"interpolation": "cubic"},
        {"device": "tpu"},
        {"dtype": "int8"},
        {"batch_size": 0},
        {"nonnegative": "yes"},
        {"progress": None},
    ],
)
def test_bad_parameter_is_named(interface, options):
    name = next(iter(options))
    names = {"period": "period|sp", "context_length": "context_length|input_chunk_length"}.get(name, name)
    with pytest.raises(ValueError, match=rf"^({names})\b.*{options[name]}"):
        interface(seasonal(), 3, **options)


@pytest.mark.parametrize("options", [{"norm_const": 0.4}, {"align_const": 0.4}, {"interpolation": "bicubic"}])
def test_tuned_refuses_values_that_it_was_not_trained_for(interface, options):
    with pytest.raises(ValueError, match=rf"not trained for {next(iter(options))}.*preset='compact'"):
        interface(seasonal(), 3, **options)


def test_horizon_past_the_limit_is_refused(interface, passes):
    with pytest.raises(ValueError, match="past the limit of 1,000,000"):
        interface(seasonal(), 1_000_001)
    assert not passes


def test_context_length_is_the_most_history_used(interface, preset):
    history = np.append(rng().normal(size=200) * 100, seasonal(50))
    expected = interface(history[-50:], 6, preset=preset)
    assert_close(interface(history, 6, context_length=50, preset=preset), expected, 1e-9)


@given(
    values=st.lists(st.floats(-1e6, 1e6) | st.just(np.nan), min_size=1, max_size=80).filter(
        lambda values: np.isfinite(values).any()
    ),
    horizon=st.integers(1, 60),
    period=st.just("auto") | st.integers(1, 90),
    preset=st.sampled_from(["paper", "compact", "tuned"]),
)
def test_any_history_gets_a_finite_forecast(values, horizon, period, preset):
    with np.errstate(divide="raise", invalid="raise"):
        forecast = through_core(np.array(values), horizon, period, preset=preset)
    assert forecast.shape == (horizon,)
    assert np.isfinite(forecast).all()
