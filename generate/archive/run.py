"""A run's folder: the manifest and items that bind it. They only ever grow."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from ...common.errors import InputError
from ..encoding import decode, encode
from ..items import Item
from ..perturb.texts import FOLDER as PERTURBATIONS
from ..plan import Key, Plan
from ..selection import Shard
from .disk import replace_file
from .locks import LOCKS
from .manifest import Manifest, read_manifest

MANIFEST, ITEMS, WRITERS = "manifest.json", "items.jsonl", "writers"

_ITEM_FIELDS = tuple(each.name for each in fields(Item))
_CLUTTER = {".DS_Store", "lost+found"}


def check_folder(out: Path) -> None:
    """Refuse to write among other files."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out takes a folder: a new one, or a run to carry on.")
    names = {path.name for path in out.iterdir()} - _CLUTTER if out.exists() else set()
    if (out / MANIFEST).exists():
        read_manifest(out / MANIFEST)
        if (out / "items.parquet").exists() or any((out / "generations").glob("*.parquet")):
            raise InputError(
                f"{out} is a packed run, which can be scored but not added to. "
                "Give --out the folder that it was packed from, or a new one."
            )
    elif "generations" in names:
        raise InputError(f"{out} has generations but no {MANIFEST}. Restore it, or choose another --out.")
    elif names and not {LOCKS} <= names <= {LOCKS, ITEMS, PERTURBATIONS}:  # all that a false start can leave
        raise InputError(f"{out} is not empty and is not a run. Give --out a new or empty folder.")


class Run:
    """A run's manifest and items as they stand. To change them, hold the folder lock from first to last."""

    def __init__(self, out: Path) -> None:
        self.out = out
        started = (out / MANIFEST).exists()
        self.manifest = read_manifest(out / MANIFEST) if started else Manifest()
        self.items = {(item.dataset, item.item): item for item in _read_items(out / ITEMS)} if started else {}
        # Copying one shard's folder over another's replaces the manifest. These records survive it.
        for path in sorted((out / WRITERS).glob("[!.]*.json")):
            record = read_manifest(path)
            if changes := self.manifest.changes(record):
                raise InputError(
                    f"{out} mixes runs with different settings. Against {MANIFEST}, {path} has:"
                    f"{_listed(changes)}\nMove the files named {path.stem}.* out of the run."
                )
            self.manifest.extend(record)

    def check_settings(self, wanted: Manifest) -> None:
        if changes := self.manifest.changes(wanted):
            raise InputError(
                f"{self.out} was started with other settings:{_listed(changes)}\n"
                "Use the same settings to carry on, or give --out a new folder."
            )

    def check_items(self, plan: Plan) -> None:
        for part in plan.parts:
            for item in part.dataset.items:
                known = self.items.get((item.dataset, item.item), item)
                if known != item:
                    changed = [name for name in _ITEM_FIELDS if getattr(known, name) != getattr(item, name)]
                    raise InputError(
                        f"Item {item.item} of {item.dataset} has changed since {self.out} was started: "
                        f"{part.dataset.source} gives another {' and '.join(changed)}. Restore it, or give "
                        "--out a new folder. Items without an id column are known by their place, "
                        "so add new ones at the end."
                    )

    def commit(self, wanted: Manifest, items: Iterable[Item], writer: str | None) -> None:
        """Add to the run. Items go first, so that a kill never leaves a manifest that outruns them."""
        self.manifest.extend(wanted)
        for item in items:
            self.items.setdefault((item.dataset, item.item), item)
        for name, dataset in self.manifest.datasets.items():
            self.manifest.datasets[name] = {**dataset, "items": sum(key[0] == name for key in self.items)}
        scratch = self.out / LOCKS / "scratch"
        replace_file(
            self.out / ITEMS, b"".join(encode(item) + b"\n" for item in self.items.values()), scratch
        )
        replace_file(self.out / MANIFEST, self.manifest.encoded(), scratch)
        if writer:
            replace_file(self.out / WRITERS / f"{writer}.json", wanted.encoded(), scratch)

    def missing_rows(self, shard: Shard, present: Container[Key]) -> int:
        """How many of the rows that the run expects of a shard are not `present`."""
        items = list(filter(shard.holds, self.items.values()))
        return sum(
            (item.dataset, item.item, condition["arm"], condition["variant"], seed) not in present
            for condition in self.manifest.conditions
            for item in items
            if item.dataset == condition["dataset"] and len(item.options) >= condition["min_options"]
            for seed in condition["seeds"]
        )


def _read_items(path: Path) -> Iterator[Item]:
    if not path.is_file():
        raise InputError(f"{path} is missing. Restore it, or give --out a new folder.")
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if not line.strip():
                continue
            try:
                record = {name: value for name, value in decode(line).items() if name in _ITEM_FIELDS}
                for name in ("options", "aliases"):
                    record[name] = tuple(record.get(name) or ())
                item = Item(**record)
                hash(item)  # fails if a list or an object stands where text should
            except (ValueError, TypeError, AttributeError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: this is not an item. Restore the file.") from error
            yield item


def _listed(changes: Sequence[str], most: int = 8) -> str:
    lines = [*changes[:most], f"and {len(changes) - most} more"] if len(changes) > most else changes
    return "".join(f"\n  {line}" for line in lines)
