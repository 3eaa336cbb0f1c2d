"""Find and read an MAE checkpoint, and reduce it to a grey-scale model with timm's layer names."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from .files import SOURCES, CheckpointError, locate, read_file

DEFAULT_CHECKPOINT = "facebook/vit-mae-base"
DEFAULT_REVISION = "25b184bea5538bf5c4c852c79d221195fdd2778d"
SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights"
TINY_CHECKPOINT = str(SHIPPED_WEIGHTS / "tiny")

_WAY_OUT = f"Use {DEFAULT_CHECKPOINT!r} or one of Meta's 'mae_visualize_vit_*.pth' files."
_HUB_TO_TIMM = {
    r"vit\.embeddings\.patch_embeddings\.projection": "patch_embed.proj",
    r"vit\.embeddings\.position_embeddings": "pos_embed",
    r"vit\.embeddings\.": "",
    r"vit\.encoder\.layer": "blocks",
    r"vit\.layernorm": "norm",
    r"^decoder\.": "",
    "decoder_layers": "decoder_blocks",
    "layernorm_before": "norm1",
    "layernorm_after": "norm2",
    r"attention\.attention": "attn",
    r"attention\.output\.dense": "attn.proj",
    r"intermediate\.dense": "mlp.fc1",
    r"output\.dense": "mlp.fc2",
}


@dataclass(frozen=True)
class Checkpoint:
    """The tensors of a grey-scale MAE, and what their shapes do not tell."""

    tensors: dict[str, Tensor]
    encoder_heads: int
    decoder_heads: int
    fingerprint: str

    def linear(self, name: str) -> tuple[Tensor, Tensor]:
        """A layer's weight and bias, with its low-rank update merged in."""
        weight = self.tensors[f"{name}.weight"]
        if f"{name}.up" in self.tensors:
            weight = weight.addmm(self.tensors[f"{name}.up"], self.tensors[f"{name}.down"])
        return weight, self.tensors[f"{name}.bias"]


def read_checkpoint(model_path: str, revision: str | None) -> Checkpoint:
    """Read a hub id, a folder in the hub's layout, or a `.pth` file in Meta's format."""
    if model_path.endswith(".pth") or Path(model_path).is_file():
        tensors, config = _read_meta_file(Path(model_path))
    else:
        tensors, config = _read_hub_layout(model_path, revision)
    if "decoder_pred.weight" not in tensors:
        raise CheckpointError(f"Checkpoint {model_path!r} has no decoder, so it cannot paint. {_WAY_OUT}")
    if config.get("norm_pix_loss"):
        raise CheckpointError(
            f"Checkpoint {model_path!r} was trained with norm_pix_loss, so it paints patches without "
            f"their brightness. {_WAY_OUT}"
        )
    if missing := _missing_tensors(tensors, config):
        raise CheckpointError(
            f"Checkpoint {model_path!r} is no whole MAE: it lacks {missing[0]!r}. {_WAY_OUT}"
        )
    # Meta's files do not record their heads: the base encoder has 12, every other stack 16.
    usual_heads = 12 if tensors["cls_token"].shape[-1] == 768 else 16
    return Checkpoint(
        tensors=_to_grey({name: tensor.float() for name, tensor in tensors.items()}),
        encoder_heads=config.get("num_attention_heads", usual_heads),
        decoder_heads=config.get("decoder_num_attention_heads", 16),
        fingerprint=fingerprint(tensors),
    )


def fingerprint(tensors: dict[str, Tensor]) -> str:
    """Identify weights by content. A sample of each tensor is enough: training changes them all."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].flatten()[:256].float().numpy().tobytes())
    return digest.hexdigest()[:16]


def _read_hub_layout(model_path: str, revision: str | None) -> tuple[dict[str, Tensor], dict]:
    if model_path == DEFAULT_CHECKPOINT and revision is None:
        revision = DEFAULT_REVISION  # a cached commit is read without any request
    config = read_file(locate(model_path, revision, "config.json"))
    stored = _tensors_in(read_file(locate(model_path, revision, "model.safetensors", "pytorch_model.bin")))
    tensors = {}
    for name, tensor in stored.items():
        for pattern, replacement in _HUB_TO_TIMM.items():
            name = re.sub(pattern, replacement, name)
        tensors[name] = tensor
    for name in [name for name in tensors if ".query." in name]:
        parts = [name.replace("query", part) for part in ("query", "key", "value")]
        if all(part in tensors for part in parts):
            tensors[name.replace("query", "qkv")] = torch.cat([tensors.pop(part) for part in parts])
    return tensors, config


def _read_meta_file(path: Path) -> tuple[dict[str, Tensor], dict]:
    if path.suffix in (".safetensors", ".json"):
        raise CheckpointError(f"Checkpoint {str(path)!r} is one file of a folder. {SOURCES}")
    stored = read_file(path)
    arguments = stored.get("args")
    config = arguments if isinstance(arguments, dict) else getattr(arguments, "__dict__", {})
    return _tensors_in(stored["model"] if isinstance(stored.get("model"), dict) else stored), config


def _tensors_in(stored: dict) -> dict[str, Tensor]:
    return {str(name): value for name, value in stored.items() if isinstance(value, Tensor)}


def count_blocks(tensors: dict[str, Tensor], stack: str) -> int:
    """The depth of "blocks" or "decoder_blocks"."""
    return 1 + max((int(name.split(".")[1]) for name in tensors if name.startswith(f"{stack}.")), default=0)


def _missing_tensors(tensors: dict[str, Tensor], config: dict) -> list[str]:
    layers = ["patch_embed.proj", "norm", "decoder_embed", "decoder_norm", "decoder_pred"]
    for stack, depth_key in [
        ("blocks", "num_hidden_layers"),
        ("decoder_blocks", "decoder_num_hidden_layers"),
    ]:
        for block in range(config.get(depth_key, count_blocks(tensors, stack))):
            parts = ["norm1", "attn.qkv", "attn.proj", "norm2", "mlp.fc1", "mlp.fc2"]
            layers += [f"{stack}.{block}.{part}" for part in parts]
    expected = [f"{layer}.{kind}" for layer in layers for kind in ("weight", "bias")]
    expected += ["cls_token", "mask_token", "pos_embed", "decoder_pos_embed"]
    return [name for name in expected if name not in tensors]


def _to_grey(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Fold the three equal input channels, and the mean of the three outputs, into the weights."""
    head = tensors.pop("decoder_pred.weight")
    tensors["embed_weight"] = tensors.pop("patch_embed.proj.weight").sum(1).flatten(1)
    tensors["embed_bias"] = tensors.pop("patch_embed.proj.bias")
    tensors["head_weight"] = head.unflatten(0, (-1, 3)).mean(1)
    tensors["head_bias"] = tensors.pop("decoder_pred.bias").unflatten(0, (-1, 3)).mean(1)
    return tensors
