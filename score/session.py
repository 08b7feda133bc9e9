"""A scoring session: generations loaded once, then parsed and measured as often as needed."""

from __future__ import annotations

import functools
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import duckdb

from ..common.encoding import decoding
from ..common.errors import InputError
from ..sql import catalog as sql
from . import builders, database, export, scope
from .decide import pairing
from .grading.explain import Change, Explanation, explain, try_rule
from .grading.parsers import ParserLike, find_parser
from .grading.rules import Rules, provide_macros, read_rules
from .metrics import caveats
from .metrics.decoding import filtered_rows, sampled_arms
from .metrics.labels import Classification, dominant_labels, read_classifications
from .metrics.permutation import build_permutation_tests
from .metrics.results import ArmCalibration, Overall, Part, Result, Scores, Variant
from .metrics.stability import Stability, read_stability
from .readers import frames
from .readers.base import Notes
from .readers.loading import Loader
from .readers.staging import Stage
from .readers.validation import validate

PathLike = str | os.PathLike[str]
Table = Any  # a pandas or Polars frame, an Arrow table, or a list of dicts

VIEWS = (
    *("generations", "prompts", "graded", "candidates", "unparsed_rows"),
    *("item_scores", "results", "missing_rows"),
)


class Session:
    """Generations from archives, plain rows or other tools' logs, in a private DuckDB database.

    `columns` is `--map`, ours to theirs, and `gold` is `--gold`. With `apart`, runs under different
    paths are never joined, whatever their names, and `runs_by_path` says which came from where. A list
    of paths among the paths counts as one.
    """

    def __init__(
        self,
        paths: PathLike | Table | Sequence[PathLike | Table],
        *,
        parser: ParserLike | None = None,
        profile: str | None = None,
        columns: Mapping[str, str] | None = None,
        repeats_as_seeds: bool = False,
        skip_bad_rows: bool = False,
        apart: bool = False,
        encoding: str | None = None,
        log_filter: str | None = None,
        gold: PathLike | Table | None = None,
        sheet: str | None = None,
        rules: Rules = (),
    ) -> None:
        if profile not in (None, "lm-eval"):
            raise InputError(f"There is no profile {profile!r}. The only one is lm-eval.")
        self._profile = profile
        self._rules = read_rules(rules)
        self._parser = find_parser(parser or profile or "default", self._rules)
        if self._rules:
            self._require_default()
        self._scratch = tempfile.TemporaryDirectory(prefix="steady-")
        self.catalog = sql.Catalog(database.connect(Path(self._scratch.name)))
        notes = Notes(skip_bad_rows, log_filter=log_filter, verdicts_suffice=self._parser.name == "logged")
        self._stage = Stage(self.catalog, Path(self._scratch.name), notes)
        try:
            self._loader = Loader(self._stage, columns or {}, sheet)
            self._provide()
            tables = Path(self._scratch.name, "tables")
            with decoding(encoding, notes.warnings.append), frames.named_as_given(tables, notes):
                self._loader.take_golds(None if gold is None else frames.as_path(gold, tables, "golds"))
                self.runs_by_path = self._load(frames.as_paths(paths, tables, "table"), apart)
                validate(self._stage, repeats_as_seeds=repeats_as_seeds)
            self._apply_profile()
        except BaseException:
            self.close()
            raise

    @property
    def provenance(self) -> Mapping[str, Mapping[str, Any]]:
        """By run: an archive's manifest, or what another tool's log says of the model and settings."""
        return self._stage.notes.provenance

    @property
    def reading_warnings(self) -> list[str]:
        """What was inferred or skipped while reading."""
        return list(self._stage.notes.warnings)

    @property
    def skipped_rows(self) -> int:
        """How many bad rows `skip_bad_rows` passed over."""
        return len(self._stage.notes.bad_rows)

    @property
    def unfinished_sources(self) -> list[str]:
        """Signs that a file or log was cut short, where `missing` cannot count the rows."""
        return list(dict.fromkeys(self._stage.notes.unfinished))

    @property
    def archives(self) -> Mapping[str, Path]:
        """The folder of each run that `steady generate` made."""
        return self._loader.archives

    @property
    def parser(self) -> str:
        return self._parser.name

    def known_runs(self, runs: Sequence[str] | None = None) -> Sequence[str]:
        """`runs`, if they all exist, or all runs if none is named."""
        known = list(dict.fromkeys(run for group in self.runs_by_path for run in group))
        if unknown := [run for run in runs or () if run not in known]:
            raise InputError(f"There is no run called {unknown[0]!r}. The runs are: {', '.join(known)}.")
        return runs or known

    def use_parser(self, parser: ParserLike) -> None:
        """Read the responses again with another parser."""
        self._parser = find_parser(parser, self._rules)
        self.catalog.outdate("parsed")

    def explain(self, row_id: int) -> Explanation:
        """The candidates that `default` finds in one row's response, and where the model was thinking."""
        return explain(self.catalog, [row_id])[row_id]

    def try_rule(self, pattern: str) -> list[Change]:
        """The rows that one more rule would read otherwise. The session's results stay as they are."""
        self._require_default()
        return try_rule(self.catalog, pattern)

    def results(self, *, by_category: bool = False, average: str | None = None) -> list[Result]:
        """One result for each run, dataset and arm, or for each category of one."""
        with self.grouped(by_category=by_category, average=average):
            return [self._result(row) for row in self.catalog.records("select * from results")]

    def overall(self, *, average: str | None = None) -> list[Overall]:
        """One row for each run, across its datasets and arms."""
        with self.grouped(average=average):
            rows = self.catalog.records("select * from overall_results")
        return [
            Overall(**{**row, **{key: [Part(**part) for part in row[key]] for key in ("parts", "left_out")}})
            for row in rows
        ]

    def calibration(self) -> list[ArmCalibration]:
        """One record for each run, dataset and arm whose rows have confidences or log-probabilities."""
        if not self.catalog.records(sql.text("any_crs_rows.query")):
            return []
        return [ArmCalibration(**row) for row in self.catalog.records("select * from arm_calibration")]

    def classifications(self) -> list[Classification]:
        """Accuracy by label, macro-F1 and confusion, for each arm whose items all offer the same options."""
        return read_classifications(self.catalog)

    def stability(self, *, by_category: bool = False, average: str | None = None) -> list[Stability]:
        """Position bias, the split of items and the majority vote, one record for each result."""
        with self.grouped(by_category=by_category, average=average):
            return read_stability(self.catalog)

    def keep_shared(
        self, runs: Sequence[str] | None = None, *, every_run: bool = True
    ) -> list[pairing.Exclusion]:
        """From now on, count only `runs` and the conditions and items that they share. Returns what goes.

        Each call starts again from all rows. Without `every_run`, an arm that only some runs have stays,
        with what those runs share. Call this before asking for figures, or the responses are parsed twice.
        """
        scope.share(self.catalog, self.known_runs(runs), every_run=every_run)
        return pairing.read_exclusions(self.catalog)

    def differences(
        self, pairs: Sequence[tuple[str, str]], *, average: str | None = None
    ) -> list[pairing.Difference]:
        """For each pair of runs (A, B), B minus A in each dataset and arm of both, and then overall.

        Items are paired by id alone, so call `keep_shared` first.
        """
        self.known_runs([run for pair in pairs for run in pair])
        with self.grouped(average=average):
            return pairing.read_differences(self.catalog, pairs)

    def warnings(self, *, average: str | None = None) -> list[str]:
        """What was inferred or skipped while reading, and whatever weakens the figures."""
        notes = self._stage.notes
        found = [*notes.warnings, *caveats.caveats(self.catalog, self.parser)]
        found += [*sampled_arms(self.provenance, self.results), *filtered_rows(self.catalog)]
        with self.grouped(average=average):
            found += caveats.parser_caveats(self.catalog, self.parser)
        found += self._parser.warnings
        found += dominant_labels(self.classifications())
        # A log's own figures rest on all its rows.
        if notes.logged and self._profile is None and not self._leaves_out_unshared():
            found += caveats.differences_from_logs(self.results(), notes.logged)
        for row in self.catalog.records("select distinct kind from arm_items order by kind"):
            if row["kind"] not in self._parser.queries:
                found.append(
                    f"The parser {self.parser} does not read {row['kind']} answers, so default read those."
                )
        return list(dict.fromkeys(found))

    def scores(self, *, by_category: bool = False, average: str | None = None) -> Scores:
        results = self.results(by_category=by_category, average=average)
        overall = self.overall(average=average)
        warnings = self.warnings(average=average)
        return Scores(results, overall, self.calibration(), warnings, self.classifications())

    @contextmanager
    def grouped(self, *, by_category: bool = False, average: str | None = None) -> Iterator[None]:
        """Within this, the catalog's tables of results are grouped and averaged so."""
        if average not in (None, "micro", "macro"):
            raise InputError(f"The average is micro or macro, not {average!r}.")
        with self.catalog.temporarily():
            self.catalog.fill("settings", [(by_category, average)])
            yield

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """A query over the views in docs/sql.md. The relation is valid until the session closes.

        Of several statements the last gives the result, which is None if it is one that has no rows.
        """
        return cast(duckdb.DuckDBPyRelation, self.catalog.relation(query, VIEWS))

    def write_rows(self, path: PathLike, *, with_text: bool = False) -> None:
        """Write every graded row to a .jsonl, .csv or .parquet file, with its texts if asked."""
        path = Path(path)
        sources = (Path(source.name) for source in self._stage.sources)
        in_archive = any(
            path.resolve().is_relative_to(run.resolve()) for run in self._loader.archives.values()
        )
        if path.exists() and (
            in_archive or any(source.exists() and path.samefile(source) for source in sources)
        ):
            raise InputError(f"{path}: it is being scored, and would be overwritten. Choose another name.")
        export.write_rows(self.catalog, path, with_text)

    def close(self) -> None:
        with suppress(duckdb.ConnectionException):  # closed already
            self.catalog.connection.interrupt()  # after Ctrl-C, closing would wait for the query
        self.catalog.connection.close()
        self._scratch.cleanup()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_default(self) -> None:
        if self.parser != "default":
            raise InputError(f"--rule adds to the default parser, and cannot be used with {self.parser}.")

    def _load(self, paths: Sequence[PathLike | list[PathLike]], apart: bool) -> list[list[str]]:
        self.catalog.require("staged_rows", "staged_items", "staged_conditions")
        groups = [path if isinstance(path, list) else [path] for path in paths]
        groups = groups if apart else [[path for each in groups for path in each]]
        runs = [self._loader.load(group, apart=apart) for group in groups]
        self._loader.join_golds()
        self._stage.notes.warnings += self._loader.unused_flags()
        return runs

    def _leaves_out_unshared(self) -> bool:
        return bool(self.catalog.records("from chosen_runs") and pairing.read_exclusions(self.catalog))

    def _provide(self) -> None:
        catalog = self.catalog
        catalog.provide("out_of_scope", lambda: scope.build_out_of_scope(catalog))
        catalog.provide("parsed", lambda: builders.parsed(catalog, self._parser))
        catalog.provide("graded", lambda: builders.graded(self._stage))
        catalog.fill("added_rules", [(rule,) for rule in self._rules])
        provide_macros(catalog)
        for name in builders.SHORTCUTS:
            catalog.provide(name, functools.partial(builders.unless_needless, catalog, name))
        catalog.provide("permutation_tests", lambda: build_permutation_tests(catalog))
        catalog.fill("settings", [(False, None)])
        catalog.provide("staged_prompts", lambda: builders.staged_prompts(self._stage, self.archives))
        agreement = "lm_eval_agreement" if self._profile else "item_agreement"
        catalog.provide(
            "agreement", lambda: catalog.execute(f"create or replace view agreement as from {agreement}")
        )

    def _apply_profile(self) -> None:
        catalog = self.catalog
        if self._profile:
            catalog.execute(f"set variable profile = {sql.literal(self._profile)}")
            never_asked = "dataset = 'agieval' and arm = 'order' and variant = 'E'"  # by lm-eval
            scope.set_aside(catalog, never_asked, ["staged_rows", "staged_conditions"])

    def _result(self, row: dict[str, Any]) -> Result:
        queries = [self._parser.query(kind) for kind in row.pop("kinds")]
        return Result(
            **{**row, "variants": [Variant(**variant) for variant in row["variants"]]},
            parser="+".join(dict.fromkeys(query.name for query in queries)),
            parser_version="+".join(query.version for query in queries),
            profile=self._profile,
        )
