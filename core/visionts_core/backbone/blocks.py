"""Fit timm's transformer blocks to grids of very few patches."""

from timm.models.vision_transformer import Block
from torch import Tensor, nn
from torch.nn import functional

# Below this many series, the calls cost more than the arithmetic.
_MANY_SERIES = 8


def drop_idle_layers(block: Block) -> None:
    """Replace the layers that do nothing by plain functions, which are cheaper to call."""
    for module in list(block.modules()):
        for name, child in list(module.named_children()):
            if isinstance(child, nn.Identity | nn.Dropout):
                delattr(module, name)
                setattr(module, name, lambda x: x)


class Attention(nn.Module):
    """A block's attention, by torch's kernel.

    With `plain_products`, large batches use those instead: in bfloat16 on a CPU, faster for under 16 tokens.
    """

    def __init__(self, block: Block, plain_products: bool) -> None:
        super().__init__()
        self.qkv, self.proj = block.attn.qkv, block.attn.proj
        self.heads, self.scale, self.plain_products = block.attn.num_heads, block.attn.scale, plain_products

    def forward(self, x: Tensor, wanted: slice = slice(None), **_: object) -> Tensor:
        """Attend to all tokens, and return the result for the `wanted` ones."""
        parts = self.qkv(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if self.plain_products and len(x) >= _MANY_SERIES:
            query, key, value = parts.contiguous()
            # Softmax ignores what all keys share, and smaller scores round less. It is faster down columns.
            scores = (key - key[:, :, -1:]) @ query[:, :, wanted].mT * self.scale
            mixed = scores.softmax(2).mT @ value
        else:
            # On a CPU the kernel is no slower in float32, and more precise.
            query, key, value = parts.float() if parts.is_cpu else parts
            mixed = functional.scaled_dot_product_attention(query[:, :, wanted], key, value)
        return self.proj(mixed.transpose(1, 2).flatten(2))


class GatedBlock(nn.Module):
    """A residual SwiGLU layer. It runs on the painted patches alone, and so adds depth at little cost."""

    def __init__(self, norm: nn.Module, fc1: nn.Module, fc2: nn.Module) -> None:
        super().__init__()
        self.norm, self.fc1, self.fc2 = norm, fc1, fc2

    def forward(self, x: Tensor) -> Tensor:
        gate, value = self.fc1(self.norm(x)).chunk(2, -1)
        return x + self.fc2(functional.silu(gate) * value)
