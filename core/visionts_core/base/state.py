"""Pickles that outlive the release that wrote them."""

import inspect
from collections.abc import MutableMapping
from typing import Any

# Raise it whenever an estimator gains a keyword or an attribute. Version 1 did not record itself.
STATE_VERSION = 2


class VersionedState:
    """Marks an estimator's pickles with a version, and brings older ones up to date.

    A keyword that an older state lacks gets its default. A new attribute needs a default on the class.
    """

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"state_version": STATE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        version = vars(self).pop("state_version", 1)
        if version > STATE_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved with state version {version}, and this release reads "
                f"up to {STATE_VERSION}. Upgrade visionts-forecaster."
            )
        if version < STATE_VERSION:
            for name, default in _keyword_defaults(type(self)).items():
                self._keywords().setdefault(name, default)

    def _keywords(self) -> MutableMapping[str, Any]:
        """Where the constructor's arguments are kept."""
        return vars(self)


def _keyword_defaults(estimator: type) -> dict[str, Any]:
    """Those of our own constructor, also for a user's subclass."""
    ours = next(each for each in estimator.__mro__ if VersionedState in each.__bases__)
    keywords = inspect.signature(vars(ours)["__init__"]).parameters.values()
    return {each.name: each.default for each in keywords if each.default is not each.empty}
