"""Check parameters once, at the boundary, with errors that quote the value at fault."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

MAX_HORIZON = 1_000_000
MAX_PERIOD = 100_000
MAX_RESULT = 1_000_000_000


def check_count(name: str, value: object, limit: float = math.inf) -> int:
    """A whole number from 1 to `limit`."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or (count := int(value)) < 1:  # type: ignore[call-overload]
        raise ValueError(f"{name} must be a positive integer, not {value!r}.")
    if count > limit:
        raise ValueError(f"{name}={count} is past the limit of {limit:,}.")
    return count


def check_positive(name: str, value: object, limit: float = math.inf) -> None:
    """A finite number above zero, and at most `limit`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}.")
    if float(value) > limit:
        raise ValueError(f"{name} must be at most {limit}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """One of `choices`."""
    if not isinstance(value, str | bool | np.bool_) or value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}.")


def check_period(name: str, value: object) -> int | None:
    """A period, or None for "auto"."""
    if isinstance(value, str):
        if value != "auto":
            raise ValueError(f"{name} must be 'auto' or a positive integer, not {value!r}.")
        return None
    return check_count(name, value, MAX_PERIOD)


def check_levels(name: str, value: ArrayLike) -> np.ndarray:
    """Quantile levels, in the order given."""
    levels = np.atleast_1d(value)
    if (
        levels.dtype.kind != "f"
        or levels.ndim != 1
        or not levels.size
        or not ((levels > 0) & (levels < 1)).all()
    ):
        raise ValueError(f"{name} must be numbers strictly between 0 and 1, not {value!r}.")
    return levels.astype(np.float64)


def check_result_size(shape: tuple[int, ...]) -> None:
    """Refuse a result of this shape if it is past the limit, before any of it is allocated."""
    if (size := math.prod(map(int, shape))) > MAX_RESULT:
        sides = " x ".join(f"{each:,}" for each in shape)
        raise ValueError(
            f"The result would hold {sides} values ({8 * size // 10**9:,} GB), past the limit of "
            f"{MAX_RESULT:,}. Ask for fewer series, steps, levels or samples in one call."
        )


def allocate(shape: tuple[int, ...]) -> np.ndarray:
    """An empty result, if it is within the limit."""
    check_result_size(shape)
    return np.empty(shape)


def check_bounds(name: str, value: object) -> tuple[float | None, float | None]:
    """A lower and an upper bound, either of which may be None."""
    pair = (None, None) if value is None else value
    sides = list(pair) if isinstance(pair, tuple | list | np.ndarray) else []
    given = [side for side in sides if side is not None]
    if len(sides) != 2 or not all(isinstance(side, Real) and not math.isnan(side) for side in given):
        raise ValueError(f"{name} must be (lower, upper), each a number or None, not {value!r}.")
    lower, upper = (None if side is None else float(side) for side in sides)
    if (-math.inf if lower is None else lower) >= (math.inf if upper is None else upper):
        raise ValueError(f"{name} must have its lower bound below its upper one, not {value!r}.")
    return lower, upper


def map_checked[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, but after a ValueError it tries the other items too, so that one error names them all."""
    faults: dict[str, None] = {}
    for item in items:
        try:
            result = function(item)
        except ValueError as error:
            faults[str(error)] = None
        if not faults:
            yield result
    if faults:
        raise ValueError(" ".join(faults))
