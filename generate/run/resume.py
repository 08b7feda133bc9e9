"""A run's folder: the manifest and items that bind it. They only ever grow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...archive.disk import read_lines, replace_file
from ...archive.encoding import encode
from ...archive.folder import GENERATIONS, ITEMS, LOCKS, MANIFEST, PERTURBATIONS, WRITERS, items_file, parts
from ...archive.manifest import Manifest, read_manifest
from ...common.errors import InputError
from ...common.remote import is_url, shown
from ..datasets.items import Item
from ..datasets.selection import Shard
from .plan import Key, Plan

_CLUTTER = {".DS_Store", "lost+found"}


def check_folder(out: Path) -> None:
    """Refuse to write to a URL, or among other files."""
    if is_url(out):
        raise InputError(
            f"--out {shown(out)}: a run is written to a local or shared folder. Give one, and upload it "
            f"afterwards with `steady pack FOLDER --out {shown(out)}`."
        )
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out takes a folder: a new one, or a run to carry on.")
    names = {path.name for path in out.iterdir()} - _CLUTTER if out.exists() else set()
    if (out / MANIFEST).exists():
        read_manifest(out)
        require_plain(out, "--out")
    elif GENERATIONS in names:
        raise InputError(f"{out} has generations but no {MANIFEST}. Restore it, or choose another --out.")
    elif names and not {LOCKS} <= names <= {LOCKS, ITEMS, PERTURBATIONS}:  # all that a false start can leave
        raise InputError(f"{out} is not empty and is not a run. Give --out a new or empty folder.")


def require_plain(run: Path, flag: str) -> None:
    if any(path.suffix != ".jsonl" for path in (items_file(run), *parts(run, GENERATIONS))):
        raise InputError(
            f"{run} is a packed run, or a compressed one, which can be scored but not added to. "
            f"Give {flag} the folder that it was packed from{', or a new one' * (flag == '--out')}."
        )


class Run:
    """A run's manifest and items as they stand. To change them, hold the folder lock from first to last."""

    def __init__(self, out: Path | None) -> None:
        """None stands for a new one, as in a dry run."""
        started = out is not None and (out / MANIFEST).exists()
        self.out = out = out or Path()
        self.manifest = read_manifest(out) if started else Manifest()
        fault = "this is not an item. Restore the file."
        lines = read_lines(items_file(out), Item.from_record, fault, may_be_torn=False) if started else ()
        self.items = {(item.dataset, item.item): item for _, item in lines}

    def check_settings(self, wanted: Manifest) -> None:
        if changes := self.manifest.changes(wanted):
            raise InputError(
                f"{self.out} was started with other settings:{changes}\n"
                "Use the same settings to carry on, or give --out a new folder."
            )

    def check_items(self, plan: Plan) -> None:
        for part in plan.parts:
            for item in part.dataset.items:
                known = self.items.get((item.dataset, item.item), item)
                if changed := known.changes(item):
                    raise InputError(
                        f"Item {item.item} of {item.dataset} has changed since {self.out} was started: "
                        f"{part.dataset.source} gives another {' and '.join(changed)}. Restore it, or give "
                        "--out a new folder. Items without an id column are known by their place, "
                        "so add new ones at the end."
                    )

    def commit(self, wanted: Manifest, items: Iterable[Item], writer: str | None) -> None:
        """Add to the run. Items go first, so that a kill never leaves a manifest that outruns them."""
        self.manifest.extend(wanted)
        self.manifest.datasets |= wanted.datasets  # a source may have grown
        for item in items:
            self.items[item.dataset, item.item] = self.items.get((item.dataset, item.item), item).extended(
                item
            )
        for name, dataset in self.manifest.datasets.items():
            self.manifest.datasets[name] = {**dataset, "items": sum(key[0] == name for key in self.items)}
        scratch = self.out / LOCKS / "scratch"
        replace_file(
            self.out / ITEMS, b"".join(encode(item.record()) + b"\n" for item in self.items.values()), scratch
        )
        replace_file(self.out / MANIFEST, self.manifest.encoded(), scratch)
        if writer:
            replace_file(self.out / WRITERS / f"{writer}.json", wanted.encoded(), scratch)

    def expected(self, shard: Shard) -> Iterator[Key]:
        """The rows that the run should hold for a shard."""
        items = list(filter(shard.holds, self.items.values()))
        return (
            (item.dataset, item.item, condition["arm"], condition["variant"], seed)
            for condition in self.manifest.conditions
            for item in items
            if item.dataset == condition["dataset"]
            and item.has(condition["min_options"], condition.get("min_wordings", 0))
            for seed in condition["seeds"]
        )
