"""What the sktime and darts estimators both need: their parameters turned into calls on the core."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .data.multivariate import MultivariateSeries, covariates_of, histories_of
from .model import VisionTS

_MODEL_KEYWORDS = list(inspect.signature(VisionTS).parameters)
_DATA_KEYWORDS = {"self", "series", "future_covariates", "past_covariates"}
_FINETUNE_KEYWORDS = [
    key for key in inspect.signature(VisionTS.finetune).parameters if key not in _DATA_KEYWORDS
]


def model_from(parameters: Mapping[str, Any], directory: str, finetuned_weights: bytes | None) -> VisionTS:
    """The core model for an estimator that was made in `directory`. It is cheap, so none is stored."""
    model = VisionTS(**{key: parameters[key] for key in _MODEL_KEYWORDS})
    model._directory, model.finetuned_weights = directory, finetuned_weights
    return model


def finetune_weights(
    model: VisionTS, several: Sequence[MultivariateSeries], options: object, **defaults: Any
) -> bytes | None:
    """Fine-tune with an estimator's `finetune` dict, whose entries win over `defaults`."""
    if not isinstance(options, dict) or not set(options) <= set(_FINETUNE_KEYWORDS):
        raise ValueError(
            f"finetune must be None or a dict with keys among {_FINETUNE_KEYWORDS}, not {options!r}."
        )
    keywords: dict[str, Any] = defaults | options
    keywords["random_state"] = to_seed(keywords["random_state"])
    return model.finetune(histories_of(several), **covariates_of(several), **keywords).finetuned_weights


def to_seed(random_state: object) -> int:
    """A plain integer for a `random_state`, which pickles safely: fresh entropy if it is None."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**63))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, int | np.integer) and random_state >= 0:
        return int(random_state)
    raise ValueError(f"random_state must be None, a RandomState or an integer from 0, not {random_state!r}.")
