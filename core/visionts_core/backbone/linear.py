"""The frozen linear layers, where nearly all the time goes."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .hardware import Hardware

# oneDNN lays a packed weight out for products of about this many rows; other sizes work too.
_TYPICAL_ROWS = 512


def can_pack(hardware: Hardware) -> bool:
    """Whether torch's private oneDNN operators can run these products."""
    return (
        hardware.device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
        and (
            hardware.dtype == torch.float32
            or (hardware.dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())
        )
    )


class FrozenLinear(nn.Module):
    """`x @ weight.T + bias` in the hardware's precision, with the weight packed once where possible."""

    def __init__(self, weight: Tensor, bias: Tensor | None, hardware: Hardware) -> None:
        super().__init__()
        self.dtype = hardware.dtype
        self.packed = can_pack(hardware)
        # Copies, since the checkpoint's tensors may be mapped from a file that later changes.
        self.weight = weight.to(hardware.device, self.dtype, copy=True).contiguous()
        if self.packed:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, _TYPICAL_ROWS)
        # The MAE has biases up to 20, and rounding them moves forecasts more than rounding the weights.
        bias_dtype = torch.float32 if self.packed else self.dtype
        self.bias = None if bias is None else bias.to(hardware.device, bias_dtype, copy=True)

    def forward(self, x: Tensor) -> Tensor:
        x = x.to(self.dtype)
        if self.packed:
            return torch.ops.mkldnn._linear_pointwise.default(x, self.weight, self.bias, "none", [], "")
        return functional.linear(x, self.weight, self.bias)


class TrainableLinear(nn.Module):
    """A frozen layer that gradients pass through, plus a trained update `up @ down` if it has a rank."""

    def __init__(
        self, weight: Tensor, bias: Tensor, hardware: Hardware, update: tuple[Tensor, Tensor] | None
    ) -> None:
        super().__init__()
        self.frozen = FrozenLinear(weight, bias, hardware)
        self.transposed = FrozenLinear(weight.T, None, hardware)
        self.up = nn.Parameter(update[0].clone()) if update else None
        self.down = nn.Parameter(update[1].clone()) if update else None

    def forward(self, x: Tensor) -> Tensor:
        rows = x.to(self.frozen.dtype).flatten(0, -2)
        result = _FrozenProduct.apply(rows, self.frozen, self.transposed)
        if self.up is not None and self.down is not None:
            result = result.addmm_(rows @ self.down.to(rows.dtype).T, self.up.to(rows.dtype).T)
        return result.unflatten(0, x.shape[:-1])


class _FrozenProduct(torch.autograd.Function):
    """Packed weights have no derivative in torch; theirs is the product with the transpose."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, layer: FrozenLinear, transposed: FrozenLinear) -> Tensor:
        ctx.transposed = transposed
        return layer(x)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed(gradients[0].contiguous()), None, None
