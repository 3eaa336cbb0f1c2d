import numpy as np
import pytest
import torch
from visionts_core import TINY_CHECKPOINT
from visionts_core.backbone.adapters import EMPTY_CHECKPOINT
from visionts_core.backbone.cache import Source, shared_network
from visionts_core.backbone.checkpoint import read_checkpoint
from visionts_core.backbone.deltas import Architecture, apply_delta
from visionts_core.backbone.hardware import choose_hardware
from visionts_core.imaging.pyramid.blend import blend
from visionts_core.pipeline.train import quantiles_of, trainable_network

from training import train
from training.examples import Examples, read_shards
from training.networks import Sizes, adapted, own_checkpoint, trainable, weights_file
from training.processes import Timeline
from training.synthetic import KINDS, draw_problems

from ..interfaces import assert_close, rng

HARDWARE = choose_hardware("cpu", "float32")
SHORT_RUN = train.RECIPES["tiny"]._replace(
    steps=6, batches_per_step=2, batch_size=8, shards=1, shard_size=100
)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return read_shards(tmp_path_factory.mktemp("examples"), range(1), 1000)[0]


def painted(network, batch):
    with torch.no_grad():
        batch = Examples.of(field.float() for field in batch.tensors)
        return blend(network(batch.images, batch.grid, batch.captions), batch.guides, network.step_weight)


def test_every_future_continues_from_the_end_of_the_history():
    line = Timeline(rng(), length=3, horizon=2, draws=2)
    assert line.total(np.array([1.0, 1, 1, 10, 10, 20, 20])).tolist() == [1, 2, 3, 13, 23, 23, 43]
    changes = np.array([False, True, False, False, True, False, False])
    assert line.hold(np.arange(7), changes).tolist() == [0, 1, 1, 1, 4, 1, 1]
    assert line.lag(np.arange(1, 8), 1).tolist() == [0, 1, 2, 3, 4, 3, 6]


def test_synthetic_problems_are_finite_and_cover_the_frequencies():
    generator = rng(3)
    groups = [draw_problems(generator, kind) for kind in KINDS.values() for _ in range(3)]
    assert all(np.isfinite(group.futures).all() for group in groups)
    assert np.mean([np.nanstd(history) > 0 for group in groups for history in group.histories]) > 0.99
    assert {None, "YS", "QS", "MS", "W", "D", "h"} <= {group.freq for group in groups}


def test_the_shipped_weights_are_calibrated_on_fresh_examples(examples):
    network, inside = shared_network(Source("", None, "small-1"), HARDWARE, None), []
    for batch in examples:
        lower, upper = quantiles_of(painted(network, batch), torch.tensor([-1.2816, 1.2816])).split(1, 1)
        free = batch.targets > batch.floor[:, None]
        inside.append(((lower <= batch.targets) & (batch.targets <= upper))[free])
    assert torch.cat(inside).float().mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("own", [False, True])
def test_the_file_paints_what_the_trained_network_does(examples, own):
    torch.manual_seed(0)
    architecture = Architecture(1, 1, 2, 2)
    base = EMPTY_CHECKPOINT if own else read_checkpoint(TINY_CHECKPOINT, None)
    checkpoint = own_checkpoint(architecture, Sizes(16, 32, 1))
    network = trainable(checkpoint if own else adapted(base, architecture, 2, checkpoint), HARDWARE)
    for tensor in network.parameters():
        tensor.data += 0.05 * torch.randn(tensor.shape)
    name, contents = weights_file(network, architecture)
    loaded = trainable_network(apply_delta(base, contents), HARDWARE)
    assert (name, len(loaded.blocks)) == (f"{loaded.fingerprint}.safetensors", 1)
    assert_close(painted(loaded, examples[0]).numpy(), painted(network, examples[0]).numpy(), 0.003)


def test_the_small_recipe_needs_no_other_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "read_checkpoint", None)
    monkeypatch.setattr(train, "Source", None)
    recipe = train.RECIPES["small"]._replace(steps=2, batch_size=8, shards=1, shard_size=50)
    assert train.train(recipe, tmp_path, tmp_path).name.startswith("empty+")


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def run(name):
        return train.train(SHORT_RUN, tmp_path / name, tmp_path).read_bytes()

    def interrupted(self, step, parts):
        if step == 3:
            raise KeyboardInterrupt
        return descend(self, step, parts)

    monkeypatch.setattr(train, "_STEPS_PER_SAVE", 2)
    descend, whole = train.Trainer.descend, run("whole")
    with monkeypatch.context() as patch:
        patch.setattr(train.Trainer, "descend", interrupted)
        with pytest.raises(KeyboardInterrupt):
            run("resumed")
    assert torch.load(tmp_path / "resumed" / "state.pt")["steps"] == 2
    assert run("resumed") == whole
