import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from visionts_core import VisionTS
from visionts_core.base.profiles import cycle_weights
from visionts_core.seasonality.period import off_calendar_cycles
from visionts_core.seasonality.spectrum import variogram_of
from visionts_core.seasonality.strength import seasonal_strength

from ...interfaces import TINY, assert_close, dated, rng, seasonal


@pytest.mark.parametrize(
    ("freq", "period"), [("h", 24), ("h", 168), ("D", 7), ("B", 5), ("W", 52), ("QS", 4)]
)
def test_a_supported_candidate_is_chosen(preset, freq, period):
    assert VisionTS(preset).periods([dated(seasonal(5 * period + 30, period), freq)]).tolist() == [period]


@given(period=st.integers(3, 60), repeats=st.integers(5, 20), seed=st.integers(0, 99))
def test_the_spectrum_finds_the_period_without_a_frequency(period, repeats, seed):
    assert VisionTS().periods([seasonal(period * repeats + seed % period, period, seed, 0.2)]).tolist() == [
        period
    ]


@pytest.mark.parametrize("freq", [None, "MS", "h"])
def test_series_without_a_season_seldom_get_one(preset, freq):
    noise, time = rng().normal(size=(100, 300)), np.arange(300.0)
    assert (VisionTS(preset).periods([*noise, *noise.cumsum(1)], freq=freq) == 1).mean() > 0.9
    assert VisionTS(preset).periods([time, time**2, np.ones(300)], freq=freq).tolist() == [1, 1, 1]


def test_a_rough_spell_does_not_turn_a_daily_season_into_a_weekly_one(preset):
    hours = np.arange(24 * 84)
    histories = np.sin(2 * np.pi * hours / 24) + rng().normal(size=(8, len(hours))) * (
        0.2 + (hours > 24 * 72)
    )
    assert VisionTS(preset).periods(histories, freq="h").tolist() == [24] * 8


def test_a_cycle_off_the_calendar_must_keep_its_phase():
    phase, noise = 2 * np.pi * np.arange(300) / 10, rng().normal(size=300)
    windows = np.stack([np.sin(phase) + 0.2 * noise, np.sin(phase + 0.3 * noise.cumsum()), noise.cumsum()])
    assert off_calendar_cycles(windows).tolist() == [10, 1, 1]


def test_one_wild_value_does_not_hide_the_season():
    history = seasonal()
    history[70] = 1000
    assert VisionTS().periods([history], freq="MS").tolist() == [12]


def test_an_explicit_period_is_obeyed(preset):
    explanation = VisionTS(preset, **TINY).explain(seasonal(), 5, period=5, freq="MS")
    assert (explanation.period, explanation.fold) == (5, 5)


def test_giving_the_chosen_period_changes_nothing(preset):
    model, histories = VisionTS(preset, **TINY), [seasonal(900, 24), seasonal(900, 168)]
    if preset in ("paper", "compact"):  # for the others, an explicit 1 also rules out the frequency's cycles
        histories.append(rng().normal(size=900))
    chosen = model.periods(histories, freq="h")
    assert_close(model.predict(histories, 24, chosen, "h"), model.predict(histories, 24, freq="h"))


@pytest.mark.parametrize(
    ("freq", "lengths"),
    [
        ("QS", (10, 16, 40)),
        ("MS", (20, 36, 120)),
        ("D", (16, 100, 410, 800)),
        ("W", (62, 110, 300)),
        ("h", (60, 200, 500)),
        (None, (24, 50, 200)),
    ],
)
def test_at_most_two_percent_of_random_walks_get_a_season(freq, lengths):
    walks = [walk for length in lengths for walk in rng(length).normal(size=(600, length)).cumsum(1)]
    assert (VisionTS().periods(walks, freq=freq) > 1).mean() <= 0.02


@pytest.mark.parametrize(("freq", "period"), [("QS", 4), ("D", 7), ("MS", 12), ("h", 24), ("W", 52)])
def test_a_season_no_larger_than_its_noise_or_its_walk_is_still_found(freq, period):
    noise = rng().normal(size=(100, 8 * period))
    waves = np.sin(2 * np.pi * (np.arange(8 * period) / period + rng(1).random((100, 1))))
    histories = [*(np.sqrt(2) * waves + noise), *(np.sqrt(period / 2) * waves + noise.cumsum(1))]
    assert (VisionTS().periods(histories, freq=freq) == period).mean() > 0.97


@given(length=st.integers(4, 40), padding=st.integers(0, 9), missing=st.sampled_from([0, 0.2]))
def test_the_variogram_is_half_the_variance_of_the_plain_changes(length, padding, missing):
    values = seasonal(length, seed=padding) + np.arange(length)
    values[1:-1][rng(length).random(length - 2) < missing] = np.nan
    changes = [values[lag:] - values[: length - lag] for lag in range(length)]
    expected = [np.nanvar(each) / 2 if np.isfinite(each).any() else 0 for each in changes]
    padded = np.append(np.full(padding, np.nan), values)
    assert_close(variogram_of(padded[None])[0], expected + [0] * padding, 1e-9)


@given(period=st.integers(2, 9), repeats=st.integers(3, 9), missing=st.sampled_from([0, 0.1]))
def test_the_strength_is_that_of_leaving_each_cycle_out(period, repeats, missing):
    cycles = seasonal(period * repeats, period, repeats, 1).reshape(repeats, period) - 10
    cycles[2:][rng(period).random((repeats - 2, period)) < missing] = np.nan
    weighted = cycles * np.sqrt(cycle_weights(cycles[None])[0])
    misses = [weighted[row] - np.nanmean(np.delete(weighted, row, 0), 0) for row in range(repeats)]
    assert_close(
        seasonal_strength(cycles[None])[0], 1 - np.nanmean(np.square(misses)) / np.nanvar(weighted), 1e-9
    )


@pytest.mark.filterwarnings("error")
def test_walks_with_fewer_known_points_than_a_period_seldom_get_one():
    walks = np.full((300, 30), np.nan)
    walks[:, np.arange(30) % 12 > 9] = rng().normal(size=(300, 4)).cumsum(1)
    walks[:, 0] = 0
    walks = np.hstack([walks, walks[:, 23:24] + rng(1).normal(size=(300, 1))])
    assert (VisionTS().periods(walks, freq="MS") > 1).mean() <= 0.02
