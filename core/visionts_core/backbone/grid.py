"""The patches of the network's canvas."""

from typing import NamedTuple


class Canvas(NamedTuple):
    """A square of `side` x `side` patches, each `patch` pixels across."""

    side: int
    patch: int


class Grid(NamedTuple):
    """The patches that the network runs on: series with equal grids share a batch.

    The rows are centred on the canvas. From patch column `left` come `visible` columns, then `masked`
    ones. `painted` counts from `left` and holds the columns whose pixels are read.
    """

    rows: int
    left: int
    visible: int
    masked: int
    painted: range

    @property
    def tokens(self) -> int:
        return 1 + self.rows * (self.visible + self.masked)
