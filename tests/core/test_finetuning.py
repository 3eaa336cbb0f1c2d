import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.torch import load, save
from scipy import stats
from visionts_core import VisionTS, finetuning
from visionts_core.data.histories import Inputs, read_histories
from visionts_core.pipeline.presets import PRESETS

from .. import interfaces
from ..interfaces import QUICK_FINETUNE, assert_close, rng, seasonal

SERIES = [seasonal(150, seed=seed) + 0.2 * np.arange(150) for seed in range(3)]
# Even the tiny network continues a line, so it needs growth that speeds up to have something to learn.
CURVES = [seasonal(150, seed=seed) + 0.01 * np.arange(150) ** 2 for seed in range(5)]
TINY = interfaces.TINY | {"context_length": interfaces.LEARNER["context_length"]}


def finetune(model, series=SERIES, **options):
    return model.finetune(series, 6, **QUICK_FINETUNE | {"random_state": 0} | options)


def test_finetuning_gains_and_leaves_the_original_alone(preset):
    model = VisionTS(preset, **TINY)
    before = model.predict(SERIES, 6)
    tuned = finetune(model, CURVES)
    assert tuned.finetune_report.error_after < tuned.finetune_report.error_before
    assert tuned.finetune_report.outcome == "improved"
    assert np.abs(tuned.predict(SERIES, 6) - before).max() > 0.01
    assert_close(model.predict(SERIES, 6), before, 0)
    assert all("norm" in name for name in load(tuned.finetuned_weights))
    assert_close(pickle.loads(pickle.dumps(tuned)).predict(SERIES, 6), tuned.predict(SERIES, 6), 0)


def test_compact_looks_back_less_far_once_finetuned_unless_told():
    history, weights = seasonal(1200), finetune(VisionTS("compact", **TINY)).finetuned_weights
    for context, expected in [(None, [80 * 12, 16 * 12]), (600, [600, 600])]:
        model = VisionTS("compact", context, **interfaces.TINY)
        seen = [len(each.explain(history, 6).history) for each in (model, model.with_weights(weights))]
        assert seen == expected


def test_the_report_holds_the_errors_of_the_models_before_and_after():
    series, model = seasonal(400) + 0.2 * np.arange(400), VisionTS("compact", **interfaces.TINY)
    tuned, origins = finetune(model, [series], period=12), range(340, 395)
    pasts, futures = [series[:origin] for origin in origins], [series[origin:][:6] for origin in origins]
    before, after = (((each.predict(pasts, 6, 12) - futures) ** 2).mean() for each in (model, tuned))
    assert after < before
    assert_close(tuned.finetune_report[1:3], np.array([before, after]) / series[:340].var(), 1e-5)


def test_the_seed_decides_the_result_in_any_grad_mode():
    model = VisionTS("compact", **TINY)
    with torch.inference_mode():
        first = finetune(model).predict(SERIES, 6)
    assert_close(finetune(model).predict(SERIES, 6), first, 0)
    assert (finetune(model, random_state=1).predict(SERIES, 6) != first).any()


def test_a_run_that_does_harm_keeps_the_starting_weights():
    good = finetune(VisionTS("compact", **TINY))
    result = finetune(good, learning_rate=50)
    assert result.finetuned_weights == good.finetuned_weights
    assert result.finetune_report.error_after == result.finetune_report.error_before
    assert result.finetune_report[3:] == ("no evidence of a gain", pytest.approx(1, abs=0.01))


@pytest.mark.parametrize(("spread", "outcome"), [(0.01, "improved"), (0.5, "no evidence of a gain")])
def test_a_lower_mean_error_is_kept_only_if_the_gain_is_steady(monkeypatch, spread, outcome):
    by_series = [1 + np.zeros(3), 0.9 + spread * np.array([-1, 0, 1])]

    def errors(network, batches):
        """Each series has its own unit, which tells its windows from the others'."""
        units = np.concatenate([each.units[[row for _, row in each.inputs.members]] for each in batches])
        return by_series.pop(0)[np.unique(units, return_inverse=True)[1]]

    monkeypatch.setattr(finetuning, "errors", errors)
    tuned = finetune(VisionTS("compact", **TINY), max_steps=1)
    assert (tuned.finetune_report.outcome, tuned.finetuned_weights is None) == (outcome, spread > 0.1)


@given(trials=st.integers(3, 20), size=st.integers(1, 9), seed=st.integers(0, 99))
def test_the_evidence_is_a_t_test_on_the_means_of_the_trials(trials, size, seed):
    gains = rng(seed).normal(0.3, 1, (trials, size))
    expected = stats.ttest_1samp(gains.mean(1), 0, alternative="greater").pvalue
    assert finetuning.chance_of_gain(gains.ravel(), 3 * np.arange(trials).repeat(size)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("count", "length"), [(1, 600), (7, 4000), (30, 100)])
def test_overlapping_windows_and_shared_shocks_seldom_pass_for_a_gain(count, length):
    _, tails = finetuning._split(list(read_histories(Inputs(rng().normal(size=(count, length))))), 12)
    shocks = rng(1).normal(size=(400, count if length < 200 else 1, length + 12))
    sums = sliding_window_view(shocks, 12, -1).sum(-1)
    gains = sums[:, tails.series % shocks.shape[1], tails.origins]
    chances = np.array([finetuning.chance_of_gain(each, tails.trials()) for each in gains])
    assert 0.005 < (chances < 0.025).mean() < 0.065  # a t test on the windows would pass about 0.3


def test_training_stops_after_one_epoch_and_never_sees_the_tail(monkeypatch, any_gain_convinces):
    targets, take_step = [], finetuning.Trainer.take_step

    def watching(self, step, batches):
        targets.extend(batches[0].futures)
        return take_step(self, step, batches)

    monkeypatch.setattr(finetuning.Trainer, "take_step", watching)
    finetune(VisionTS("compact", **TINY), [np.arange(100.0)], max_steps=1000)
    assert sorted(future[0, 0] for future in targets) == list(range(24, 62))
    assert np.nanmax(targets) == 66


@pytest.mark.parametrize("series", [[[1.0]], [[1.0, 2.0]], [[np.nan] * 20 + [1.0, 2.0]], [seasonal(60)]])
def test_series_too_short_to_learn_from_or_to_test_on_change_nothing(series):
    result = finetune(VisionTS(**TINY), series)
    assert (result.finetuned_weights, result.finetune_report.steps) == (None, 0)
    assert result.finetune_report.outcome == "too little data"


def test_gaps_constants_and_huge_values_do_not_spoil_a_run(preset, any_gain_convinces):
    holed = np.where(rng().random(150) < 0.3, np.nan, CURVES[0])
    holed[40:70] = np.nan
    report = finetune(
        VisionTS(preset, **TINY), [holed, np.zeros(80), CURVES[1] * 1e200, [3.0]]
    ).finetune_report
    assert report.error_after < report.error_before


def test_weights_of_another_preset_or_a_later_format_are_refused():
    weights = finetune(VisionTS("compact", **TINY)).finetuned_weights
    with pytest.raises(ValueError, match="belong to another preset or checkpoint"):
        VisionTS("tuned", **TINY).with_weights(weights).predict(SERIES, 6)
    later = save(load(weights), {"format_version": "10", "base": ""})
    with pytest.raises(ValueError, match=r"format version 10.*Upgrade"):
        VisionTS("compact", **TINY).with_weights(later).predict(SERIES, 6)


@pytest.mark.parametrize(
    ("trained", "used"), [("compact", "paper"), ("paper", "compact"), ("tuned", "compact")]
)
def test_weights_name_the_preset_that_they_were_trained_with(trained, used):
    weights = finetune(VisionTS(trained, **TINY), CURVES).finetuned_weights
    with pytest.raises(ValueError, match=f"trained with preset='{trained}'"):
        VisionTS(used, **TINY).with_weights(weights).predict(SERIES, 6)


def test_equal_seeds_give_equal_bytes():
    (weights,) = {finetune(VisionTS("compact", **TINY)).finetuned_weights for _ in range(5)}
    assert weights


def test_weights_stay_on_their_adapter_when_the_default_changes(monkeypatch):
    tuned = finetune(VisionTS(**TINY), CURVES)
    expected = tuned.predict(SERIES, 6)
    monkeypatch.setitem(PRESETS, "tuned", replace(PRESETS["tuned"], adapter="a later one"))
    assert_close(tuned.predict(SERIES, 6), expected, 0)
