"""Forecast any number of histories, a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from ..backbone.network import MaskedAutoencoder
from ..base.progress import progress_bar
from ..data.histories import History
from ..distribution.marginals import Distribution
from .infer import forecast, on_horizon
from .prepare import prepare
from .presets import Preset
from .task import Task


@dataclass(frozen=True)
class Runner:
    """A preset, the way to its network, and how to feed that."""

    preset: Preset
    load: Callable[[], MaskedAutoencoder]
    tokens: int
    batch_size: int | None
    progress: bool | str

    def blocks(
        self, histories: Iterable[History], count: int, horizon: int
    ) -> Iterator[tuple[slice, list[Task], Distribution]]:
        """For each block of `count` histories: its rows, its tasks and their marginal forecasts."""
        blocks = prepare(histories, horizon, self.preset)
        blocks = chain([next(blocks)], blocks)  # bad input fails before any download
        network, done = self.load(), 0
        with progress_bar(self.progress, count, "Forecasting", "series") as advance:
            for tasks in blocks:
                result = forecast(tasks, self.preset, network, self.tokens, self.batch_size, advance)
                yield slice(done, done + len(tasks)), *on_horizon(tasks, result)
                done += len(tasks)
