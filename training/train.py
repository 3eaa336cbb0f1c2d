"""Train the adapter of the "tuned" preset on synthetic series. Run again to resume."""

import argparse
from pathlib import Path

import numpy as np
import torch
from visionts_core.backbone.checkpoint import DEFAULT_CHECKPOINT, read_checkpoint
from visionts_core.backbone.deltas import apply_delta, encode_delta
from visionts_core.backbone.grid import Canvas
from visionts_core.backbone.hardware import choose_hardware
from visionts_core.pipeline.batches import plan_batches
from visionts_core.pipeline.presets import PRESETS
from visionts_core.pipeline.train import Trainer, TrainingBatch, errors, trained_tensors

from .adapter import adaptable_network, adapter_tensors, mean_adapter
from .synthetic import draw_problems

_TOKENS_PER_BATCH = 320
_BATCHES_PER_STEP = 2
_STEPS_PER_ROUND = 40
_SERIES_PER_ROUND = 4200
# Each cycle of the learning rate peaks at this share of the one before.
_CYCLE_DECAY = 0.6


def draw_batches(seed: list[int], count: int, canvas: Canvas) -> list[TrainingBatch]:
    """Shuffled batches of one grid each. Only full ones are kept, since every new shape costs a warm-up."""
    tasks, futures = draw_problems(seed, count)
    batches = plan_batches(tasks, PRESETS["tuned"], canvas, _TOKENS_PER_BATCH)
    full = [batch for batch in batches if len(batch) == _TOKENS_PER_BATCH // batch.members[0][0].grid.tokens]
    return [TrainingBatch(full[i], futures) for i in np.random.default_rng(seed).permutation(len(full))]


def train(
    folder: Path, model_path: str, cycles: int, rounds: int, rank: int, learning_rate: float, seed: int
) -> None:
    """After each round, write into `folder` the state to resume from, and the mean of the cycles so far."""
    checkpoint = read_checkpoint(model_path, None)
    network = adaptable_network(checkpoint, choose_hardware("auto", "auto"), rank, seed)
    tensors = trained_tensors(network)
    # The first and last layers act on pixels directly, so the same step moves them further.
    rates = {
        name: learning_rate * (0.3 if "head_" in name or name == "embed_weight" else 1) for name in tensors
    }
    trainer = Trainer(network, rates, rounds * _STEPS_PER_ROUND)

    folder.mkdir(parents=True, exist_ok=True)
    state_file, done, seen, ends = folder / "state.pt", 0, 0, []
    if state_file.exists():
        state = torch.load(state_file, weights_only=True)
        network.load_state_dict(state["tensors"], strict=False)
        trainer.optimiser.load_state_dict(state["optimiser"])
        done, seen, ends = state["rounds"], state["series"], state["ends"]

    for round_ in range(done, cycles * rounds):
        cycle, first_step = round_ // rounds, round_ % rounds * _STEPS_PER_ROUND
        batches, losses = draw_batches([seed, 1, round_], _SERIES_PER_ROUND, network.canvas), []
        for step in range(_STEPS_PER_ROUND):
            chosen = [
                batches[(step * _BATCHES_PER_STEP + i) % len(batches)] for i in range(_BATCHES_PER_STEP)
            ]
            losses.append(trainer.take_step(first_step + step, chosen, _CYCLE_DECAY**cycle))
            seen += sum(len(batch.inputs) for batch in chosen)
        report = f"round {round_ + 1}/{cycles * rounds}: {seen} series, loss {np.mean(losses):.4f}"
        if (round_ + 1) % 10 == 0 or (round_ + 1) % rounds == 0:
            held_out = errors(network, draw_batches([0, 0], 1200, network.canvas))
            report += f", validation {np.exp(np.log(held_out + 0.01).mean()):.4f}"
        print(report, flush=True)

        ends[cycle:] = [adapter_tensors(network)]
        adapter = encode_delta(mean_adapter(ends), checkpoint.fingerprint)
        for earlier in folder.glob("*.safetensors"):
            earlier.unlink()
        (folder / f"{apply_delta(checkpoint, adapter).fingerprint}.safetensors").write_bytes(adapter)
        state = {
            "tensors": tensors,
            "optimiser": trainer.optimiser.state_dict(),
            "rounds": round_ + 1,
            "series": seen,
            "ends": ends,
        }
        torch.save(state, state_file.with_suffix(".partial"))
        state_file.with_suffix(".partial").replace(state_file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model-path", default=DEFAULT_CHECKPOINT)
    parser.add_argument("--cycles", type=int, default=2, help="raise it to train a finished run further")
    parser.add_argument("--rounds", type=int, default=125, help="in each cycle")
    parser.add_argument("--rank", type=int, default=16)
    parser.add_argument("--learning-rate", type=float, default=1.2e-3)
    parser.add_argument("--seed", type=int, default=1)
    train(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
