import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from visionts_core import VisionTS
from visionts_core.carry import carry
from visionts_core.frequency import cycles_of, offset_of
from visionts_core.period import stray_cycles
from visionts_core.timeline import regularise
from visionts_core.windows import fill_gaps

from ..interfaces import TINY, assert_close, dated, rng, seasonal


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


def test_a_stray_cycle_must_keep_its_phase():
    phase, noise = 2 * np.pi * np.arange(300) / 10, rng().normal(size=300)
    windows = np.stack([np.sin(phase) + 0.2 * noise, np.sin(phase + 0.3 * noise.cumsum()), noise.cumsum()])
    assert stray_cycles(windows).tolist() == [10, 1, 1]


def test_one_wild_value_does_not_hide_the_season():
    history = seasonal()
    history[70] = 1000
    assert VisionTS().periods([history], freq="MS").tolist() == [12]


def test_an_explicit_period_is_obeyed(preset):
    explanation = VisionTS(preset, **TINY).explain(seasonal(), 5, period=5, freq="MS")
    assert (explanation.period, explanation.fold) == (5, 5)


def test_giving_the_chosen_period_changes_nothing(preset):
    model, histories = (
        VisionTS(preset, **TINY),
        [seasonal(900, 24), rng().normal(size=900), seasonal(900, 168)],
    )
    chosen = model.periods(histories, freq="h")
    assert_close(model.predict(histories, 24, chosen, "h"), model.predict(histories, 24, freq="h"))


def test_gaps_in_a_season_on_a_trend_are_filled_exactly():
    whole = np.tile([1.0, 7, 3, 9], 8) + 0.5 * np.arange(32)
    holed = np.where(np.isin(np.arange(32), [7, 8, 9, 14, 20]), np.nan, whole)
    assert_close(fill_gaps(holed[None], 4)[0], whole, 1e-9)


def test_a_longer_cycle_is_carried_and_noise_is_not():
    weekly = np.tile(np.repeat([2.0, 2, 2, 2, 2, -5, -5], 24), 11)
    windows = np.stack([weekly[:-168], rng().normal(size=1680)])
    _, _, future = carry(windows, 24, (24, 168), 168)
    assert_close(future[0], weekly[-168:], 0.01)
    assert future[1].std() < 0.1  # the plain mean of ten weeks would have 0.32


@pytest.mark.parametrize(
    "freq", ["D", "B", "W-TUE", "2W", "MS", "ME", "BME", "QS", "QE", "YS", "YE", "30min"]
)
@pytest.mark.parametrize("tz", [None, "Europe/Berlin"])
def test_shuffled_stamps_with_missing_rows_find_their_axis(freq, tz):
    axis = pd.date_range("2019-03-01", periods=40, freq=freq, tz=tz)
    kept = rng().permutation(np.delete(np.arange(40), [1, 7, 8, 30]))
    found, rows = regularise(axis[kept], "y")
    assert found.equals(axis)
    assert rows.tolist() == kept.tolist()


@pytest.mark.parametrize(
    "stamps",
    [
        ["2020-01-01 00:00", "2020-01-01 01:00", "2020-01-01 02:07", "2020-01-01 03:00"],
        ["2020-01-01 00:00:00", "2020-01-01 00:00:01", "2090-01-01 00:00:00"],
        ["2020-01-03", "2020-02-11", "2020-03-09", "2020-04-22"],
    ],
)
def test_irregular_stamps_are_refused(stamps):
    with pytest.raises(ValueError, match="Series 0 has irregular time stamps"):
        VisionTS().periods([pd.Series(1.0, pd.to_datetime(stamps))])
