import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from visionts_core import VisionTS, forecast, progress, tasks

from ..interfaces import TINY, assert_close, rng, seasonal

SHAPES = st.tuples(
    st.integers(1, 700), st.sampled_from([4, 7, 12, 24, 48]), st.sampled_from([None, "h", "D", "MS"])
)


@given(
    st.lists(SHAPES, min_size=2, max_size=6),
    st.integers(1, 50),
    st.sampled_from(["paper", "compact", "tuned"]),
)
def test_a_forecast_does_not_depend_on_its_neighbours(shapes, horizon, preset):
    model = VisionTS(preset, **TINY)
    histories = [seasonal(length, period, seed, 1) for seed, (length, period, _) in enumerate(shapes)]
    for history in histories[::2]:
        history[3:-1:11] = np.nan
    freqs = [freq for *_, freq in shapes]
    alone = [
        model.predict([history], horizon, freq=freq)[0]
        for history, freq in zip(histories, freqs, strict=True)
    ]
    assert_close(model.predict(histories, horizon, freq=freqs), alone)


@pytest.mark.parametrize("period", [1, 7, 24])
@pytest.mark.parametrize("after", [1, 30, 100])
def test_a_gap_that_reaches_past_the_context_leaves_a_sensible_forecast(preset, period, after):
    history = seasonal(150 * period + after, 24)
    history[2 * period : -after] = np.nan
    forecast = VisionTS(preset, **TINY).predict([history], 5, period)
    assert np.abs(forecast - np.nanmean(history)).max() < 20 * np.nanstd(history)


@pytest.mark.parametrize("length", [520, 729, 730, 731])
@pytest.mark.parametrize("period", [7, 365])
def test_a_longer_neighbour_does_not_change_what_is_carried(length, period):
    model, histories = VisionTS(**TINY), [seasonal(length, 365, noise=0.05), seasonal(1000, 365)]
    assert_close(model.predict(histories, 9, period, "D")[0], model.predict(histories[:1], 9, period, "D")[0])


def test_blocks_and_batches_are_bounded_and_change_nothing(passes, monkeypatch):
    histories = rng().normal(size=(25, 60))
    whole = VisionTS(**TINY).predict(histories, 4, 1)
    monkeypatch.setattr(tasks, "_BLOCK_SERIES", 10)
    assert_close(VisionTS(batch_size=4, **TINY).predict(histories, 4, 1), whole)
    assert passes == [25, 4, 4, 2, 4, 4, 2, 4, 1]


def test_mixed_lengths_and_periods_share_a_pass(passes):
    VisionTS(**TINY).predict([seasonal(100), seasonal(110), seasonal(60)], 6, period=[12, 12, 7])
    assert passes == [3]


def test_the_batch_halves_when_memory_runs_out(monkeypatch):
    histories, paint = rng().normal(size=(11, 60)), forecast.paint
    expected = VisionTS(**TINY).predict(histories, 4, 1)

    def cramped(network, batch):
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return paint(network, batch)

    monkeypatch.setattr(forecast, "paint", cramped)
    room = 3
    assert_close(VisionTS(**TINY).predict(histories, 4, 1), expected)
    room = 0
    with pytest.raises(torch.OutOfMemoryError):
        VisionTS(**TINY).predict(histories, 4, 1)


def test_history_out_of_reach_is_never_read(preset):
    history = np.broadcast_to(np.float32(3), 10**11)  # a copy would take 400 GB
    assert VisionTS(preset, **TINY).predict([history], 2).tolist() == [[3, 3]]


def test_progress_shows_on_long_work_only(capsys, monkeypatch):
    VisionTS(**TINY).predict([seasonal()], 3)
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    VisionTS(progress=False, **TINY).predict([seasonal()], 3)
    assert not capsys.readouterr().err
    VisionTS(**TINY).predict([seasonal()], 3)
    assert "Forecasting" in capsys.readouterr().err


def test_lists_and_masked_arrays_are_histories():
    model, history = VisionTS(**TINY), seasonal()
    history[50] = np.nan
    untidy = [[None if np.isnan(x) else x for x in history], np.ma.masked_equal(np.nan_to_num(history), 0)]
    assert_close(model.predict(untidy, 3), model.predict([history, history], 3), 1e-9)


@pytest.mark.parametrize(
    ("histories", "options", "message"),
    [
        (seasonal(), {}, r"pass \[history\]"),
        (np.ones((2, 3, 4)), {}, "one dimension"),
        ([], {}, "empty"),
        (pd.DataFrame({"a": [1, 2]}), {}, "DataFrame"),
        ([[1, 2], ["1", "2"]], {}, "Series 1 holds text"),
        ([[1 + 2j]], {}, "not real numbers"),
        ([[1, 2]], {"period": [2, 3]}, "2 entries for 1 series"),
    ],
)
def test_misshapen_input_is_explained(histories, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        VisionTS(**TINY).predict(histories, 3, **options)
