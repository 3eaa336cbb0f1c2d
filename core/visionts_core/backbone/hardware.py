"""Choose the device, and the precision of the matrix products on it."""

from dataclasses import dataclass

import torch

DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


@dataclass(frozen=True)
class Hardware:
    """Where the network runs. `dtype` applies to matrix products; all else stays in float32.

    With `float32_stem` so do the first blocks, where the ImageNet weights magnify any rounding.
    """

    device: torch.device
    dtype: torch.dtype
    float32_stem: bool = False

    @property
    def tokens_per_batch(self) -> int:
        """Enough to keep the matrix units busy; on a CPU, few enough to stay in its cache."""
        return 1536 if self.device.type == "cpu" else 65_536


def choose_hardware(device: str, dtype: str, float32_stem: bool = False) -> Hardware:
    """Resolve "auto", and refuse a device that this machine lacks."""
    chosen = _choose_device(device)
    return Hardware(chosen, _native_dtype(chosen) if dtype == "auto" else DTYPES[dtype], float32_stem)


def _choose_device(name: str) -> torch.device:
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    counts = {"cuda": gpus, "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    present = [kind for kind, count in counts.items() if count]
    device = torch.device(present[0] if name == "auto" else name)
    if (device.index or 0) >= counts[device.type]:
        raise ValueError(f"device={name!r} is not available on this machine. Use 'auto' or one of {present}.")
    return device


def _native_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        # float16 has the tensor cores' speed on every card since Volta, and three bits more than bfloat16.
        return torch.float16 if torch.cuda.get_device_capability(device) >= (7, 0) else torch.float32
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():  # true of every CPU with AMX too
        return torch.bfloat16
    return torch.float32
