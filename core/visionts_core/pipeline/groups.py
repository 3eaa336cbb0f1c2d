"""Run a step on groups of like tasks, which it can treat as the rows of one matrix."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.windows import stack_ends
from .task import Task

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


class Group:
    """Like tasks, which the steps update in place, and their values as the rows of a matrix."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = tasks

    @cached_property
    def windows(self) -> np.ndarray:
        """NaN pads the shorter rows on the left."""
        values = [task.values for task in self.tasks]
        return stack_ends(values, max(map(len, values)))

    def __setitem__(self, row: int, task: Task) -> None:
        if task.values is not self.tasks[row].values:
            self.windows[row, : -len(task.values)] = np.nan
            self.windows[row, -len(task.values) :] = task.values
        self.tasks[row] = task

    def split[Key: Hashable](self, step: Step[Key], keys: Sequence[Key]) -> None:
        """Apply a step to each part of the group whose keys are equal."""
        if len(set(keys)) == 1:
            step(self, keys[0])
        else:
            self.tasks = in_groups(step, self.tasks, keys)
            del self.windows


type Step[Key: Hashable] = Callable[[Group, Key], None]


def in_groups[Key: Hashable](step: Step[Key], tasks: Sequence[Task], keys: Iterable[Key]) -> list[Task]:
    """Apply `step(group, key)` to tasks of equal keys and similar lengths, and keep their order."""
    results, alike = list(tasks), defaultdict(list)
    for position, (task, key) in enumerate(zip(tasks, keys, strict=True)):
        alike[key, len(task.values).bit_length()].append(position)
    for (key, bits), members in alike.items():
        size = 1 + (_MATRIX_POINTS >> bits)
        for positions in (members[start : start + size] for start in range(0, len(members), size)):
            step(group := Group([tasks[each] for each in positions]), key)
            for position, task in zip(positions, group.tasks, strict=True):
                results[position] = task
    return results
