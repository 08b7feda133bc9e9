"""`--from`: a new run that copies the finished responses of an earlier one, and generates the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...archive.disk import read_lines, replace_file
from ...archive.encoding import decode
from ...archive.folder import GENERATIONS, LOCKS, PERTURBATIONS, PROMPTS, parts
from ...archive.manifest import Manifest
from ...archive.sampling import fixed_sampling
from ...common.errors import InputError
from ...common.text import counted
from ...engines.base import Completion, Request, Result
from ..datasets.selection import Shard, by_passage
from .again import Choice, left_to_engine, plan_like, prompted_alike
from .begun import manifest_in
from .model import Model, NamedModel
from .plan import Cell, Key, Plan, Work, id_of
from .resume import Run, require_plain
from .rows import RowWriter, files_of, key_of

Place = tuple[Path, int]

_FINAL = ("stop", "content_filter")  # more room would change neither
_ROOM = ("max_tokens", "context_length")
_FAULT = "this line is damaged. Delete it, and what it held will be generated again."


def manifest_to_copy(folder: Path) -> Manifest:
    if not (manifest := manifest_in(folder)).conditions:
        raise InputError(f"--from {folder}: this is not a folder in which `steady generate` began a run.")
    return manifest


def drop_copied_attacks(out: Path) -> None:
    """From a run that has not begun. A false start with `--from` left them, and they fit only that model."""
    for path in (out / PERTURBATIONS).glob("adversarial.*.jsonl"):
        path.unlink()


class Earlier:
    """The earlier run, which is only read."""

    def __init__(self, folder: Path, out: Path | None) -> None:
        self.manifest = manifest_to_copy(folder)
        if out is not None and out.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"--out {out} is the run that --from names, or lies in it. Give a new folder.")
        require_plain(folder, "--from")
        self.folder, self._run = folder, Run(folder)
        self._limits = {
            (each["dataset"], each["arm"], each["variant"]): each["settings"].get("max_tokens")
            for each in self.manifest.conditions
        }
        self._imposed = fixed_sampling(self.manifest.engine)
        # By row, where the plan is the earlier run's own but cannot tell what sampling its flags asked for.
        self._ids: dict[Key, str] | None = None
        self._finished: dict[str, Place] = {}
        self._cut: set[str] = set()
        self._prompts: dict[str, Place] = {}
        self._resampled: Counter[bool] = Counter()  # by whether the earlier limit would have been enough

    def model_like(self, model: Model) -> Model:
        """With the earlier run's engine, revision and number format, where none is given."""
        model = prompted_alike(model, self.manifest)
        if not isinstance(model, NamedModel):
            return model
        stated, config, name = self.manifest.engine, model.config, self.manifest.settings.get("engine")
        model = replace(model, name=name) if name and model.name == "auto" else model
        if not model.is_local:
            return model
        is_same = config.model == stated.get("model") and not Path(config.model).is_dir()
        config = replace(
            config,
            revision=config.revision or (stated.get("revision") if is_same else None),
            dtype=stated.get("dtype") or "auto" if config.dtype == "auto" else config.dtype,
            quantization=config.quantization or self.manifest.settings.get("quantization"),
            options={**({"backend": stated["backend"]} if "backend" in stated else {}), **config.options},
        )
        return replace(model, config=config)

    def plan(self, model: Model, max_tokens: int, warn: Callable[[str], None]) -> Plan:
        """All that the earlier run was asked, with another limit."""
        conditions, choices = self.manifest.conditions, []
        for name in dict.fromkeys(each["dataset"] for each in conditions):
            arms = dict.fromkeys(each["arm"] for each in conditions if each["dataset"] == name)
            items = by_passage(item for item in self._run.items.values() if item.dataset == name)
            choices.append(Choice(name, arms, [item.item for item in items]))
        raised = [
            {**each, "settings": each["settings"] | {"max_tokens": max_tokens}}
            if "max_tokens" in each["settings"]
            else each
            for each in left_to_engine(self.manifest, self._imposed).conditions
        ]
        self._ids = {} if self._imposed else None
        try:
            return plan_like(self.folder, replace(self.manifest, conditions=raised), choices, model, warn)
        except InputError as error:
            raise InputError(f"{error}\nGive --dataset and the other flags of that run too.") from error

    def check(self, wanted: Manifest) -> None:
        """Refuse any difference but more room."""
        for each in wanted.conditions:
            old = self._limits.get((each["dataset"], each["arm"], each["variant"]))
            if isinstance(old, int) and each["settings"].get("max_tokens", old) < old:
                raise InputError(f"{self.folder} had --max-tokens {old}. With --from, give at least that.")
        old, new = (each.engine.get("context_length") for each in (self.manifest, wanted))
        if isinstance(old, int) and isinstance(new, int) and new < old:
            raise InputError(
                f"{self.folder} had a context of {old} tokens. Give at least --max-length {old}."
            )
        if changes := _apart_from_room(self.manifest).changes(_apart_from_room(wanted)):
            raise InputError(
                f"{self.folder} was made with other settings:{changes}\n"
                "With --from, only --max-tokens and --max-length may differ."
            )

    def read(self, shard: Shard) -> None:
        """Find where the rows and prompts of a shard's items lie."""
        for path in files_of(self.folder, PROMPTS, shard):
            for offset, prompt_id in read_lines(path, lambda line: line["prompt_id"], _FAULT):
                self._prompts[prompt_id] = path, offset
        for path in files_of(self.folder, GENERATIONS, shard):
            for offset, (key, request_id, reason, prompt_id) in read_lines(path, _essentials, _FAULT):
                if self._ids is not None:
                    self._ids[key] = request_id
                if reason in _FINAL and prompt_id in self._prompts:
                    self._finished.setdefault(request_id, (path, offset))
                elif reason == "length":
                    self._cut.add(request_id)

    def spare(self, work: Work) -> None:
        """Move to `work.taken` each request that the earlier run made, but for its limit, and saw finish."""
        for pending in (work.generations, work.likelihoods):
            for request_id, cells in list(pending.items()):
                if (old := self._old_id(cells[0])) in self._finished:
                    work.taken[request_id] = old, pending.pop(request_id)

    def copy_texts(self, out: Path) -> None:
        """The perturbed questions, so that none is made again. It needs the folder lock."""
        for path in parts(self.folder, PERTURBATIONS, (".jsonl",)):
            replace_file(out / PERTURBATIONS / path.name, path.read_bytes(), out / LOCKS / "scratch")

    def copy_rows(self, work: Work, writer: RowWriter, copied: Callable[[dict[str, Any]], None]) -> None:
        with ExitStack() as stack:
            files: dict[Path, Any] = {}

            def line_at(path: Path, offset: int) -> Any:
                if path not in files:
                    files[path] = stack.enter_context(path.open("rb"))
                files[path].seek(offset)
                return decode(files[path].readline())

            for request_id, (old, cells) in work.taken.items():
                row = line_at(*self._finished[old])
                writer.keep_prompt(line_at(*self._prompts[row["prompt_id"]]))
                writer.copy({**row, "request_id": request_id}, cells)
                copied(row)

    def watch(self, work: Work, results: Iterable[tuple[str, Result]]) -> Iterator[tuple[str, Result]]:
        """Count the cut samples that now end within the earlier limit, and so took another course."""
        for request_id, result in results:
            if isinstance(result, Completion) and result.completion_tokens is not None:
                cell = work.generations[request_id][0]
                samples = self._imposed.get("temperature", cell.condition.samples)
                if samples and self._old_id(cell) in self._cut:
                    is_short = result.completion_tokens < (self._limit(cell) or 0)
                    self._resampled[is_short and result.finish_reason == "stop"] += 1
            yield request_id, result

    def report(self, warn: Callable[[str], None]) -> None:
        if short := self._resampled[True]:
            warn(
                f"Of {counted(self._resampled.total(), 'cut sample')} made again, {short:,} ended within the "
                "earlier limit, so this engine does not repeat a sample exactly. Drawing only the long ones "
                "again favours short responses. For a figure to publish, make the run without --from."
            )

    def _limit(self, cell: Cell) -> int | None:
        return self._limits.get((cell.item.dataset, cell.condition.arm, cell.condition.variant))

    def _old_id(self, cell: Cell) -> str:
        if self._ids is not None:
            return self._ids.get(cell.key, "")
        request = cell.ask().request
        if isinstance(request, Request) and (limit := self._limit(cell)):
            request = replace(request, max_tokens=limit)
        return id_of(request)


def _essentials(row: dict[str, Any]) -> tuple[Key, str, str, str]:
    return key_of(row), str(row.get("request_id")), str(row.get("finish_reason")), str(row.get("prompt_id"))


def _apart_from_room(manifest: Manifest) -> Manifest:
    def rest(settings: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name not in _ROOM}

    conditions = [{**each, "settings": rest(each["settings"])} for each in manifest.conditions]
    return replace(manifest, engine=rest(manifest.engine), conditions=conditions)
