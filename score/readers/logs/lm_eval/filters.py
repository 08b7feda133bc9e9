"""lm-eval logs each response once for each of its task's filters. One filter's records are read."""

from __future__ import annotations

from collections import Counter, defaultdict

from .....common.errors import InputError
from ...base import Notes
from ..values import Record, first_text, mapping
from .tasks import TaskLog


def filtered_records(log: TaskLog, notes: Notes) -> list[tuple[int, Record]]:
    """Those of the filter that the user named, or of the first. Sets `log.filter`."""
    by_filter = _by_filter(log, notes)
    names = list(by_filter)
    if len(names) > 1 and notes.log_filter not in (None, *names):
        raise InputError(
            f"{log.source}: {log.task} has no filter {notes.log_filter!r}. Give --filter one of "
            f"{', '.join(names)}, or score this task apart."
        )
    log.filter = notes.log_filter if notes.log_filter in names else next(iter(names), None)
    notes.filters_read.add(log.filter)
    if len(names) > 1 and notes.log_filter is None:
        notes.warnings.append(
            f"{log.source}: logged answers are those of filter {names[0]}, not {', '.join(names[1:])}. "
            "--filter NAME picks another."
        )
    return by_filter.get(log.filter or "", [])


def _by_filter(log: TaskLog, notes: Notes) -> dict[str, list[tuple[int, Record]]]:
    """Older versions do not name the filter, but start the ids over for each, in the configured order."""
    listed = log.config.get("filter_list")
    configured = [first_text(mapping(each), "name") for each in listed] if isinstance(listed, list) else []
    by_filter: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    times_seen = Counter[str]()
    for line, record in log.records(notes):
        doc_id = str(record.get("doc_id"))
        place = times_seen[doc_id]
        times_seen[doc_id] += 1
        name = first_text(record, "filter") or next(iter(configured[place:]), None) or f"#{place + 1}"
        by_filter[name].append((line, record))
    return by_filter
