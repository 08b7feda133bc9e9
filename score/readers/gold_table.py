"""`--gold`: a table of golds, options and categories, joined to plain rows by id."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ...common.cells import as_text
from ...common.columns import Record
from ...common.errors import InputError, NoSuchSheetError
from ...common.text import counted, listing
from ...sql import catalog as sql
from ..scope import set_aside
from . import guesses, plain
from .mapping import ROW_NUMBER, Mapper, sought_columns
from .staging import OpenTable, Source, Stage

GOLD_ID = "gold_id"
DESCRIBES_ITEM = ("gold", "options", "aliases", "kind", "question", "category", "cluster")
_GOLDS = (*guesses.GOLDS, *guesses.MAYBE_GOLDS, "value")
_NUMBERED = re.compile(r"(.*?)(0|[1-9]\d{0,8})", re.DOTALL)


class GoldTable:
    """Stages the table. `row_maps` are the maps that it leaves to the rows."""

    def __init__(self, stage: Stage, path: Path, maps: Mapping[str, str], sheet: str | None) -> None:
        self._stage, self.path = stage, path
        self._is_id_stated = GOLD_ID in maps
        wanted = {name: text for name, text in maps.items() if name in (*DESCRIBES_ITEM, "item")}
        known = {*plain.FIELDS, *guesses.IDS, *_GOLDS, *sought_columns(maps)}
        try:
            table = OpenTable(stage, Source(str(path), columns=frozenset(known), sheet=sheet))
        except NoSuchSheetError:  # --sheet was meant for the rows
            table = OpenTable(stage, Source(str(path), columns=frozenset(known)))
        if not (head := table.head):
            raise InputError(f"{path}: it holds no golds.")
        trial = Mapper(wanted, path, head, plain.FIELDS)
        own = {name: text for name, text in wanted.items() if name == "gold" or trial.finds(name)}
        self.row_maps = {k: v for k, v in maps.items() if k == "item" or k not in (*own, GOLD_ID)}
        if "category" not in own and (names := _filled(head, guesses.CATEGORIES)):
            own["category"] = names[0]
        own["gold"] = own.get("gold") or self._only(head, "gold", _GOLDS)
        own["item"] = self._id = (
            maps.get(GOLD_ID) or own.get("item") or self._only(head, GOLD_ID, guesses.IDS)
        )
        mapper = Mapper(own, path, head, plain.FIELDS)
        if absent := [own[name] for name in ("item", "gold") if not mapper.finds(name)]:
            raise InputError(f"{path}: it has no column {absent[0]!r}. {_described(head)}")
        fields = ("dataset", "item", *DESCRIBES_ITEM)
        layout = plain.layout_of(stage, path, head, mapper, fields, ("item",), {}, "staged_golds")
        plain.stage_mapped(stage, table, layout, mapper)

    def join(self, source_ids: Sequence[int]) -> None:
        """Give the rows of these sources their golds, and set aside those that have none."""
        catalog = self._stage.catalog
        if not source_ids:
            raise InputError("--gold is for plain rows. These runs and logs have golds of their own.")
        catalog.fill("joined_sources", [(source_id,) for source_id in source_ids])
        for row in catalog.records(sql.text("gold_clashes.query")):
            first, second = (self._stage.locate(row[key], "staged_golds") for key in ("first_id", "last_id"))
            raise InputError(
                f"{first} and {second} give the id {row['item']!r} different golds. Where ids restart, give "
                f"both files a dataset column, or join on more: --map '{GOLD_ID}={{subject}}/{{id}}'."
            )
        gold_ids = [row["item"] for row in catalog.records("select item from staged_golds order by rowid")]
        for run in catalog.records(sql.text("gold_matches.query")):
            self._insist_on_a_match(run, gold_ids)
            if unmatched := run["unmatched"]:
                self._warn(run, f"left out {counted(len(unmatched), 'id')} with no gold", unmatched)
            if unanswered := run["unanswered"]:
                self._warn(run, f"there is no response for {counted(len(unanswered), 'id')}", unanswered)
        if self._id == ROW_NUMBER == self.row_maps.get("item"):
            self._stage.notes.warnings.append(f"{self.path}: its golds were matched to the rows by position.")
        catalog.execute(sql.text("joined_golds.update"))
        set_aside(catalog, "rowid in (select row_id from joined_golds where gold_row is null)")

    def _warn(self, run: Record, problem: str, ids: Sequence[str]) -> None:
        self._stage.notes.warnings.append(f"{run['run']}: {problem} in {self.path}: {listing(ids)}.")

    def _insist_on_a_match(self, run: Record, gold_ids: Sequence[str]) -> None:
        ids, place = run["ids"], f"{run['run']} and {self.path}"
        if run["shared_id"] is not None:
            raise InputError(
                f"{place}: the id {run['shared_id']!r} stands in several datasets, and the golds do not say "
                "which is theirs. Give them a dataset column."
            )
        if run["reordered_id"] is not None:
            raise InputError(
                f"{place}: the options of {run['reordered_id']!r} were reordered or changed, so its gold's "
                "letter cannot be told. Give both the rows and the golds their options."
            )
        if 2 * len(run["unmatched"]) > len(ids):
            problem = f"{len(run['unmatched']):,} of {counted(len(ids), 'id')} have no gold"
        elif 2 * run["misplaced"] > run["rows"]:
            problem = "most rows have the question of another id's gold"
        elif self._may_be_off_by_one(ids, gold_ids):
            problem = "one counts its ids from 0, and the other from 1"
        else:
            return
        raise InputError(
            f"{place}: {problem}. The rows have ids such as {listing(ids, 3)}, and the golds "
            f"{listing(gold_ids, 3)}. {self._remedy(ids, gold_ids)}"
        )

    def _may_be_off_by_one(self, ids: Collection[str], gold_ids: Collection[str]) -> bool:
        (prefix, ours), (gold_prefix, theirs) = _numbered(ids), _numbered(gold_ids)
        if not (ours and theirs) or prefix != gold_prefix or {min(ours), min(theirs)} != {0, 1}:
            return False
        shift = min(theirs) - min(ours)
        fits_if_moved = {number + shift for number in ours} <= theirs
        # Ids that all match may be a part of the golds. Only bare numbers are likely to be miscounted ones.
        return fits_if_moved and not (ours <= theirs and (self._is_id_stated or prefix))

    def _remedy(self, ids: Collection[str], gold_ids: Collection[str]) -> str:
        prefix, numbers = _numbered(ids)
        if not numbers:
            return f"Name the fields that match with --map item=FIELD and --map {GOLD_ID}=FIELD."
        ways = {"the gold's row, counted from 0": "@row0"} if len(gold_ids) not in numbers else {}
        ways |= {"the gold's row, counted from 1": ROW_NUMBER} if 0 not in numbers else {}
        if {str(number) for number in numbers} <= set(gold_ids) and not self._id.startswith("@"):
            ways[f"the gold's {self._id}"] = self._id
        flags = {
            meaning: shlex.quote(f"{GOLD_ID}={prefix}{{{text}}}" if prefix else f"{GOLD_ID}={text}")
            for meaning, text in ways.items()
        }
        lines = [f"\n  --map {flag}  if the number in an id is {meaning}" for meaning, flag in flags.items()]
        return f"Say how they match:{''.join(lines)}\n  --map {GOLD_ID}=FIELD  if another field holds the ids"

    def _only(self, head: Sequence[Record], ours: str, names: Sequence[str]) -> str:
        """Our own name for the column, or else the one likely column."""
        found = _filled(head, names)
        if len(found) == 1 or names[0] in found:
            return found[0]
        remedy = f"Name it with --map {ours}=FIELD."
        if ours == GOLD_ID and not found:
            remedy += f" If the ids are its rows' numbers, FIELD is {ROW_NUMBER}, or @row0 to count from 0."
        problem = f"{' or '.join(found)} may be" if found else "found no column for"
        raise InputError(f"{self.path}: {problem} the {ours.rpartition('_')[2]}. {remedy} {_described(head)}")


def _filled(head: Sequence[Record], names: Sequence[str]) -> list[str]:
    return [name for name in names if any(as_text(record.get(name)) for record in head)]


def _described(head: Sequence[Record]) -> str:
    return guesses.described(guesses.fields_of(head))


def _numbered(ids: Collection[str]) -> tuple[str, set[int]]:
    """The prefix and the numbers of ids such as `request-7`. No numbers unless all the ids are so."""
    matches = [match for each in ids if (match := _NUMBERED.fullmatch(each))]
    if len(matches) < len(ids) or len({match[1] for match in matches}) != 1:
        return "", set()
    return matches[0][1], {int(match[2]) for match in matches}
