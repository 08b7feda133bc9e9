"""The runs' order under each parser, on the figures and items by which `steady report` ranks them."""

from __future__ import annotations

from collections.abc import Mapping

from ..report.ranking import group_runs
from ..report.sharing import narrow, share_items
from .session import AuditSession, Record


class Ranking:
    def __init__(self, session: AuditSession) -> None:
        self._session = session
        self._runs = sorted(session.known_runs())
        self._groups: list[list[str]] = []
        self._accuracy: dict[str, dict[str, float]] = {}  # by parser and run
        self.warnings: list[str] = []
        if len(self._runs) > 1:
            with session.catalog.temporarily():
                self._parts, exclusions = share_items(session, self._runs)
            self.warnings = [f"In the ranking of runs: {exclusion}" for exclusion in exclusions]

    def measure(self, parser: str) -> None:
        """`parser` is the session's current one."""
        if len(self._runs) < 2:
            return
        session = self._session
        rows = session.catalog.records(
            "select distinct run, dataset from audit_readings where parser = $1", [parser]
        )
        reached = {(row["run"], row["dataset"]) for row in rows}
        # `default` stands in on the kinds that a parser does not read, but nothing does for a missing log.
        enough = all if parser == "logged" else any
        with session.catalog.temporarily():
            if self.warnings:  # only then, since the responses are parsed again
                narrow(session, self._parts)
            self._groups = group_runs(session, self._runs, self._parts)
            self._accuracy[parser] = {
                row.run: row.accuracy
                for row in session.overall()
                if row.accuracy is not None
                and enough((row.run, part.dataset) in reached for part in row.parts)
            }

    def records(self) -> list[Record]:
        """One for each run and parser, in the first parser's order.

        `moved` is the places gained since the first parser, among the runs that both give a figure.
        """
        records = []
        for number, group in enumerate(self._groups, 1):
            figures = {
                parser: {run: found[run] for run in group if run in found}
                for parser, found in self._accuracy.items()
            }
            first = next(iter(figures.values()))
            for run in sorted(group, key=lambda run: (-first.get(run, -1), run)):
                for parser, found in figures.items():
                    both = first.keys() & found.keys()
                    before, after = (_rank(run, {key: each[key] for key in both}) for each in (first, found))
                    records.append(
                        {
                            "run": run,
                            "parser": parser,
                            "group": number,
                            "accuracy": found.get(run),
                            "rank": _rank(run, found),
                            "moved": before - after if before and after else None,
                        }
                    )
        return records


def _rank(run: str, accuracy: Mapping[str, float]) -> int | None:
    if run not in accuracy or len(accuracy) < 2:
        return None
    return 1 + sum(other > accuracy[run] for other in accuracy.values())
