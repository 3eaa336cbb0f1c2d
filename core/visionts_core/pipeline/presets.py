"""The presets: each is a few rules and numbers for the one pipeline."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from ..backbone.adapters import adapter_with
from ..backbone.deltas import MISMATCH, metadata_of
from ..backbone.grid import Canvas
from ..base.checks import check_choice, check_count, check_positive
from ..imaging.geometry import Geometry, Problem, plan_compact, plan_paper, plan_pyramid, plan_tuned
from ..imaging.normalise import Normalised, by_asinh, by_moments, by_recent_level
from ..seasonality.period import PeriodRule

Plan = Callable[[Problem, Canvas, int | None, float], Geometry]
_ADAPTER_PLANS: dict[str, Plan] = {"folded": plan_tuned, "pyramid": plan_pyramid}


@dataclass(frozen=True)
class Preset:
    """How histories become images, and which weights paint them.

    `picture` is "folded" or "pyramid". The rules from `normalise` to `antialias` are for the first.
    Without `all_effects`, only the effects that a user asks for are taken out.
    """

    name: str
    plan: Plan
    period_rule: PeriodRule
    normalise: Callable[[np.ndarray, np.ndarray, Geometry, float], Normalised] = by_moments
    norm_const: float = 0.4
    align_const: float = 0.4
    interpolation: str = "bilinear"
    antialias: bool = False
    context_length: int | None = None
    nonnegative: bool = False
    infers_bounds: bool = False
    bounds: tuple[float | None, float | None] = (None, None)
    adapter: str | None = None
    picture: str = "folded"
    probabilistic: bool = False
    loss: Literal["squared", "pinball"] = "squared"
    all_effects: bool = False
    float32_stem: bool = True
    finetuned_plan: Plan | None = None

    def finetuned(self) -> Self:
        """The preset that fine-tuned weights are trained for, and run with."""
        return replace(self, plan=self.finetuned_plan or self.plan)

    def beneath(self, finetuned_weights: bytes) -> Self:
        """This preset as it was when these weights were fine-tuned, on the adapter of that time."""
        metadata = metadata_of(finetuned_weights)
        if metadata.get("preset", self.name) != self.name:
            raise ValueError(f"{MISMATCH} They were trained with preset={metadata['preset']!r}.")
        if self.adapter is None:
            return self.finetuned()
        adapter, picture = adapter_with(metadata["base"])
        if not adapter.startswith(self.name):
            raise ValueError(MISMATCH)
        return replace(self, adapter=adapter, picture=picture, plan=_ADAPTER_PLANS[picture])


_TUNED = Preset(
    "tuned",
    plan_pyramid,
    PeriodRule(least=0.0, chance=0.3, margin=1.0, repeats=24, first_repeat=True),
    by_asinh,
    norm_const=0.5,
    antialias=True,
    infers_bounds=True,
    adapter="tuned-2",
    picture="pyramid",
    probabilistic=True,
    loss="pinball",
    all_effects=True,
    float32_stem=False,
)
PRESETS = {
    "paper": Preset("paper", plan_paper, PeriodRule(points=1000, strict=False)),
    "compact": Preset(
        "compact",
        plan_compact,
        PeriodRule(),
        by_recent_level,
        antialias=True,
        # The untrained MAE gains from averaging many periods. Training needs to see the latest ones.
        finetuned_plan=partial(plan_compact, periods=16),
    ),
    "tuned": _TUNED,
    "small": replace(_TUNED, name="small", adapter="small-1"),
}


def customise(
    name: str,
    context_length: int | None,
    norm_const: float | None,
    align_const: float | None,
    interpolation: str,
    nonnegative: bool | str,
    bounds: tuple[float | None, float | None] | None = None,
) -> Preset:
    """A preset with the user's values in place of its own."""
    check_choice("preset", name, PRESETS)
    check_choice("interpolation", interpolation, ["bilinear", "bicubic", "nearest"])
    check_choice("nonnegative", nonnegative, ["auto", True, False])
    preset = PRESETS[name]
    changes: dict[str, Any] = {"interpolation": interpolation}
    for key, value, limit in [("norm_const", norm_const, 100), ("align_const", align_const, 1)]:
        if value is not None:
            check_positive(key, value, limit)
            changes[key] = value
    for key, value in changes.items():
        if preset.adapter and (key == "align_const" or value != getattr(preset, key)):
            raise ValueError(
                f"The {name!r} preset was not trained for {key}={value!r}. Leave {key} at its default, "
                "or use preset='compact' or 'paper'."
            )
    if context_length is not None:
        changes["context_length"] = check_count("context_length", context_length)
    if nonnegative != "auto":
        changes |= {"nonnegative": nonnegative, "infers_bounds": preset.infers_bounds and nonnegative}
    return replace(preset, bounds=bounds or (None, None), **changes)


def gives_quantiles(name: object) -> bool:
    """Whether a preset of this name exists and is probabilistic."""
    return any(name == key and preset.probabilistic for key, preset in PRESETS.items())
