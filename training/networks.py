"""The networks that training starts from, and the files that it ends with."""

import json
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from visionts_core.backbone.adapters import EMPTY_CHECKPOINT
from visionts_core.backbone.checkpoint import Checkpoint, fingerprint
from visionts_core.backbone.deltas import Architecture, cut, encode_delta
from visionts_core.backbone.hardware import Hardware
from visionts_core.backbone.linear import TrainableLinear
from visionts_core.backbone.network import MaskedAutoencoder
from visionts_core.imaging.pyramid.blend import PAINTED_PIXELS, STEP_LAYER
from visionts_core.imaging.pyramid.draw import CAPTION_FEATURES

from .examples import CANVAS


class Sizes(NamedTuple):
    """The widths of a network of our own, and the number of its gated blocks."""

    encoder: int
    decoder: int
    head_depth: int


def own_checkpoint(architecture: Architecture, sizes: Sizes) -> Checkpoint:
    """A random network, in which every block starts as the identity."""
    tensors = _encoder(architecture, sizes) | _decoder(architecture, sizes)
    return replace(cut(EMPTY_CHECKPOINT, architecture), tensors=tensors)


def adapted(checkpoint: Checkpoint, architecture: Architecture, rank: int, own: Checkpoint) -> Checkpoint:
    """The first blocks of an MAE's encoder, frozen beneath low-rank updates, and the decoder of `own`."""
    checkpoint = cut(checkpoint, architecture)
    tensors = dict(checkpoint.tensors)
    for name, weight in checkpoint.tensors.items():
        if name.startswith("blocks.") and weight.ndim == 2:
            layer, (outputs, inputs) = name.removesuffix(".weight"), weight.shape
            tensors[f"{layer}.up"] = torch.zeros(outputs, rank)
            tensors[f"{layer}.down"] = torch.randn(rank, inputs) / inputs**0.5
    tensors |= {
        name: tensor.clone()
        for name, tensor in own.tensors.items()
        if name.startswith(("decoder_", "mask_", "head_", "step_"))
    }
    width, decoder_width = tensors["cls_token"].shape[-1], tensors["mask_token"].shape[-1]
    tensors |= {
        "embed_weight": functional.pad(tensors["embed_weight"], (0, CANVAS.patch**2)),
        "caption_weight": torch.cat(
            [_random(width, CAPTION_FEATURES), own.tensors["caption_weight"][-decoder_width:]]
        ),
        "decoder_embed.weight": 0.3 * _random(decoder_width, width),
        "pos_embed": tensors["pos_embed"][:, : 1 + CANVAS.side**2],
        **_layer("norm", torch.ones(width)),
    }
    return replace(checkpoint, tensors=tensors)


def weights_file(network: MaskedAutoencoder, architecture: Architecture) -> tuple[str, bytes]:
    """The name and contents of what to ship. Matrices are halved in precision, to fit the wheel."""
    tensors = {
        name: tensor.detach().cpu().to(torch.half if tensor.ndim > 1 else torch.float)
        for name, tensor in network.named_parameters()
    }
    described = json.dumps(architecture._asdict())
    contents = encode_delta(tensors, network.fingerprint, picture="pyramid", architecture=described)
    return f"{network.fingerprint}+{fingerprint(tensors)}.safetensors", contents


class _Linear(nn.Module):
    """A layer that is trained whole: kept in float32, and multiplied in the hardware's precision."""

    def __init__(self, weight: Tensor, bias: Tensor, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias, self.dtype = nn.Parameter(weight), nn.Parameter(bias), dtype

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x.to(self.dtype), self.weight.to(self.dtype), self.bias.to(self.dtype))


def trainable(checkpoint: Checkpoint, hardware: Hardware) -> MaskedAutoencoder:
    """The network, in which all but the layers beneath low-rank updates take gradients."""
    tensors = checkpoint.tensors

    def make_linear(name: str, _: Hardware) -> nn.Module:
        weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        if f"{name}.up" in tensors:
            return TrainableLinear(weight, bias, hardware, (tensors[f"{name}.up"], tensors[f"{name}.down"]))
        return _Linear(weight, bias, hardware.dtype)

    return MaskedAutoencoder(checkpoint, hardware, make_linear).to(hardware.device).requires_grad_()


def _encoder(architecture: Architecture, sizes: Sizes) -> dict[str, Tensor]:
    width = sizes.encoder
    return {
        "embed_weight": _random(width, 2 * CANVAS.patch**2),
        "embed_bias": torch.zeros(width),
        "cls_token": torch.zeros(1, 1, width),
        "pos_embed": 0.3 * torch.randn(1, 1 + CANVAS.side**2, width),
        "caption_weight": _random(width + sizes.decoder, CAPTION_FEATURES),
        **_blocks("blocks", architecture.encoder_depth, width),
        **_layer("norm", torch.ones(width)),
    }


def _decoder(architecture: Architecture, sizes: Sizes) -> dict[str, Tensor]:
    width = sizes.decoder
    tensors = {
        **_layer("decoder_embed", _random(width, sizes.encoder)),
        "mask_token": torch.zeros(1, 1, width),
        "decoder_pos_embed": 0.3 * torch.randn(1, 1 + CANVAS.side**2, width),
        **_blocks("decoder_blocks", architecture.decoder_depth, width),
        **_layer("decoder_norm", torch.ones(width)),
        "head_weight": 0.1 * _random(PAINTED_PIXELS, width),  # searches that start alike would stay alike
        "head_bias": torch.zeros(PAINTED_PIXELS),
        "step_weight": _random(*STEP_LAYER),
    }
    for block in range(sizes.head_depth):
        tensors |= _layer(f"head_blocks.{block}.norm", torch.ones(width))
        tensors |= _layer(f"head_blocks.{block}.fc1", _random(4 * width, width))
        tensors |= _layer(f"head_blocks.{block}.fc2", torch.zeros(width, 2 * width))
    return tensors


def _blocks(stack: str, depth: int, width: int) -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = {}
    for block in range(depth):
        weights = {
            "norm1": torch.ones(width),
            "attn.qkv": _random(3 * width, width),
            "attn.proj": torch.zeros(width, width),
            "norm2": torch.ones(width),
            "mlp.fc1": _random(2 * width, width),
            "mlp.fc2": torch.zeros(width, 2 * width),
        }
        for name, weight in weights.items():
            tensors |= _layer(f"{stack}.{block}.{name}", weight)
    return tensors


def _layer(name: str, weight: Tensor) -> dict[str, Tensor]:
    return {f"{name}.weight": weight, f"{name}.bias": torch.zeros(len(weight))}


def _random(outputs: int, inputs: int) -> Tensor:
    return torch.randn(outputs, inputs) / (3 * inputs) ** 0.5
