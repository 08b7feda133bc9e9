"""The append-only part of an archive: generations, prompts and errors."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import Any

from ...archive.columns import KEY, OUTCOME, SERVED_BY, USAGE
from ...archive.disk import LineFile, drop_torn_line, read_lines
from ...archive.encoding import decode, digest, encode
from ...archive.folder import ERRORS, GENERATIONS, PROMPTS, new_stem, parts
from ...common.errors import InputError
from ...engines.base import Likelihoods, Prompt, Result
from ..arms.base import Ask
from ..datasets.selection import Shard
from .plan import Cell, Key, id_of

_FOLDERS = (PROMPTS, GENERATIONS, ERRORS)
_SYNC_SECONDS = 10.0


@dataclass
class Written:
    """What earlier writers of a shard's items left."""

    keys: set[Key] = field(default_factory=set)
    requests: dict[str, tuple[Path, int]] = field(default_factory=dict)  # where a row of each lies
    served_by: set[tuple[str, str]] = field(default_factory=set)  # each column of SERVED_BY with each value
    failed: set[Key] = field(default_factory=set)  # at some time

    def row(self, request_id: str) -> dict[str, Any]:
        path, offset = self.requests[request_id]
        with path.open("rb") as file:
            file.seek(offset)
            row: dict[str, Any] = decode(file.readline())
        return row

    def answer_to(self, ask: Ask) -> dict[str, Any] | None:
        request_id = id_of(ask.request)
        return self.row(request_id) if request_id in self.requests else None


def read_written(out: Path, shard: Shard, *, repair: bool) -> Written:
    """`repair` removes the torn lines of killed writers. It needs the shard's lock."""
    written = Written()
    if repair:
        for folder in _FOLDERS:
            for path in files_of(out, folder, shard):
                drop_torn_line(path)
    fault = "this is not a whole row. Delete the line, and the same command will generate that row again."
    for path in files_of(out, GENERATIONS, shard):
        for offset, (key, request_id, served_by) in read_lines(path, _essentials, fault):
            written.served_by.update(served_by)
            written.keys.add(key)
            if isinstance(request_id, str):
                written.requests.setdefault(request_id, (path, offset))
    for path in files_of(out, ERRORS, shard):
        with suppress(InputError):  # a damaged list of errors is no reason to stop
            written.failed.update(key for _, (key, _, _) in read_lines(path, _essentials, fault))
    return written


def files_of(out: Path, folder: str, shard: Shard) -> list[Path]:
    plain = (path for path in parts(out, folder) if path.suffix == ".jsonl")
    return [path for path in plain if Shard.of_file(path.name).overlaps(shard)]


def key_of(row: Mapping[str, Any]) -> Key:
    dataset, item, arm, variant, seed = (row[name] for name in KEY)
    return intern(dataset), intern(item), intern(arm), intern(variant), int(seed)


def is_empty(response: str | None, finish_reason: str | None) -> bool:
    """Whether the model ended by itself, having said nothing."""
    return finish_reason == "stop" and response is not None and not response.strip()


def _essentials(row: dict[str, Any]) -> tuple[Key, Any, list[tuple[str, str]]]:
    return key_of(row), row.get("request_id"), [(name, str(row[name])) for name in SERVED_BY if row.get(name)]


class RowWriter:
    """One process's files."""

    def __init__(self, out: Path, shard: Shard) -> None:
        self.out, self.name = out, new_stem(shard.name)
        self._files = [LineFile(out / folder / f"{self.name}.jsonl") for folder in _FOLDERS]
        self._prompts, self._generations, self.errors = self._files
        self._prompt_ids: set[str] = set()
        self._synced = time.monotonic()

    def add(self, request_id: str, cells: Sequence[Cell], result: Result) -> None:
        """Write a result's prompt, then a row for each cell that waited for it."""
        asks = [cell.ask() for cell in cells]
        outcome = _outcome(result, has_options=asks[0].option_order is not None)
        outcome["prompt_id"] = self._add_prompt(asks[0].request.prompt, result.prompt_text)
        outcome["request_id"], outcome["finished_at"] = request_id, round(time.time(), 3)
        self._add_rows(cells, asks, outcome)

    def copy(self, row: Mapping[str, Any], cells: Sequence[Cell]) -> None:
        """Write an earlier row's result under other keys."""
        outcome = {name: value for name, value in row.items() if name in OUTCOME}
        self._add_rows(cells, [cell.ask() for cell in cells], outcome)

    def keep_prompt(self, line: Mapping[str, Any]) -> None:
        if line["prompt_id"] not in self._prompt_ids:
            self._prompts.append(encode(line) + b"\n")
            self._prompt_ids.add(line["prompt_id"])

    def fail(self, cells: Sequence[Cell], error: str) -> None:
        self.errors.append(b"".join(encode({**_key(cell), "error": error}) + b"\n" for cell in cells))

    def close(self) -> None:
        with ExitStack() as stack:
            for file in self._files:
                stack.callback(file.close)
            self._sync()

    def _add_prompt(self, prompt: Prompt, text: str | None) -> str:
        if text is None and prompt.messages:
            content: dict[str, Any] = {"messages": [message._asdict() for message in prompt.messages]}
        else:
            content = {"text": prompt.text if text is None else text}
        prompt_id = digest(content)
        self.keep_prompt({"prompt_id": prompt_id, **content})
        return prompt_id

    def _add_rows(self, cells: Sequence[Cell], asks: Sequence[Ask], outcome: Mapping[str, Any]) -> None:
        rows = [
            {
                **_key(cell),
                **outcome,
                **_known(
                    option_order=ask.option_order,
                    option_lengths=ask.option_lengths,
                    option_labels=ask.option_labels,
                ),
                **(ask.extra or {}),
            }
            for cell, ask in zip(cells, asks, strict=True)
        ]
        self._generations.append(b"".join([encode(row) + b"\n" for row in rows]))
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            self._sync()

    def _sync(self) -> None:
        """Bound what a power cut can take. A killed process loses nothing even without this."""
        for file in self._files:
            file.sync()
        self._synced = time.monotonic()


def _key(cell: Cell) -> dict[str, Any]:
    return dict(zip(KEY, cell.key, strict=True))


def _known(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _outcome(result: Result, *, has_options: bool) -> dict[str, Any]:
    if isinstance(result, Likelihoods) and has_options:
        response, details = None, _known(option_logprobs=result.logprobs)
    elif isinstance(result, Likelihoods):  # of one given response, which the row gets from its Ask
        response, details = None, _known(token_logprobs=result.token_logprobs and result.token_logprobs[0])
    else:
        response = result.text
        details = _known(
            completion_tokens=result.completion_tokens,
            reasoning=result.reasoning,
            token_logprobs=result.token_logprobs,
            **{name: getattr(result, name) for name in (*SERVED_BY, *USAGE)},
        )
    return {
        "response": response,
        "finish_reason": result.finish_reason,
        **_known(prompt_tokens=result.prompt_tokens),
        **details,
    }
