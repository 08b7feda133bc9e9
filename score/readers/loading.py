"""Stages everything that the user's paths hold, and gives each run a name of its own."""

from __future__ import annotations

import dataclasses
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ...common import files, remote
from ...common.columns import Record
from ...common.errors import InputError
from ...common.tables import SUFFIXES, format_of
from ...sql.catalog import literal
from . import guesses, mapping, plain
from .archive import stage_archive
from .base import Notes, Row
from .discover import Found, discover
from .gold_table import GOLD_ID, GoldTable
from .logs import log_readers
from .staging import Source, Stage

Paths = Sequence[str | os.PathLike[str]]

_MOST_UNREAD = 50  # files whose layouts are looked into for a hint
_ROW_FIELDS = [field.name for field in dataclasses.fields(Row)]


class Loader:
    def __init__(self, stage: Stage, columns: Mapping[str, str], sheet: str | None = None) -> None:
        self.stage = stage
        self.archives: dict[str, Path] = {}  # by run
        self._maps = mapping.checked(columns, {*plain.FIELDS, GOLD_ID})
        self._sheet = sheet
        self._golds: GoldTable | None = None
        self._plain_sources: list[int] = []
        self._unread: dict[Path, plain.NotPlainRowsError] = {}
        self._taken: set[str] = set()  # every run so far
        self._closed: set[str] = set()  # the runs that no more rows may join
        self._aliases: dict[str, str] = {}  # what this call renamed a run of plain rows to

    def take_golds(self, path: Path | None) -> None:
        """Before `load`: plain rows are to have their golds from this table."""
        if path is not None:
            self._golds = GoldTable(self.stage, path, self._maps, self._sheet)
            self._maps = self._golds.row_maps
        elif GOLD_ID in self._maps:
            raise InputError(f"--map {GOLD_ID} names a field of the file of golds. Give that with --gold.")

    def join_golds(self) -> None:
        if self._golds:
            self._golds.join(self._plain_sources)

    def unused_flags(self) -> Iterator[str]:
        """After `load`: warnings of the flags that nothing read had a use for."""
        notes = self.stage.notes
        if self._maps and not self._plain_sources:
            yield "--map was not used: it is for plain rows, not for runs or logs."
        if notes.log_filter and notes.log_filter not in notes.filters_read:
            yield f"--filter was not used: no lm-eval task here has a filter {notes.log_filter!r}."
        formats = (format_of(Path(source.name)) for source in self.stage.sources if source.sheet)
        if self._sheet and ".xlsx" not in formats:
            yield f"--sheet was not used: no workbook of rows or golds has a sheet {self._sheet!r}."

    def load(self, paths: Paths, *, apart: bool = False) -> list[str]:
        """Stage the paths and return the new runs. `apart` keeps them from joining a run already staged."""
        before, self._aliases, self._unread = set(self._taken), {}, {}
        if apart:
            self._closed |= before
        groups = discover(paths)
        names = _short_names([folder for found in groups for folder in found.archives], is_file=False)
        file_names = _short_names([path for found in groups for path in found.files], is_file=True)
        for found in groups:
            for folder in found.archives:
                run = self._unused(names[folder])
                stage_archive(self.stage, folder, run)
                self.archives[run] = folder
                self._closed.add(run)
                self._taken.add(run)
            unclaimed, given_up = self._stage_logs(found)
            for path in unclaimed:
                self._stage_plain(path, file_names[path], found.named)
            for path in unclaimed if found.named else ():
                if path in self._unread:
                    raise InputError(f"{self._unread[path]} {self._advice(path, paths)}".strip())
            for path in given_up if self._maps or self._golds else ():
                self._stage_plain(path, file_names[path], named=False)
        if self._taken == before:
            raise self._nothing_found(paths)
        return sorted(self._taken - before)

    def _nothing_found(self, paths: Paths) -> InputError:
        lines = [f"Found no generations to score in {', '.join(map(str, paths))}."]
        tables = [path for path, error in self._unread.items() if error.fields]
        likeliest = next((path for path in tables if self._unread[path].flags()), next(iter(tables), None))
        skipped = likeliest and f"Skipped {self._unread[likeliest]}"
        lines += [warning for warning in self.stage.notes.warnings if warning != skipped][:10]
        if likeliest:
            lines.append(f"{self._unread[likeliest]} {self._advice(likeliest, paths)}")
        return InputError("\n".join(lines))

    def _advice(self, path: Path, paths: Paths) -> str:
        """The file's fields, and a command: for all that was given, unless its files differ in layout."""
        error = self._unread[path]
        if not error.fields:
            return ""
        if path.is_relative_to(self.stage.scratch):
            return f"{error.fields}\n{guesses.advice_in_python(error.flags())}"
        compared = list(self._unread.items())[:_MOST_UNREAD]
        others = [other for other, each in compared if each.flags() not in ([], error.flags())]
        given = [str(path)] if others else list(map(remote.shown, paths))
        unlike = f"\n{others[0]} needs other flags, so give it alone." if others and error.flags() else ""
        return f"{error.fields}\n{guesses.advice(given, error.flags(), bool(self._golds))}{unlike}"

    def _stage_logs(self, found: Found) -> tuple[list[Path], list[Path]]:
        """Returns the files that no reader claimed, and those of readers that found no rows in them."""
        unclaimed, given_up = found.files, []
        for reader in log_readers():
            if not (claimed := reader.claim([path for path in unclaimed if path.is_file()])):
                continue
            taken = set(claimed)
            unclaimed = [path for path in unclaimed if path not in taken]
            outer, first_source = self.stage.notes, len(self.stage.sources)
            notes = dataclasses.replace(outer, provenance={}, logged=[])
            self.stage.insert("staged_rows", self._records(reader.read(claimed, notes)))
            given_up += claimed if len(self.stage.sources) == first_source else []
            names = self._separate(first_source, self._other_runs(first_source, notes), {})
            for run, provenance in notes.provenance.items():
                outer.provenance.setdefault(names.get(run, run), provenance)
            outer.logged += [dataclasses.replace(f, run=names.get(f.run, f.run)) for f in notes.logged]
        return unclaimed, given_up

    def _records(self, rows: Iterable[Row]) -> Iterator[Record]:
        source_ids: dict[str, int] = {}
        for row in rows:
            if row.source not in source_ids:
                source_ids[row.source] = self.stage.add_source(Source(row.source))
            record = {name: getattr(row, name) for name in _ROW_FIELDS}
            record["source_id"] = source_ids[row.source]
            record["options"] = [option.strip() for option in row.options] if row.options else None
            if row.option_logprobs:
                record["option_logprobs"] = list(map(repr, row.option_logprobs))  # JSON has no -inf
            yield record

    def _stage_plain(self, path: Path, name: str, named: bool) -> None:
        is_gold = self._golds and self._golds.path.resolve() == path.resolve()
        if not named and (is_gold or files.data_suffix(path) not in SUFFIXES):
            return
        first_source = len(self.stage.sources)
        try:
            plain.stage_plain_rows(
                self.stage,
                path,
                self._unused(name),
                self._maps,
                has_gold=bool(self._golds),
                sheet=self._sheet,
            )
        except plain.NotPlainRowsError as error:
            notes = self.stage.notes
            if len(self._unread) < _MOST_UNREAD or named:
                self._unread[path] = error.with_traceback(None)  # which would keep the file open
            (notes.warnings.append if path.stat().st_size else notes.cut_short)(f"Skipped {error}")
        else:
            self._plain_sources.append(first_source)
            warnings = self.stage.notes.warnings  # a tool's reader may have given up on it
            warnings[:] = [text for text in warnings if f"({path}): " not in text]
            self._aliases |= self._separate(first_source, set(), self._aliases)

    def _other_runs(self, first_source: int, notes: Notes) -> set[str]:
        """Runs in newly staged logs that clash, in a key or a setting, with the earlier run of their name."""
        if not self._taken:
            return set()
        keys = "select run, dataset, item, arm, variant, seed from staged_rows where source_id"
        overlap = f"select distinct run from ({keys} >= {first_source} intersect {keys} < {first_source})"
        others = {row["run"] for row in self.stage.catalog.records(overlap)}
        for run, provenance in notes.provenance.items():
            new, old = (
                provenance.get("engine", {}),
                self.stage.notes.provenance.get(run, {}).get("engine", {}),
            )
            if any(new[key] != old[key] for key in new.keys() & old.keys()):
                others.add(run)
        return others

    def _separate(self, first_source: int, others: set[str], aliases: Mapping[str, str]) -> dict[str, str]:
        """Note the newly staged runs, and rename any that has an earlier run's name but is not part of it."""
        new = f"source_id >= {first_source}"
        staged = self.stage.catalog.records(f"select distinct run from staged_rows where {new}")
        runs = {row["run"] for row in staged}
        clashing = runs & (others | self._closed)
        self._taken |= runs
        names = {}
        for run in sorted(clashing):
            names[run] = aliases.get(run) or self._unused(run)
            self._taken.add(names[run])
            self.stage.catalog.execute(
                f"update staged_rows set run = {literal(names[run])} where {new} and run = {literal(run)}"
            )
            self.stage.notes.warnings.append(
                f"Two runs are called {run}. The one in {self.stage.sources[first_source].name} is shown as "
                f"{names[run]}."
            )
        return names

    def _unused(self, name: str) -> str:
        candidate, number = name, 1
        while candidate in self._taken:
            number += 1
            candidate = f"{name} ({number})"
        return candidate


def _short_names(paths: Sequence[Path], *, is_file: bool) -> dict[Path, str]:
    """Each path's own name, with as many of its parents as tell it from the others."""
    full = {path: Path(os.path.normpath(path.absolute())) for path in paths}
    parts = {
        path: (*whole.parts[1:-1], files.data_stem(whole) if is_file else whole.name)
        for path, whole in full.items()
    }
    names: dict[Path, str] = {}
    for depth in range(1, 4):
        counts = Counter(part[-depth:] for part in parts.values())
        for path, part in parts.items():
            if path not in names and counts[part[-depth:]] == 1:
                names[path] = "/".join(part[-depth:])
    return {
        path: names.get(path, whole.name).encode(errors="replace").decode() for path, whole in full.items()
    }
