"""A `results` file: what one invocation loaded, how it generated, and what it reported."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .....common.files import read_json
from ..values import Record, first_text, mapping, optional_text

# An adapter names the model before its base does, as in lm-eval.
_MODEL_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")
_QUANTIZATION_FLAGS = ("load_in_4bit", "load_in_8bit", "autogptq", "gptqmodel")
_COMMIT = re.compile("[0-9a-f]{40}")


@dataclass(frozen=True)
class Results:
    path: Path | None
    document: Record  # empty where the file is missing

    @classmethod
    def load(cls, path: Path) -> Results:
        return cls(path, mapping(read_json(path)))

    def section(self, name: str) -> Record:
        return mapping(self.document.get(name))

    @property
    def samples(self) -> Record:
        """By task, where the file holds what `simple_evaluate` returned, or only its `samples`."""
        tasks = self.section("samples") if "results" in self.document else self.document
        return {task: records for task, records in tasks.items() if isinstance(records, list)}

    @property
    def model_arguments(self) -> Record:
        """A mapping in later versions, and `key=value,...` in earlier ones."""
        arguments = self.section("config").get("model_args")
        if isinstance(arguments, str):
            pairs = (pair.partition("=") for pair in arguments.split(","))
            return {key.strip(): value.strip() for key, _, value in pairs}
        return mapping(arguments)

    @property
    def model(self) -> str | None:
        """Not `model_name` first: lm-eval falls back on a random id for that."""
        arguments = self.model_arguments
        model = first_text(arguments, *_MODEL_ARGUMENTS) or first_text(self.document, "model_name")
        gguf = first_text(arguments, "gguf_file")
        return f"{model}/{Path(gguf).name}" if model and gguf else model

    @property
    def engine(self) -> dict[str, Any]:
        """Chosen keys only, since model arguments may hold API keys, addresses and paths."""
        config, arguments = self.section("config"), self.model_arguments
        dtype = first_text(config, "model_dtype") or first_text(arguments, "dtype") or ""
        commit = first_text(config, "model_sha") or ""
        flags = [flag for flag in _QUANTIZATION_FLAGS if str(arguments.get(flag)).lower() == "true"]
        engine = {
            "name": optional_text(config.get("model")),
            "dtype": dtype.removeprefix("torch."),
            "revision": commit if _COMMIT.fullmatch(commit) else first_text(arguments, "revision"),
            "quantization": first_text(arguments, "quantization") or "+".join(flags),
            "kv_cache_dtype": first_text(arguments, "kv_cache_dtype"),
        }
        return {key: value for key, value in engine.items() if value}

    @property
    def seed(self) -> int | None:
        """The seed, unless it was left at lm-eval's default of 0."""
        for seed in (self.section("config").get("random_seed"), self.model_arguments.get("seed")):
            if re.fullmatch(r"[1-9]\d{0,17}", str(seed)):
                return int(str(seed))
        return None

    def figures(self, name: str) -> dict[str, float]:
        """What was reported for a task or group, by `metric,filter`."""
        reported = mapping(self.section("results").get(name) or self.section("groups").get(name))
        return {key: float(value) for key, value in reported.items() if isinstance(value, int | float)}

    def tasks_under(self, group: str) -> set[str]:
        """The tasks of a group, through any subgroups."""
        subtasks = self.section("group_subtasks")
        tasks, seen, pending = set(), set(), [group]
        while pending:
            name = pending.pop()
            members = subtasks.get(name)
            if not members or not isinstance(members, list):
                tasks.add(name)
            elif name not in seen:
                seen.add(name)
                pending += map(str, members)
        return tasks
