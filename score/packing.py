"""Turns a run's JSON Lines into zstd Parquet, with nothing lost."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import orjson

from ..archive.columns import TABLES
from ..archive.folder import LOCKS, MANIFEST, inside, is_archive
from ..common import files, limits, remote
from ..common.errors import InputError, SteadyError
from ..common.outputs import require_writable
from ..sql import catalog as sql
from . import database
from .session import PathLike, Session

_PARQUET = "format parquet, compression zstd, compression_level 15, row_group_size_bytes '64MB'"


@dataclass(frozen=True)
class Packed:
    rows: int
    bytes_before: int
    bytes_after: int
    warnings: list[str]


def pack(run: PathLike, out: PathLike) -> Packed:
    """Write a packed copy of `run` to the new folder `out`, and check that it holds the same rows.

    Either may be remote.
    """
    folder = remote.local(run, every_file=True)
    if not (folder.is_dir() and is_archive(folder)):
        raise InputError(f"{remote.shown(run)}: it is not a run. Give a folder that `steady generate` wrote.")
    if not remote.is_url(out):
        return _pack(folder, Path(out))
    remote.insist_on_new(out)
    with tempfile.TemporaryDirectory(prefix="steady-") as scratch:
        packed = _pack(folder, draft := Path(scratch, "run"))
        # Until its manifest is there, no command takes the copy for a whole run.
        remote.upload(draft, sorted(_files(draft), key=lambda path: path == draft / MANIFEST), out)
    return packed


def _pack(run: Path, out: Path) -> Packed:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: it already exists. Choose a new folder.")
    if out.resolve().is_relative_to(run.resolve()):
        raise InputError(f"{out}: it is inside the run. Choose a folder elsewhere.")
    before, warnings = _contents(run)
    require_writable(out, make_folder=True)
    with tempfile.TemporaryDirectory(prefix=".steady-pack-", dir=out.absolute().parent) as scratch:
        draft = Path(scratch, "run")
        _convert(run, draft, Path(scratch))
        if _contents(draft)[0] != before:
            raise SteadyError(f"{run}: the packed rows differ from the run's. Is it still being generated?")
        if out.exists():
            out.rmdir()
        draft.rename(out)
    return Packed(before["rows"], _size(run), _size(out), warnings)


def _files(folder: Path) -> Iterator[Path]:
    """Every file and link. Unlike `rglob`, this raises at a folder that it may not read."""
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.is_symlink():
            yield from _files(path)
        else:
            yield path


def _contents(run: Path) -> tuple[dict[str, int], list[str]]:
    with Session(run) as session:
        return session.catalog.records(sql.text("contents.query"))[0], session.reading_warnings


def _convert(run: Path, draft: Path, scratch: Path) -> None:
    with database.connect(scratch) as connection:
        connection.execute("set preserve_insertion_order = false; set threads = 1")
        for path in _files(run):
            place = path.relative_to(run)
            if place.parts[0] == LOCKS:
                continue
            inside(run, path)
            (draft / place).parent.mkdir(parents=True, exist_ok=True)
            table = files.data_stem(place) if len(place.parts) == 1 else place.parts[0]
            if table in TABLES and files.data_suffix(path) == ".jsonl" and not path.name.startswith("."):
                target = (draft / place).with_name(f"{files.data_stem(path)}.parquet")
                _write_parquet(connection, path, table, target, scratch)
            else:
                shutil.copyfile(path, draft / place)


def _write_parquet(
    connection: duckdb.DuckDBPyConnection, source: Path, table: str, target: Path, scratch: Path
) -> None:
    """Any key of a record that is not one of the table's columns goes into `extra`, as JSON."""
    lines = scratch / "lines.jsonl"
    with files.open_utf8(source) as stream, lines.open("wb") as whole:
        whole.writelines(line for line in stream if line.endswith(b"\n") or _is_json(line))
    columns = sql.literal(orjson.dumps(TABLES[table]).decode())
    known = sql.literal(orjson.dumps(dict.fromkeys(TABLES[table])).decode())
    try:
        connection.execute(
            f"copy (select unnest(json_transform(json, {columns})), "
            f"nullif(json_merge_patch(json, {known})::varchar, '{{}}') as extra "
            f"from read_ndjson_objects({database.file_literal(lines)}, hive_partitioning = false, "
            f"maximum_object_size = {limits.MAX_ROW_BYTES})) to {sql.literal(str(target))} ({_PARQUET})"
        )
    except duckdb.InvalidInputException as error:
        reason = str(error).splitlines()[0].replace(str(lines), str(source))
        raise InputError(f"{source}: it cannot be packed until it is repaired. {reason}") from error
    except duckdb.IOException as error:
        raise SteadyError(f"The packed run could not be written. {error}") from error


def _is_json(line: bytes) -> bool:
    try:
        orjson.loads(line)
    except orjson.JSONDecodeError:
        return False
    return True


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in _files(folder) if path.is_file())
