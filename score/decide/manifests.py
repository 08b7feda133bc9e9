"""What two runs' manifests, or their logs' settings, state differently."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

# Where runs differ here, they were not set the same task. The rest describes the system under test.
_TASK_SECTIONS = ("settings", "datasets", "conditions")
# A source or revision is only a name, a count shows in the exclusions, and `engine` has the date wherever
# it is used. Keeping log-probabilities changes no response.
_HARMLESS = (".source", ".revisions", ".items", ".template_date", ".logprobs")
# `settings` repeats these from `engine`, as they were asked for.
_UNDER_TEST = ("settings.model", "settings.engine", "settings.quantization")

Values = dict[tuple[str, str], Any]  # by setting and place


@dataclass(frozen=True)
class SettingDifference:
    setting: str  # its path in the manifest, such as engine.dtype or conditions.temperature
    places: list[str]  # the datasets, or dataset/arm/variant, where it differs; empty for the whole run
    a: Any  # None where it is null or not recorded
    b: Any
    changes_task: bool  # the runs were asked different things, whatever their models


def setting_differences(
    a: Mapping[str, Any], b: Mapping[str, Any], datasets: Collection[str]
) -> list[SettingDifference]:
    """Every difference, but for those in conditions that one run lacks and in datasets not compared."""
    values_a, values_b = _values(a, datasets), _values(b, datasets)
    shared_places = {""} | ({place for _, place in values_a} & {place for _, place in values_b})
    found: dict[str, SettingDifference] = {}
    for key in values_a | values_b:
        (setting, place), one, other = key, values_a.get(key), values_b.get(key)
        if one == other or place not in shared_places:
            continue
        changes_task = (
            setting.startswith(_TASK_SECTIONS)
            and not setting.endswith(_HARMLESS)
            and setting not in _UNDER_TEST
            # One kind of source may not record what another does.
            and ((key in values_a and key in values_b) or _is_archive(a) == _is_archive(b))
        )
        difference = SettingDifference(setting, [], one, other, changes_task)
        places = found.setdefault(_encoded([setting, one, other]), difference).places
        places += [place] if place else []
    return list(found.values())


def show_sampling(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    """Whether a difference in sampling would be among `setting_differences`."""
    if _is_archive(a) or _is_archive(b):
        return _is_archive(a) and _is_archive(b)
    return all(
        any(
            "temperature" in each for each in (log.get("settings", {}), *log.get("arm_settings", {}).values())
        )
        for log in (a, b)
    )


def _is_archive(manifest: Mapping[str, Any]) -> bool:
    return "format_version" in manifest


def _values(manifest: Mapping[str, Any], datasets: Collection[str]) -> Values:
    values: Values = {}

    def add(section: str, place: str, content: Any) -> None:
        values.update(((setting, place), value) for setting, value in _leaves(section, content))

    for section, content in manifest.items():
        if section == "datasets" and isinstance(content, Mapping):
            for name in sorted(content.keys() & set(datasets)):
                add(section, name, content[name])
        elif section == "conditions":
            for entry in _entries(content):
                if entry.get("dataset") in datasets:
                    place = "/".join(str(entry.get(key)) for key in ("dataset", "arm", "variant"))
                    add(section, place, entry.get("settings"))
                    add(section, place, {"min_options": entry.get("min_options") or 0})
        elif section == "arm_settings":  # of logs, where their arms disagree
            for place, settings in content.items():
                if place.rpartition("/")[0] in datasets:
                    add("settings", place, settings)
        elif section == "environments":
            add(section, "", _gathered(pair for entry in _entries(content) for pair in _leaves("", entry)))
        elif section == "checks":
            outcomes = ((str(entry.get("name")), entry.get("passed")) for entry in _entries(content))
            add(section, "", _gathered(outcomes))
        elif section != "format_version":
            add(section, "", content)
    return values


def _entries(content: Any) -> list[Mapping[str, Any]]:
    return [entry for entry in content if isinstance(entry, Mapping)] if isinstance(content, list) else []


def _leaves(path: str, content: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(content, Mapping):
        for key, value in content.items():
            yield from _leaves(f"{path}.{key}" if path else str(key), value)
    else:
        yield path, content


def _gathered(pairs: Iterator[tuple[str, Any]]) -> dict[str, Any]:
    """By name, the one value that all of a run's writers gave, or a list of the several."""
    seen: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name, value in pairs:
        seen[name][_encoded(value)] = value
    ordered = {name: [values[key] for key in sorted(values)] for name, values in seen.items()}
    return {name: values if len(values) > 1 else values[0] for name, values in ordered.items()}


def _encoded(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)
