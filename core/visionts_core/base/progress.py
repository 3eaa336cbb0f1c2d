"""The progress bar."""

from tqdm.auto import tqdm

_PATIENCE_SECONDS = 3


def progress_bar(progress: bool | str, total: int, title: str, unit: str) -> tqdm:
    """With "auto", the bar appears only once the work has turned out to be long."""
    delay = _PATIENCE_SECONDS if progress == "auto" else 0
    return tqdm(total=total, desc=title, unit=unit, delay=delay, disable=not progress, leave=False)
