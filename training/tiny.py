"""Write the tiny, seeded checkpoint that tests and conformance suites run on. It cannot forecast."""

import argparse
import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor


def random_tensors(
    width: int = 16, decoder_width: int = 16, depth: int = 2, patch: int = 16, seed: int = 0
) -> dict[str, Tensor]:
    """The tensors of an MAE for 224 x 224 pixels, under Meta's names."""
    tokens = 1 + (224 // patch) ** 2
    shapes: dict[str, tuple[int, ...]] = {
        "patch_embed.proj": (width, 3, patch, patch),
        "norm": (width,),
        "decoder_embed": (decoder_width, width),
        "decoder_norm": (decoder_width,),
        "decoder_pred": (3 * patch**2, decoder_width),
    }
    for stack, size in [("blocks", width), ("decoder_blocks", decoder_width)]:
        layers = {"norm1": (size,), "norm2": (size,), "attn.qkv": (3 * size, size), "attn.proj": (size, size)}
        layers |= {"mlp.fc1": (4 * size, size), "mlp.fc2": (size, 4 * size)}
        shapes |= {
            f"{stack}.{block}.{name}": shape for block in range(depth) for name, shape in layers.items()
        }

    generator = torch.Generator().manual_seed(seed)
    tensors = {}
    for name, shape in shapes.items():
        noise = torch.randn(shape, generator=generator)
        tensors[f"{name}.weight"] = 1 + noise / 10 if len(shape) == 1 else noise / noise[0].numel() ** 0.5
        tensors[f"{name}.bias"] = torch.randn(shape[0], generator=generator) / 10
    for name, count, size in [
        ("cls_token", 1, width),
        ("pos_embed", tokens, width),
        ("mask_token", 1, decoder_width),
        ("decoder_pos_embed", tokens, decoder_width),
    ]:
        tensors[name] = torch.randn(1, count, size, generator=generator) / 3
    return tensors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    save_file(random_tensors(), folder / "model.safetensors")
    (folder / "config.json").write_text(
        json.dumps({"num_attention_heads": 2, "decoder_num_attention_heads": 2})
    )


if __name__ == "__main__":
    main()
