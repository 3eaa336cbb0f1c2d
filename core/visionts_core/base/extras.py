"""Say which extra to install when an optional dependency is absent."""

from importlib.util import find_spec


def require(extra: str, *modules: str) -> None:
    """Raise an ImportError that names `extra` unless all `modules` are installed."""
    for module in modules:
        if find_spec(module) is None:
            raise ModuleNotFoundError(
                f'{module} is not installed. Install the extra: pip install "visionts-forecaster[{extra}]"',
                name=module,
            )
