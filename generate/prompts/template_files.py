"""Reading `--prompts` files, and deciding which dataset each one serves."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from ...common.errors import InputError
from ...common.files import data_suffix, read_json
from ..datasets.escapes import refuse_lost_backslashes
from ..datasets.items import Dataset, Kind
from .english import is_english
from .short_answers import abstaining_instructions, abstaining_style, abstention
from .templates import OPTION_FIELDS, PROMPT_FIELDS, Template, Templates, placeholders
from .toml import read_toml

_BUILT_IN = Path(__file__).with_name("instructions.toml")
_LM_EVAL_KEYS = ("prompt_robustness", "option_order_robustness", "non_greedy_robustness")
_BRACES = "Write a literal brace twice, as in \\boxed{{}}."


@dataclass(frozen=True)
class TemplateFile:
    path: Path
    by_kind: Mapping[str, Templates]
    from_lm_eval: bool = False


def choose_templates(
    specs: Sequence[str], datasets: Sequence[Dataset], warn: Callable[[str], None]
) -> dict[str, Templates]:
    """By dataset: the file given as DATASET=FILE, else the one file that fits its kind, else our own."""
    named, general = _read_specs(specs, datasets)
    chosen = dict(named)
    for file in general:
        served = [each.name for each in datasets if each.name not in named and each.kind in file.by_kind]
        if not served:
            raise InputError(
                f"{file.path}: no dataset would use these instructions, which are for "
                f"{' or '.join(file.by_kind)} questions. "
                "Multiple choice needs {options}, and other kinds have none."
            )
        if file.from_lm_eval and len(served) > 1:
            warn(
                f"{file.path} serves {' and '.join(served)}, but lm-eval has one file for each benchmark. "
                "To match its prompts, give --prompts DATASET=FILE for each."
            )
        for name in served:
            if name in chosen:
                raise InputError(
                    f"Both {chosen[name].path} and {file.path} fit {name}. Choose with --prompts {name}=FILE."
                )
            chosen[name] = file
    for dataset in datasets:
        if specs and dataset.name not in chosen:
            warn(f"No --prompts file is for {dataset.name}, so it gets the built-in instructions.")
    return {each.name: _for_dataset(each, chosen.get(each.name)) for each in datasets}


def _for_dataset(dataset: Dataset, file: TemplateFile | None) -> Templates:
    if dataset.kind != "qa":
        return (file or read_templates(_BUILT_IN)).by_kind[dataset.kind]
    templates = file.by_kind["qa"] if file else built_in_qa()[abstaining_style(dataset.items)]
    return replace(templates, abstention=abstention(dataset.items))


def built_in_qa() -> dict[str | None, Templates]:
    """By `abstaining_style`."""
    styles: dict[str | None, Templates] = {
        style: _read_set(entries, style) for style, entries in abstaining_instructions().items()
    }
    return {None: read_templates(_BUILT_IN).by_kind["qa"], **styles}


def _read_specs(
    specs: Sequence[str], datasets: Sequence[Dataset]
) -> tuple[dict[str, TemplateFile], list[TemplateFile]]:
    kinds = {dataset.name: dataset.kind for dataset in datasets}
    named: dict[str, TemplateFile] = {}
    general = []
    for spec in specs:
        name, equals, path = spec.partition("=")
        if not equals or (name not in kinds and Path(spec).exists()):
            general.append(read_templates(Path(spec).expanduser()))
            continue
        if name not in kinds:
            raise InputError(f"--prompts {spec}: no dataset is named {name}. There are: {', '.join(kinds)}.")
        if name in named:
            raise InputError(f"--prompts names {name} twice. Give one file for each dataset.")
        named[name] = read_templates(Path(path).expanduser())
        if kinds[name] not in named[name].by_kind:
            raise InputError(
                f"{path} is for {' or '.join(named[name].by_kind)} questions, but {name} is {kinds[name]}."
            )
    return named, general


def read_templates(path: Path) -> TemplateFile:
    """A list of instructions, such lists by kind, or one of lm-eval's `prompt_templates.json`."""
    document = read_toml(path) if data_suffix(path) == ".toml" else read_json(path)
    if isinstance(document, list):
        return TemplateFile(path, _by_fit(_read_set(document, str(path)), path))
    if isinstance(document, dict) and _LM_EVAL_KEYS[0] in document:
        variants = _read_set(document[_LM_EVAL_KEYS[0]], str(path)).variants
        order, seed = (
            _read_one(document[key], f"{path}, {key}") if key in document else variants[0]
            for key in _LM_EVAL_KEYS[1:]
        )
        return TemplateFile(path, _by_fit(Templates(variants, order, seed), path), from_lm_eval=True)
    if not isinstance(document, dict) or not document or not set(document) <= set(get_args(Kind)):
        raise InputError(
            f"{path}: expected a list of instructions, such lists under the keys mcq, math and qa, "
            "or one of lm-eval's prompt_templates.json files."
        )
    by_kind = {kind: _read_set(entries, f"{path}, {kind}") for kind, entries in document.items()}
    for kind, templates in by_kind.items():
        if kind not in _by_fit(templates, path):
            raise InputError(f"{path}, {kind}: instructions for mcq need {{options}}, and others have none.")
    return TemplateFile(path, by_kind)


def _by_fit(templates: Templates, path: Path) -> dict[str, Templates]:
    shown = {each.shows_options for each in (*templates.variants, templates.order, templates.seed)}
    if len(shown) > 1:
        raise InputError(
            f"{path}: some instructions show {{options}} and some do not. "
            "Add it to all, or list them apart under the keys mcq, math and qa."
        )
    return dict.fromkeys(["mcq"] if True in shown else ["math", "qa"], templates)


def _read_set(entries: Any, place: str) -> Templates:
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{place}: expected a list of one or more instructions.")
    variants = [_read_one(entry, f"{place}, instruction {index}") for index, entry in enumerate(entries)]
    for index, template in enumerate(variants):
        if (first := variants.index(template)) < index:
            raise InputError(
                f"{place}: instructions {first} and {index} are the same, "
                "which would inflate consistency. Remove one."
            )
    return Templates(tuple(variants), order=variants[0], seed=variants[0])


def _read_one(entry: Any, place: str) -> Template:
    fields = entry if isinstance(entry, dict) else {"prompt": entry}
    prompt, options_format = fields.get("prompt"), fields.get("options_format")
    if (
        not isinstance(prompt, str)
        or not isinstance(options_format, str | None)
        or not set(fields) <= {"prompt", "options_format"}
    ):
        raise InputError(f'{place}: expected text, or text under "prompt" and optionally "options_format".')
    refuse_lost_backslashes(fields, place)
    template = Template(prompt, options_format)
    if "letters" in _check(prompt, PROMPT_FIELDS, place) and not template.shows_options:
        raise InputError(f"{place} names {{letters}} but does not show {{options}}. Add it.")
    if options_format is not None:
        _check(options_format, OPTION_FIELDS, f"{place}, options_format")
    return replace(template, english=is_english(prompt))


def _check(text: str, allowed: Sequence[str], place: str) -> list[str]:
    """The placeholders of `text`: bare names from `allowed`, the first of which is required."""
    try:
        found = placeholders(text)
    except ValueError as error:
        raise InputError(f"{place}: a brace has no partner. {_BRACES}") from error
    for name in found:
        if name not in allowed:
            known = ", ".join(f"{{{field}}}" for field in allowed)
            raise InputError(f"{place}: {{{name}}} is not one of {known}. {_BRACES}")
    if allowed[0] not in found:
        raise InputError(f"{place} lacks {{{allowed[0]}}}. Add it where that text should stand.")
    return found
