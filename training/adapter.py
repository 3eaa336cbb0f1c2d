"""What the adapter consists of, where it starts, and how it is stored."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize
from visionts_core.backbone.checkpoint import Checkpoint
from visionts_core.backbone.hardware import Hardware
from visionts_core.backbone.network import MaskedAutoencoder
from visionts_core.distribution.marginals import MAPS
from visionts_core.pipeline.train import trainable_network, trained_tensors

_WHOLE_TENSORS = ["embed_weight", "embed_bias", "cls_token", "mask_token", "head_weight", "head_bias"]


def adaptable_network(checkpoint: Checkpoint, hardware: Hardware, rank: int, seed: int) -> MaskedAutoencoder:
    """The MAE with zero weights for a second input channel, the spread maps, and low-rank updates."""
    generator = torch.Generator().manual_seed(seed)
    tensors = dict(checkpoint.tensors)
    for name, weight in checkpoint.tensors.items():
        if name.endswith(".weight") and weight.ndim == 2:
            layer, (outputs, inputs) = name.removesuffix(".weight"), weight.shape
            tensors[f"{layer}.up"] = torch.zeros(outputs, rank)
            tensors[f"{layer}.down"] = torch.randn(rank, inputs, generator=generator) / inputs**0.5
    tensors["embed_weight"] = torch.cat(
        [tensors["embed_weight"], torch.zeros_like(tensors["embed_weight"])], 1
    )
    for name in ("head_weight", "head_bias"):
        tensors[name] = torch.cat([tensors[name], *[torch.zeros_like(tensors[name])] * (MAPS - 1)])

    network = trainable_network(replace(checkpoint, tensors=tensors), hardware, low_rank=True)
    for name in _WHOLE_TENSORS:
        getattr(network, name).requires_grad_()
    smooth = _SmoothUpdate(network.head_weight.detach().clone(), network.canvas.patch)
    nn.init.zeros_(network.head_weight)
    parametrize.register_parametrization(network, "head_weight", smooth)
    return network


def adapter_tensors(network: MaskedAutoencoder) -> dict[str, Tensor]:
    """What to ship. Matrices are halved in precision, to fit the wheel."""
    tensors: dict[str, Tensor] = {
        name: tensor for name, tensor in trained_tensors(network).items() if "parametrizations" not in name
    }
    tensors["head_weight"] = network.head_weight
    return {
        name: tensor.detach().to(torch.half if tensor.ndim == 2 else torch.float, copy=True)
        for name, tensor in tensors.items()
    }


def mean_adapter(adapters: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Adapters from one run lie close together, and their mean is steadier than any of them."""
    return {
        name: torch.stack([each[name] for each in adapters]).float().mean(0).to(tensor.dtype)
        for name, tensor in adapters[0].items()
    }


class _SmoothUpdate(nn.Module):
    """Trains the head in a cosine basis that damps fine detail, so neighbouring pixels learn together."""

    def __init__(self, start: Tensor, patch: int) -> None:
        super().__init__()
        index = torch.arange(patch, device=start.device)
        cosines = 2**0.5 * torch.cos(torch.pi * (index[:, None] + 0.5) * index / patch)
        cosines[:, 0] = 1
        damping = 0.5 / torch.outer(1 + index, (1 + index) ** 1.5)
        self.start, self.basis = start, torch.kron(cosines, cosines) * damping.flatten()

    def forward(self, coefficients: Tensor) -> Tensor:
        return self.start + (self.basis @ coefficients.unflatten(0, (MAPS, -1))).flatten(0, 1)
