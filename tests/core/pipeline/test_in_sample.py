import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from visionts_core import VisionTS
from visionts_core.pipeline import in_sample

from ...interfaces import TINY, assert_close, dated, rng, seasonal


@pytest.fixture
def sharing(monkeypatch):
    """Points share a pass in all but the last 8."""
    monkeypatch.setattr(in_sample, "EXACT_POINTS", 8)


def test_each_point_is_the_forecast_from_the_points_before_it(preset):
    model, history = VisionTS(preset, **TINY), seasonal(30)
    values, short = model.predict_in_sample([history, [5.0]])
    assert_close(values[1:], model.predict([history[:end] for end in range(1, 30)], 1)[:, 0])
    assert (values[0], short.tolist()) == (history[0], [5.0])


def test_gaps_and_missing_rows_get_values_too():
    model, history = VisionTS(**TINY), dated(seasonal(30))
    history.iloc[:2] = np.nan
    (values,) = model.predict_in_sample([history.drop(history.index[[20, 21]])])
    assert (values[:3] == history.iloc[2]).all()
    assert_close(values[20:23], [model.predict([history[:20]], steps)[0, -1] for steps in (1, 2, 3)])


@pytest.mark.usefixtures("sharing")
@pytest.mark.parametrize("point", [33, 42, 55])
def test_no_value_has_seen_its_own_point_or_a_later_one(preset, point):
    history, model = seasonal(60), VisionTS(preset, **TINY)
    changed = history + 5.0 * (np.arange(60) >= point)
    before, after = model.predict_in_sample([history, changed], positions=[range(30, 60)] * 2)
    assert_close(after[: point - 29], before[: point - 29])
    assert np.abs(after - before)[point - 29] > 0.003


@pytest.mark.usefixtures("sharing")
def test_positions_pick_from_the_whole_and_a_distribution_has_that_median():
    model, histories, picked = VisionTS(**TINY), [seasonal(60), seasonal(9)], [59, 34, 0, 34]
    whole = model.predict_in_sample_distribution(histories)[0]
    some, none = model.predict_in_sample(histories, positions=[picked, []])
    assert_close(some, whole.median()[picked])
    assert not len(none)


@given(st.integers(1, 100_000), st.integers(0, 50))
def test_a_long_history_takes_few_passes(points, first):
    positions = np.arange(first + points)
    origins, horizons = in_sample._origins(positions, first, first + points)
    assert ((origins <= np.maximum(positions, first)) & (positions < origins + horizons)).all()
    assert (horizons[-512:] == 1).all()
    assert len(np.unique(origins)) <= max(1150, 620 + points / 64)


@pytest.mark.parametrize("positions", [[[9]], [[-1]], [[0.5]], [3], [[1], [2]]])
def test_bad_positions_are_refused(positions):
    with pytest.raises((ValueError, TypeError), match=r"^positions"):
        VisionTS(**TINY).predict_in_sample([seasonal(9)], positions=positions)


def test_on_the_real_weights_shared_passes_follow_a_walk_and_cover_it():
    walk, points = rng().normal(size=4000).cumsum(), np.arange(1000, 1400)
    (law,) = VisionTS().predict_in_sample_distribution([walk], period=1, positions=[points])
    assert np.abs(law.median() - walk[points]).mean() < 1.12 * np.abs(np.diff(walk)[points - 1]).mean()
    assert 0.7 < np.mean((law.ppf(0.1) < walk[points]) & (walk[points] < law.ppf(0.9))) < 0.92
