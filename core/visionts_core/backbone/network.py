"""The masked autoencoder, on any sub-grid of its patches."""

import math
from collections.abc import Callable
from dataclasses import replace

import torch
from timm.models.vision_transformer import Block
from torch import Tensor, nn
from torch.nn import functional

from .blocks import Attention, GatedBlock, drop_idle_layers
from .checkpoint import Checkpoint, count_blocks
from .grid import Canvas, Grid
from .hardware import Hardware

# The hub's config says 1e-12, but the weights were trained, and the paper measured, with this.
_NORM_EPS = 1e-6
_STEM = ("blocks.0.", "decoder_blocks.0.attn")

LinearMaker = Callable[[str, Hardware], nn.Module]


class MaskedAutoencoder(nn.Module):
    """Paints the masked patches of a grid from its visible ones.

    `make_linear` builds each large linear layer from its name, frozen or trainable.
    """

    def __init__(self, checkpoint: Checkpoint, hardware: Hardware, make_linear: LinearMaker) -> None:
        super().__init__()
        tensors, device = checkpoint.tensors, hardware.device
        self.canvas, self.fingerprint = canvas_of(checkpoint), checkpoint.fingerprint

        # The whole residual stream passes through "decoder_embed".
        float32_layers = ("decoder_embed",) + (_STEM if hardware.float32_stem else ())
        plain_products = (
            not hardware.float32_stem and device.type == "cpu" and hardware.dtype == torch.bfloat16
        )

        def linear(name: str) -> nn.Module:
            exact = name.startswith(float32_layers)
            return make_linear(name, replace(hardware, dtype=torch.float32) if exact else hardware)

        def parameter(name: str) -> nn.Parameter:
            return nn.Parameter(tensors[name].to(device, copy=True), requires_grad=False)

        def norm(name: str) -> nn.LayerNorm:
            layer = nn.LayerNorm(len(tensors[f"{name}.weight"]), _NORM_EPS, elementwise_affine=False)
            layer.weight, layer.bias = parameter(f"{name}.weight"), parameter(f"{name}.bias")
            return layer

        def block(name: str, heads: int) -> Block:
            with torch.device("meta"):  # every weight is replaced, so none is initialised
                layer = Block(len(tensors[f"{name}.norm1.weight"]), heads)
            layer.norm1, layer.norm2 = norm(f"{name}.norm1"), norm(f"{name}.norm2")
            for part in ("attn.qkv", "attn.proj", "mlp.fc1", "mlp.fc2"):
                layer.set_submodule(part, linear(f"{name}.{part}"))
            layer.attn = Attention(layer, plain_products)
            drop_idle_layers(layer)
            return layer

        def stack(name: str, heads: int) -> nn.ModuleList:
            return nn.ModuleList(block(f"{name}.{i}", heads) for i in range(count_blocks(tensors, name)))

        self.embed_weight, self.embed_bias = parameter("embed_weight"), parameter("embed_bias")
        self.cls_token, self.pos_embed = parameter("cls_token"), parameter("pos_embed")
        # Only weights for the pyramid have these. The second is for `blend`.
        self.caption_weight, self.step_weight = (
            parameter(name) if name in tensors else None for name in ("caption_weight", "step_weight")
        )
        self.blocks = stack("blocks", checkpoint.encoder_heads)
        self.norm = norm("norm")
        self.decoder_embed = linear("decoder_embed")
        self.mask_token, self.decoder_pos_embed = parameter("mask_token"), parameter("decoder_pos_embed")
        self.decoder_blocks = stack("decoder_blocks", checkpoint.decoder_heads)
        self.head_blocks = nn.ModuleList(
            GatedBlock(norm(f"{name}.norm"), linear(f"{name}.fc1"), linear(f"{name}.fc2"))
            for name in sorted(
                key.removesuffix(".norm.bias") for key in tensors if key.endswith(".norm.bias")
            )
        )
        self.decoder_norm = norm("decoder_norm")
        self.head_weight, self.head_bias = parameter("head_weight"), parameter("head_bias")
        self.eval()

    def forward(self, images: Tensor, grid: Grid, captions: Tensor | None = None) -> Tensor:
        """Paint the patch columns `grid.painted`.

        `images` is (batch, channels, height, width) and covers the visible patches. `captions` is
        (batch, features), for weights that read them. The result is (batch, maps, height, width).
        """
        patch, batch = self.canvas.patch, len(images)
        positions = self._positions(grid)
        seen = 1 + grid.rows * grid.visible
        cls_token, mask_token = self._tokens(captions)

        # Tokens run down each column in turn, so the visible ones and the painted ones are both slices.
        patches = images.to(positions.device).unflatten(3, (-1, patch)).unflatten(2, (-1, patch))
        patches = patches.permute(0, 4, 2, 1, 3, 5).flatten(3).flatten(1, 2)
        x = functional.linear(patches, self.embed_weight, self.embed_bias)
        x = torch.cat([cls_token.expand(batch, -1, -1), x], 1) + self.pos_embed[:, positions[:seen]]
        for block in self.blocks:
            x = block(x)

        x = self.decoder_embed(self.norm(x))
        x = torch.cat([x, mask_token.expand(batch, len(positions) - seen, -1)], 1)
        x = x + self.decoder_pos_embed[:, positions]
        last: Block = self.decoder_blocks[-1]
        for block in self.decoder_blocks[:-1]:
            x = block(x)
        painted = slice(1 + grid.rows * grid.painted.start, 1 + grid.rows * grid.painted.stop)
        x = x[:, painted] + last.attn(last.norm1(x), painted)
        x = x + last.mlp(last.norm2(x))
        for block in self.head_blocks:
            x = block(x)

        pixels = functional.linear(self.decoder_norm(x), self.head_weight, self.head_bias)
        pixels = pixels.view(batch, len(grid.painted), grid.rows, -1, patch, patch)
        return pixels.permute(0, 3, 2, 4, 1, 5).flatten(4).flatten(2, 3)

    def _tokens(self, captions: Tensor | None) -> tuple[Tensor, Tensor]:
        """The class token and the mask token. Captions enter through both, and so cost no patch."""
        if captions is None or self.caption_weight is None:
            return self.cls_token, self.mask_token
        embedded = functional.linear(captions.to(self.caption_weight.device), self.caption_weight)[:, None]
        width = self.cls_token.shape[-1]
        return self.cls_token + embedded[..., :width], self.mask_token + embedded[..., width:]

    def _positions(self, grid: Grid) -> Tensor:
        """Indices into the position embeddings: the class token, then the grid's patches."""
        side = self.canvas.side
        top = (side - grid.rows) // 2
        columns = range(grid.left, grid.left + grid.visible + grid.masked)
        cells = [1 + row * side + column for column in columns for row in range(top, top + grid.rows)]
        return torch.tensor([0, *cells], device=self.pos_embed.device)


def canvas_of(checkpoint: Checkpoint) -> Canvas:
    """The image that a checkpoint was trained on."""
    tensors = checkpoint.tensors
    pixels = math.gcd(tensors["embed_weight"].shape[1], len(tensors["head_bias"]))
    return Canvas(side=math.isqrt(tensors["pos_embed"].shape[1] - 1), patch=math.isqrt(pixels))
