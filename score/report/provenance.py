"""What a run's source records about how it was made, as lines of a table."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from ..metrics.results import Result
from .wording import listed, shortened

_LONGEST_VALUE = 200
_MOST_LINES = 80


def settings_of(manifest: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each setting with its values. Those of conditions are gathered by arm, and templates only counted."""
    values: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for section, content in manifest.items():
        for name, value in _leaves(section, _regrouped(section, content)):
            values[name][value] = None
    lines = [(shortened(name, 80), _joined(name, list(found))) for name, found in values.items()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [("…", f"{len(lines) - _MOST_LINES} more, in the source's own files")]
    return lines


def headline_of(manifest: Mapping[str, Any]) -> str:
    """The model, revision, engine, dtype and quantization, as far as they are recorded."""
    known = dict(pair for section in ("settings", "engine") for pair in _leaves("", manifest.get(section)))
    known.setdefault("engine", known.get("name", ""))
    known["revision"] = known.get("revision", "")[:12]
    names = ("model", "adapter", "revision", "engine", "dtype", "quantization")
    return ", ".join(f"{name} {shortened(known[name], 80)}" for name in names if known.get(name))


def value_pair(a: Any, b: Any) -> list[str]:
    """Two values of one setting. Of long ones, the part where they begin to differ."""
    texts = [v if isinstance(v, str) else "–" if v is None else json.dumps(v, default=str) for v in (a, b)]
    same = len(os.path.commonprefix(texts))  # noqa: RUF071
    start = max(0, same - _LONGEST_VALUE // 2) if max(map(len, texts)) > _LONGEST_VALUE else 0
    end = start + _LONGEST_VALUE
    return ["…" * (start > 0) + text[start:end] + "…" * (len(text) > end) for text in texts]


def method_of(results: Sequence[Result]) -> str:
    parsers = dict.fromkeys(f"{r.parser} (version {r.parser_version})" for r in results)
    averages = dict.fromkeys(result.average for result in results)
    profile = results[0].profile
    return (
        f"Scored by steady {version('steady-eval')}; parser {listed(parsers)}; "
        f"{listed(averages)} average{f'; profile {profile}' if profile else ''}."
    )


def origins_of(runs: Iterable[str], provenance: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """A sentence for each run that records how it was made."""
    return [f"{run}: {headline}." for run in runs if (headline := headline_of(provenance.get(run, {})))]


def _regrouped(section: str, content: Any) -> Any:
    entries = [each for each in content if isinstance(each, Mapping)] if isinstance(content, list) else []
    if section == "conditions":
        return [{entry.get("arm"): entry.get("settings")} for entry in entries]
    if section == "checks":
        return [{entry.get("name"): "passed" if entry.get("passed") else "FAILED"} for entry in entries]
    return content


def _leaves(path: str, content: Any) -> Iterator[tuple[str, str]]:
    if isinstance(content, Mapping):
        for key, value in content.items():
            yield from _leaves(f"{path}.{key}" if path else str(key), value)
    elif isinstance(content, list) and all(isinstance(entry, Mapping) for entry in content):
        for entry in content:
            yield from _leaves(path, entry)
    elif content is not None:
        yield path, content if isinstance(content, str) else json.dumps(content, default=str)


def _joined(name: str, values: list[str]) -> str:
    if name.endswith(".template") and len(values) > 1:
        return f"{len(values)} templates"
    return shortened(listed(values), _LONGEST_VALUE)
