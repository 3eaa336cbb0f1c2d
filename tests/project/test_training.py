import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from visionts_core import TINY_CHECKPOINT
from visionts_core.backbone.checkpoint import read_checkpoint
from visionts_core.backbone.deltas import apply_delta, encode_delta
from visionts_core.backbone.hardware import choose_hardware
from visionts_core.pipeline.train import errors, trainable_network, trained_tensors

from training import train
from training.adapter import adaptable_network, adapter_tensors
from training.processes import Timeline
from training.synthetic import draw_problems

from ..interfaces import assert_close, rng


def test_every_future_continues_from_the_end_of_the_history():
    line = Timeline(rng(), length=3, horizon=2, draws=2)
    assert line.total(np.array([1.0, 1, 1, 10, 10, 20, 20])).tolist() == [1, 2, 3, 13, 23, 23, 43]
    changes = np.array([False, True, False, False, True, False, False])
    assert line.hold(np.arange(7), changes).tolist() == [0, 1, 1, 1, 4, 1, 1]


def test_synthetic_problems_are_finite_and_vary():
    tasks, futures = draw_problems([3], 300)
    assert all(np.isfinite(future).all() for future in futures)
    assert all(
        np.nanmax(task.values) > np.nanmin(task.values) or np.isnan(task.values).any() for task in tasks
    )
    assert {1, 7, 12, 24} <= {task.period for task in tasks}


def test_the_merged_adapter_equals_the_network_that_was_trained():
    checkpoint, hardware = read_checkpoint(TINY_CHECKPOINT, None), choose_hardware("cpu", "float32")
    network, generator = (
        adaptable_network(checkpoint, hardware, rank=2, seed=0),
        torch.Generator().manual_seed(0),
    )
    for tensor in trained_tensors(network).values():
        tensor.data += 0.03 * torch.randn(tensor.shape, generator=generator)
    merged = apply_delta(checkpoint, encode_delta(adapter_tensors(network), checkpoint.fingerprint))
    batches = train.draw_batches([0], 300, network.canvas)[:2]
    np.testing.assert_allclose(
        errors(trainable_network(merged, hardware), batches), errors(network, batches), rtol=0.01
    )


def test_the_adapter_is_the_mean_of_the_ends_of_its_cycles(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "_STEPS_PER_ROUND", 2)
    monkeypatch.setattr(train, "_SERIES_PER_ROUND", 300)
    ends = []
    for cycles in (1, 2):
        train.train(tmp_path, TINY_CHECKPOINT, cycles, rounds=2, rank=2, learning_rate=0.01, seed=1)
        ends.append(torch.load(tmp_path / "state.pt")["tensors"]["norm.bias"].detach().numpy())
    assert np.abs(ends[0] - ends[1]).max() > 0.001
    assert_close(load_file(next(tmp_path.glob("*.safetensors")))["norm.bias"].numpy(), np.mean(ends, 0), 1e-6)


def test_an_interrupted_run_resumes_to_the_same_adapter(tmp_path, monkeypatch):
    def run(name):
        train.train(tmp_path / name, TINY_CHECKPOINT, cycles=2, rounds=2, rank=2, learning_rate=0.01, seed=1)
        return load_file(next((tmp_path / name).glob("*.safetensors")))

    def interrupted(seed, *rest):
        if seed[-1] == 1:
            raise KeyboardInterrupt
        return draw_batches(seed, *rest)

    monkeypatch.setattr(train, "_STEPS_PER_ROUND", 2)
    monkeypatch.setattr(train, "_SERIES_PER_ROUND", 300)
    draw_batches, whole = train.draw_batches, run("whole")
    with monkeypatch.context() as patch:
        patch.setattr(train, "draw_batches", interrupted)
        with pytest.raises(KeyboardInterrupt):
            run("resumed")
    assert whole["blocks.0.mlp.fc1.up"].abs().max() > 0.001
    for name, tensor in run("resumed").items():
        assert_close(tensor.float().numpy(), whole[name].float().numpy(), 1e-4)
