"""Run a step on groups of like tasks, which it can treat as the rows of one matrix."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ..base.windows import stack_ends
from .task import Task

Key = TypeVar("Key", bound=Hashable)

# The work is done on matrices of this many cells, which fit the CPU's cache.
_MATRIX_POINTS = 100_000


class Seasons(NamedTuple):
    """What a group of tasks shares. `cycles` may lie beside the period, and so may multiples of `week`.

    That is the longest whole cycle of the frequency, or 0 where no multiple is to be looked for.
    """

    period: int
    cycles: tuple[float, ...]
    steps: range
    week: int = 0


def in_groups(
    step: Callable[[list[Task], Key], list[Task]], tasks: Sequence[Task], keys: Iterable[Key]
) -> list[Task]:
    """Apply `step(group, key)` to tasks of equal keys and similar lengths, and keep their order."""
    results, alike = list(tasks), defaultdict(list)
    for position, (task, key) in enumerate(zip(tasks, keys, strict=True)):
        alike[key, len(task.values).bit_length()].append(position)
    for (key, bits), group in alike.items():
        size = 1 + (_MATRIX_POINTS >> bits)
        for positions in (group[start : start + size] for start in range(0, len(group), size)):
            for position, task in zip(positions, step([tasks[each] for each in positions], key), strict=True):
                results[position] = task
    return results


def windows_of(tasks: Sequence[Task]) -> np.ndarray:
    """The tasks' values as the rows of a matrix."""
    values = [task.values for task in tasks]
    return stack_ends(values, max(map(len, values)))
