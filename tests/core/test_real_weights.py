"""Values on the real checkpoint, which the first run downloads. Nothing here is skipped."""

import json
import socket
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from scipy.signal import lfilter
from sktime.datasets import load_airline
from visionts_core import VisionTS
from visionts_core.backbone.adapters import adapter_file
from visionts_core.backbone.checkpoint import DEFAULT_CHECKPOINT, DEFAULT_REVISION, read_checkpoint
from visionts_core.pipeline.presets import PRESETS

from ..interfaces import INTERFACES, assert_close, rng, seasonal

# The forecasts of the authors' package, visionts 1.0.1, on synthetic series.
REFERENCE = json.loads(Path(__file__).with_name("reference_forecasts.json").read_text())


@pytest.mark.parametrize(
    "case", REFERENCE, ids=lambda case: f"{len(case['history'])}-{case['interpolation']}"
)
def test_paper_matches_the_authors_package(case):
    history = np.array(case["history"])
    settings = {key: case[key] for key in ("norm_const", "align_const", "interpolation")}
    model = VisionTS("paper", len(history), dtype="float32", **settings)
    forecast = model.predict([history], case["horizon"], case["period"])[0]
    assert_close(forecast, case["forecast"], 1e-4 * history.std())


def test_automatic_precision_moves_forecasts_by_under_half_a_percent(preset):
    histories = [seasonal(200, seed=seed) + rng(seed).normal(size=200).cumsum() / 3 for seed in range(12)]
    reduced, full = (
        VisionTS(preset, dtype=dtype).predict(histories, 24, 12) for dtype in ("auto", "float32")
    )
    assert np.sqrt(np.mean(((reduced - full) / np.std(histories, 1, keepdims=True)) ** 2)) < 0.005


def test_a_series_alone_and_in_a_large_batch_differ_only_by_rounding():
    histories = [seasonal(200, seed=seed) + rng(seed).normal(size=200).cumsum() / 3 for seed in range(12)]
    alone = [VisionTS().predict([history], 24, 12)[0] for history in histories]
    assert_close(VisionTS().predict(histories, 24, 12), alone, 0.02 * np.std(histories))


@pytest.mark.parametrize(("length", "horizon", "slope"), [(100, 12, 2.0), (30, 6, -0.5), (400, 48, 1.0)])
def test_a_straight_line_continues(length, horizon, slope):
    line = 500 + slope * np.arange(length + horizon)
    forecast = VisionTS().predict([line[:length]], horizon)[0]
    assert_close(forecast, line[length:], 0.01 * abs(slope) * horizon)


@pytest.mark.parametrize(
    ("period", "freq"), [(7, "D"), (12, "MS"), (24, "h"), (24, None), (37, None), (288, "5min")]
)
def test_a_clean_season_continues(period, freq):
    phase = 2 * np.pi * np.arange(12 * period + 3) / period
    wave = np.sin(phase) + 0.4 * np.cos(2 * phase)
    forecast = VisionTS().predict([wave[: -2 * period]], 2 * period, freq=freq)[0]
    assert_close(forecast, wave[-2 * period :], 0.02)


@pytest.mark.parametrize(("cycle", "freq"), [(10, "D"), (50, "D"), (5, "MS"), (10, "h"), (11, "YS")])
@pytest.mark.parametrize("slope", [0, 0.01])
def test_a_clean_cycle_off_the_calendar_continues(cycle, freq, slope):
    time = np.arange(11 * cycle + 3)
    teeth = time % cycle / cycle + slope * time
    assert_close(VisionTS().predict([teeth[:-cycle]], cycle, freq=freq)[0], teeth[-cycle:], 0.01)


def test_a_noisy_line_continues():
    lines = np.arange(112.0) + rng().normal(size=(20, 112))
    assert np.abs(VisionTS().predict(lines[:, :100], 12) - np.arange(100, 112)).mean() < 1.2


def test_compact_continues_from_the_last_point_of_a_long_period():
    swings = lfilter([1], [1, -0.9], rng().normal(size=(96, 961)))
    series = swings + 5 * np.sin(2 * np.pi * np.arange(961) / 48)
    misses = VisionTS("compact").predict(series[:, :-1], 1, 48) - series[:, -1:]
    assert (misses**2).mean() < 0.7 * swings.var()  # the season alone would miss by all of it


def test_the_week_in_hourly_data_continues():
    hours = np.arange(24 * 7 * 9)
    load = (2 + np.sin(2 * np.pi * hours / 24)) * np.where(hours // 24 % 7 < 5, 1, 0.4)
    forecast = VisionTS().predict([load[:-168] + 0.05 * rng().normal(size=len(load) - 168)], 168, freq="h")[0]
    assert np.abs(forecast - load[-168:]).mean() < 0.05


def test_random_walks_stay_near_their_last_value_with_widening_calibrated_intervals():
    walks = rng().normal(size=(200, 224)).cumsum(1)
    low, median, high = VisionTS().predict_quantiles(walks[:, :200], 24, [0.1, 0.5, 0.9]).transpose(2, 0, 1)
    assert np.abs(median[:, -1] - walks[:, 199]).mean() < 0.35 * np.sqrt(24)
    assert (np.diff((high - low).mean(0)[[0, 5, 11, 23]]) > 0).all()
    assert 0.72 < ((low < walks[:, 200:]) & (walks[:, 200:] < high)).mean() < 0.88


def test_tail_quantiles_of_noise_are_calibrated():
    noise = rng().normal(size=(150, 216))
    low, high = VisionTS().predict_quantiles(noise[:, :200], 16, [0.01, 0.99]).transpose(2, 0, 1)
    assert 0.005 < ((noise[:, 200:] < low) | (noise[:, 200:] > high)).mean() < 0.035


@pytest.mark.parametrize("name", ["core", "sktime", "darts"])
def test_the_last_airline_year_is_within_five_percent(name):
    airline = load_airline().to_timestamp()
    forecast = INTERFACES[name](airline[:-12], 12, model_path=DEFAULT_CHECKPOINT, dtype="auto")
    assert np.abs(forecast / airline[-12:] - 1).mean() < 0.05


@pytest.mark.parametrize(("length", "horizon"), [(2, 3), (5, 6), (13, 12), (23, 1), (5, 700)])
def test_a_history_under_two_periods_is_forecast_near_its_own_range(preset, length, horizon):
    history = 10 + rng(length).normal(size=length)
    forecast = VisionTS(preset).predict([history], horizon, 12)[0]
    assert_close(forecast, np.full(horizon, history.mean()), np.ptp(history))


@pytest.mark.parametrize("period", [1, 7, 24])
@pytest.mark.parametrize("after", [1, 30, 100])
def test_a_gap_that_reaches_past_the_context_leaves_the_forecast_at_the_level(preset, period, after):
    history = 50 + rng(after).normal(size=150 * period + after)
    history[2 * period : -after] = np.nan
    assert_close(VisionTS(preset).predict([history], 5, period)[0], np.full(5, 50), 3)


def test_a_cached_checkpoint_needs_no_network_and_a_copy_is_recognised(tmp_path, monkeypatch):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).symlink_to(hf_hub_download(DEFAULT_CHECKPOINT, name, revision=DEFAULT_REVISION))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    fingerprint = read_checkpoint(DEFAULT_CHECKPOINT, None).fingerprint
    assert read_checkpoint(str(tmp_path), None).fingerprint == fingerprint
    assert adapter_file(PRESETS["tuned"].adapter, fingerprint).stat().st_size <= 10_000_000


def test_finetuning_gains_on_series_that_it_has_not_seen():
    walks = (0.5 + rng().normal(size=(40, 108))).cumsum(1)
    model = VisionTS("compact")
    tuned = model.finetune(walks[20:], 8, period=1, max_steps=16, windows_per_step=16, random_state=0)
    before, after = (
        ((each.predict(walks[:20, :100], 8, 1) - walks[:20, 100:]) ** 2).mean() for each in (model, tuned)
    )
    assert after < 0.9 * before


def test_one_short_series_cannot_show_a_gain_and_keeps_its_forecast():
    tuned = VisionTS().finetune([load_airline().to_numpy()[:-12]], freq="MS", random_state=0)
    assert (tuned.finetuned_weights, tuned.finetune_report.outcome) == (None, "too little data")
