"""Train the weights of a preset on synthetic series. Run the same command again to resume."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from visionts_core.backbone.cache import Source
from visionts_core.backbone.checkpoint import DEFAULT_CHECKPOINT, TINY_CHECKPOINT, read_checkpoint
from visionts_core.backbone.deltas import Architecture
from visionts_core.backbone.hardware import Hardware, choose_hardware
from visionts_core.backbone.network import MaskedAutoencoder
from visionts_core.imaging.pyramid.blend import blend
from visionts_core.pipeline.presets import PRESETS
from visionts_core.pipeline.train import Trainer, pinball_loss

from .examples import Examples, read_shards, save_whole
from .networks import Sizes, adapted, own_checkpoint, trainable, weights_file

_STEPS_PER_SAVE = 250


class Recipe(NamedTuple):
    """A run. With a `model_path`, that MAE's encoder replaces our own, and gets updates of `rank`.

    Without `sizes`, the decoder starts as that of the shipped "small" preset. A shard is a file of examples.
    """

    architecture: Architecture
    sizes: Sizes | None
    steps: int
    learning_rate: float
    shards: int
    model_path: str | None = None
    rank: int = 0
    batches_per_step: int = 3
    batch_size: int = 256
    shard_size: int = 10_000
    seed: int = 1


RECIPES = {
    "small": Recipe(Architecture(1, 1, 2, 4), Sizes(64, 256, 3), 4200, 4e-3, 70),
    "tuned": Recipe(Architecture(1, 1, 12, 4), None, 1400, 1.5e-3, 70, DEFAULT_CHECKPOINT, rank=32),
    "tiny": Recipe(Architecture(2, 1, 2, 2), Sizes(8, 32, 1), 300, 1e-2, 2, TINY_CHECKPOINT, rank=2),
}


def start(recipe: Recipe, hardware: Hardware) -> MaskedAutoencoder:
    """The network before training."""
    torch.manual_seed(recipe.seed)
    if recipe.sizes:
        own = own_checkpoint(recipe.architecture, recipe.sizes)
    else:
        own = Source(DEFAULT_CHECKPOINT, None, PRESETS["small"].adapter).read()
    if recipe.model_path:
        own = adapted(read_checkpoint(recipe.model_path, None), recipe.architecture, recipe.rank, own)
    return trainable(own, hardware)


def train(recipe: Recipe, folder: Path, data: Path) -> Path:
    """Keep the state to resume from in `folder` and the examples in `data`. Return the file of weights."""
    hardware = choose_hardware("auto", "auto")
    if hardware.dtype == torch.float16:  # gradients underflow in it
        hardware = replace(hardware, dtype=torch.bfloat16)
    network = start(recipe, hardware)
    tensors = dict(network.named_parameters())
    matrices = [name for name, tensor in tensors.items() if tensor.ndim == 2 and name != "head_weight"]
    rates = {name: recipe.learning_rate * (1 if name in matrices else 0.5) for name in tensors}
    trainer, state_file, done = Trainer(network, rates, recipe.steps, matrices), folder / "state.pt", 0
    if state_file.exists():
        state = torch.load(state_file, weights_only=True)
        network.load_state_dict(state["tensors"])
        for optimiser, saved in zip(trainer.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        done = state["steps"]

    folder.mkdir(parents=True, exist_ok=True)
    validation, *shards = (
        [Examples.of(field.to(hardware.device) for field in examples.tensors) for examples in shard]
        for shard in read_shards(data, range(1 + recipe.shards), recipe.shard_size)
    )
    batches, losses = islice(_shuffled(shards, recipe), done * recipe.batches_per_step, None), []
    for step in range(done, recipe.steps):
        parts = (
            _losses(network, _rows(*batch))[0].mean() for batch in islice(batches, recipe.batches_per_step)
        )
        losses.append(trainer.descend(step, (part / recipe.batches_per_step for part in parts)))
        if (step + 1) % _STEPS_PER_SAVE == 0 or step + 1 == recipe.steps:
            optimisers = [optimiser.state_dict() for optimiser in trainer.optimisers]
            save_whole(
                {"tensors": network.state_dict(), "optimisers": optimisers, "steps": step + 1}, state_file
            )
            print(f"step {step + 1}/{recipe.steps}: loss {np.mean(losses):.4f}", flush=True)
            losses.clear()

    print(f"validation {validation_error(network, validation):.4f}")
    name, contents = weights_file(network, recipe.architecture)
    (folder / name).write_bytes(contents)
    return folder / name


@torch.no_grad()
def validation_error(network: MaskedAutoencoder, shard: list[Examples]) -> float:
    """The geometric mean of the pinball losses, in the scales of their steps."""
    errors = [
        _losses(network, _rows(examples, rows))[1].sum(1)
        for examples in shard
        for rows in torch.arange(len(examples.images)).split(256)[:8]
    ]
    return (torch.cat(errors) + 0.01).log().mean().exp().item()


def _shuffled(shards: list[list[Examples]], recipe: Recipe) -> Iterator[tuple[Examples, Tensor]]:
    """Batches without end. Only full ones are kept, since every new shape costs a warm-up."""
    for epoch in count():
        rng = np.random.default_rng([recipe.seed, epoch])
        batches = [
            (examples, rows)
            for shard in shards
            for examples in shard
            for rows in torch.from_numpy(rng.permutation(len(examples.images))).split(recipe.batch_size)
            if len(rows) == recipe.batch_size
        ]
        yield from (batches[index] for index in rng.permutation(len(batches)))


def _rows(examples: Examples, rows: Tensor) -> Examples:
    rows = rows.to(examples.images.device)
    return Examples.of(field.index_select(0, rows).float() for field in examples.tensors)


def _losses(network: MaskedAutoencoder, batch: Examples) -> tuple[Tensor, Tensor]:
    assert network.step_weight is not None
    with torch.autocast("cpu", enabled=choose_hardware("cpu", "auto").dtype == torch.bfloat16):
        painting = network(batch.images, batch.grid, batch.captions)
    maps = blend(painting.float(), batch.guides, network.step_weight)
    known = batch.targets.isfinite()
    shares = known / known.sum((1, 2), keepdim=True).clamp(min=1)
    return pinball_loss(maps, batch.targets.nan_to_num(), batch.floor, shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="the folder for examples and results")
    arguments = parser.parse_args()
    print(train(RECIPES[arguments.recipe], arguments.runs / arguments.recipe, arguments.runs / "examples"))


if __name__ == "__main__":
    main()
