import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from visionts_core import VisionTS
from visionts_core.base import progress
from visionts_core.pipeline import infer, prepare

from ...interfaces import TINY, assert_close, rng, seasonal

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


@pytest.mark.parametrize("length", [520, 729, 730, 731])
@pytest.mark.parametrize("period", [7, 365])
def test_a_longer_neighbour_does_not_change_the_long_cycles(length, period):
    model, histories = VisionTS(**TINY), [seasonal(length, 365, noise=0.05), seasonal(1000, 365)]
    assert_close(model.predict(histories, 9, period, "D")[0], model.predict(histories[:1], 9, period, "D")[0])


def test_blocks_and_batches_are_bounded_and_change_nothing(passes, monkeypatch):
    histories = rng().normal(size=(25, 60))
    whole = VisionTS(**TINY).predict(histories, 4, 1)
    monkeypatch.setattr(prepare, "_BLOCK_SERIES", 10)
    assert_close(VisionTS(batch_size=4, **TINY).predict(histories, 4, 1), whole)
    assert passes == [25, 4, 4, 2, 4, 4, 2, 4, 1]


def test_mixed_lengths_and_periods_share_a_pass(passes):
    VisionTS(**TINY).predict([seasonal(100), seasonal(110), seasonal(70)], 6, period=[12, 12, 7])
    assert passes == [3]


@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")])
def test_the_batch_halves_when_memory_runs_out(monkeypatch, error):
    histories, paint = rng().normal(size=(11, 60)), infer.paint
    expected = VisionTS(**TINY).predict(histories, 4, 1)

    def cramped(network, batch):
        if len(batch) > room:
            raise error
        return paint(network, batch)

    monkeypatch.setattr(infer, "paint", cramped)
    room = 3
    assert_close(VisionTS(**TINY).predict(histories, 4, 1), expected)
    room = 0
    with pytest.raises(type(error)):
        VisionTS(**TINY).predict(histories, 4, 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda model, histories: model.predict(histories, 3, origins=[[8, 9]] * len(histories)),
        lambda model, histories: model.predict_in_sample(histories),
        lambda model, histories: model.finetune(histories, 3),
    ],
)
def test_one_error_names_every_unusable_series(call, passes):
    histories = np.ones((5000, 9))
    histories[[2, 4999]], histories[7, 0] = np.nan, np.inf
    message = r"^Series 2 is all NaN\. Series 7 holds inf.* Series 4999 is all NaN\.$"
    with pytest.raises(ValueError, match=message):
        call(VisionTS(**TINY), histories)
    assert not passes


def test_history_out_of_reach_is_never_read(preset):
    history = np.broadcast_to(np.float32(3), 10**11)  # a copy would take 400 GB
    assert VisionTS(preset, **TINY).predict([history], 2).tolist() == [[3, 3]]


def test_progress_shows_on_long_work_only(capsys, monkeypatch):
    VisionTS(**TINY).predict([seasonal()] * 2, 3)
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    VisionTS(progress=False, **TINY).predict([seasonal()] * 2, 3)
    VisionTS(**TINY).predict([seasonal()], 3)
    assert not capsys.readouterr().err
    VisionTS(**TINY).predict([seasonal()] * 2, 3)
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


def test_many_origins_equal_their_own_forecasts_and_share_a_pass(passes):
    model, one, two = VisionTS(**TINY), seasonal(120), seasonal(115, seed=1)
    together = model.predict([one, two], 5, 12, origins=[[100, 120], range(110, 116, 5)])
    assert passes == [4]
    assert_close(together, model.predict([one[:100], one, two[:110], two], 5, 12), 0)


@pytest.mark.parametrize(
    ("origins", "message"),
    [
        ([[0]], "positive"),
        ([[121]], "limit of 120"),
        ([5], "sequence of positions"),
        ([[1], [2]], "2 entries"),
        ([[]], "number of origins"),
    ],
)
def test_bad_origins_are_explained(origins, message):
    with pytest.raises((TypeError, ValueError), match=message):
        VisionTS(**TINY).predict([seasonal()], 3, origins=origins)
