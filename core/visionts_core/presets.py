"""The presets: each is a few rules and numbers for the one pipeline."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from .checks import check_choice, check_count, check_positive
from .geometry import Canvas, Geometry, Problem, plan_compact, plan_paper, plan_tuned
from .normalise import Normalised, by_moments, by_recent_level, softened
from .period import PeriodRule

Plan = Callable[[Problem, Canvas, int | None, float], Geometry]


@dataclass(frozen=True)
class Preset:
    """How histories become images. An `adapted` preset runs with the shipped adapter and gives quantiles."""

    plan: Plan
    period_rule: PeriodRule
    normalise: Callable[[np.ndarray, np.ndarray, Geometry, float], Normalised] = by_moments
    norm_const: float = 0.4
    align_const: float = 0.4
    interpolation: str = "bilinear"
    antialias: bool = False
    context_length: int | None = None
    nonnegative: bool = False
    adapted: bool = False
    finetuned_plan: Plan | None = None

    def finetuned(self) -> Self:
        """The preset that fine-tuned weights are trained for, and run with."""
        return replace(self, plan=self.finetuned_plan or self.plan)


PRESETS = {
    "paper": Preset(plan_paper, PeriodRule(points=1000)),
    "compact": Preset(
        plan_compact,
        PeriodRule(),
        by_recent_level,
        antialias=True,
        # The untrained MAE gains from averaging many periods. Training needs to see the latest ones.
        finetuned_plan=partial(plan_compact, periods=16),
    ),
    "tuned": Preset(
        plan_tuned,
        PeriodRule(least=0.0, caution=0.3, margin=1.0, repeats=24),
        softened,
        norm_const=0.5,
        antialias=True,
        nonnegative=True,
        adapted=True,
    ),
}


def customise(
    name: str,
    context_length: int | None,
    norm_const: float | None,
    align_const: float | None,
    interpolation: str,
    nonnegative: bool | str,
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
        if preset.adapted and (key == "align_const" or value != getattr(preset, key)):
            raise ValueError(
                f"The {name!r} preset was not trained for {key}={value!r}. Leave {key} at its default, "
                "or use preset='compact' or 'paper'."
            )
    if context_length is not None:
        changes["context_length"] = check_count("context_length", context_length)
    if nonnegative != "auto":
        changes["nonnegative"] = nonnegative
    return replace(preset, **changes)


def gives_quantiles(name: object) -> bool:
    """Whether a preset of this name exists and is probabilistic."""
    return any(name == key and preset.adapted for key, preset in PRESETS.items())
