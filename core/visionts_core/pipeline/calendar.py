"""Search the dates of many histories at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..data.histories import known_part
from ..data.holidays import holidays_in
from ..effects.calendar import calendar_columns
from ..effects.columns import Column
from ..effects.units import Units
from .task import Task

# Histories are searched together up to this many years in all, which fit the CPU's cache.
_BATCH_YEARS = 200


def calendars_of(tasks: Sequence[Task], whole: bool) -> Iterator[tuple[int, list[Column], list[Column]]]:
    """The position of each dated task, and the columns of its events and its holidays over its timeline.

    The tasks share their holidays. Unless the `whole` calendar is asked for, the events are those holidays.
    """
    alike: dict[tuple[float, range], dict[int, Units]] = defaultdict(dict)
    for row, task in enumerate(tasks):
        if (timeline := task.timeline) is not None:
            values = known_part(timeline.values, task.history.name, len(timeline.values))[0]
            units = Units(values, timeline.days[-len(values) - task.steps.stop :], timeline.step_days)
            alike[units.step_days, units.years][row] = units
    for (_, years), members in alike.items():
        holidays, size = holidays_in(tasks[0].history.holidays, years), 1 + _BATCH_YEARS // len(years)
        rows = list(members)
        for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
            found = calendar_columns([members[row] for row in batch], holidays, not whole)
            yield from ((row, *columns) for row, columns in zip(batch, found, strict=True))
