"""The progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm.auto import tqdm

_PATIENCE_SECONDS = 3


@contextmanager
def progress_bar(
    progress: bool | str, total: int, title: str, unit: str
) -> Iterator[Callable[[int], object]]:
    """Yield what advances the bar. With "auto", it appears only once the work has turned out to be long."""
    if not progress or (progress == "auto" and total == 1):  # even a hidden bar slows a single forecast
        yield lambda _: None
        return
    delay = _PATIENCE_SECONDS if progress == "auto" else 0
    with tqdm(total=total, desc=title, unit=unit, delay=delay, leave=False, disable=False) as bar:
        yield bar.update
