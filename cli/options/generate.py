"""The options that describe a run, which `generate` and `prefetch` share."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...common.encoding import decoding
from ...engines.base import EngineConfig
from ...generate.settings import Settings
from ..output import format_option
from .config_file import CommaList, config_option
from .datasets import dataset_options
from .engine import engine_options
from .sampling import sampling_options
from .score import encoding_option

if TYPE_CHECKING:
    from ...generate.reporter import Reporter
    from ...generate.run.earlier import Earlier
    from ...generate.run.model import NamedModel
    from ...generate.run.plan import Plan

_MOST_SEEDS = 10_000


class _Seeds(CommaList):
    """A count, or a list of seeds and ranges."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str) and value.strip().isdecimal():
            value = f"1-{value.strip()}"
        seeds: list[int] = []
        for part in super().convert(value, param, ctx):
            match = re.fullmatch(r"([0-9]{1,10})(?:-([0-9]{1,10}))?", part)
            span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
            if not 0 < len(span) <= _MOST_SEEDS:
                self.fail(f"expected a count up to {_MOST_SEEDS:,}, or seeds such as 1,2,7-9.", param, ctx)
            seeds += span
        return tuple(seeds)


def _setting(flag: str, **attributes: Any) -> Callable[[Any], Any]:
    """The flag for the field of its name in `Settings`, which gives its default and so its type."""
    default = getattr(Settings, flag.removeprefix("--").replace("-", "_"))
    return click.option(flag, default=default, show_default=True, **attributes)


def _default_model(ctx: click.Context, _option: click.Parameter, folder: Path | None) -> Path | None:
    """That of the earlier run, unless it was a folder, whose path no manifest holds."""
    if folder is not None:
        from ...generate.run.earlier import manifest_to_copy

        manifest = manifest_to_copy(folder.expanduser())
        if manifest.engine.get("revision") or "weights" not in manifest.engine:
            ctx.default_map = {"model": manifest.settings.get("model"), **(ctx.default_map or {})}
    return folder


prices_option = click.option(
    "--prices",
    type=CommaList(),
    metavar="IN,OUT[,CACHED]",
    help="What a million tokens cost, as in 0.15,0.60.",
)

SECTIONS = {
    "--out": "The run",
    "--dataset": "Questions",
    "--arms": "Arms and prompts",
    "--max-tokens": "Responses",
    "--dropout-rate": "The reliability arms",
    "--model": "Model and engine",
    "--shard": "Several GPUs",
    "--format": "General",
}

_OPTIONS: tuple[Callable[[Any], Any], ...] = (
    click.option(
        "--out", type=click.Path(path_type=Path), metavar="RUN", help="The folder to start or carry on."
    ),
    click.option(
        "--from",
        "source",
        type=click.Path(path_type=Path),
        metavar="RUN",
        callback=_default_model,
        help="Copy this run's finished responses, and generate the rest. Without --dataset, ask as it did.",
    ),
    click.option("--dry-run", is_flag=True, help="Check the command, and show counts and sample prompts."),
    prices_option,
    click.option(
        "--dataset",
        "datasets",
        multiple=True,
        metavar="NAME[=PATH]",
        help="A benchmark that `steady datasets` lists, a file of questions, or hf:ORG/NAME. Repeatable.",
    ),
    click.option(
        "--dataset-revision",
        "revisions",
        multiple=True,
        metavar="ORG/NAME@COMMIT",
        help="Repeatable.  [default: as the run began]",
    ),
    click.option(
        "--limit", type=click.IntRange(min=1), metavar="ITEMS", help="A fixed sample of each dataset."
    ),
    dataset_options,
    encoding_option,
    click.option(
        "--arms",
        type=CommaList(),
        default=",".join(Settings.arms),
        show_default=True,
        help="What to vary. There are also wording, system, language, protocol, format and fewshot, "
        "and crs, which is clean,typos,paraphrase,adversarial,dropout.",
    ),
    click.option(
        "--seeds",
        type=_Seeds(),
        default="5",
        show_default=True,
        help="N for seeds 1 to N, or a list: 1,2,7-9.",
    ),
    click.option(
        "--system",
        multiple=True,
        metavar="TEXT|@FILE",
        help="A system message. Repeat it for the system arm.",
    ),
    click.option(
        "--prompts",
        multiple=True,
        metavar="[DATASET=]FILE",
        help="Your own instructions, or lm-eval's prompt_templates.json. Repeatable.",
    ),
    click.option(
        "--no-chat-template", is_flag=True, help="Prompt in plain text, as for a model that has no template."
    ),
    click.option(
        "--likelihood",
        is_flag=True,
        help="In the format and fewshot arms, score the options instead of generating a choice.",
    ),
    _setting("--shots", metavar="N", help="The most examples in the fewshot arm."),
    click.option(
        "--examples",
        multiple=True,
        metavar="[DATASET=]FILE",
        help="For the fewshot arm. Repeatable.  [default: the dev split]",
    ),
    _setting("--max-tokens", type=click.IntRange(min=1), metavar="N", help="The most tokens in a response."),
    click.option("--logprobs", is_flag=True, help="Store the log-probability of each generated token."),
    sampling_options,
    _setting("--dropout-rate", metavar="P", help="For the dropout arm."),
    _setting("--dropout-passes", metavar="N", help="For the dropout arm."),
    click.option("--perturbations-from", metavar="RUN", help="Take typos and paraphrases from another run."),
    click.option(
        "--translator",
        "translators",
        multiple=True,
        default=Settings.translators,
        show_default=True,
        metavar="MODEL",
        help="For paraphrases. Twice, into German and back; or once, for a T5 model that does both.",
    ),
    _setting(
        "--similarity-model", metavar="MODEL", help="Compares sentences, and finds a word's neighbours."
    ),
    _setting("--entailment-model", metavar="MODEL", help="Rejects changes of meaning."),
    _setting("--masked-model", metavar="MODEL", help="Rejects words that do not suit their place."),
    _setting("--min-similarity", help="The least cosine between a sentence and its rewording."),
    _setting("--query-budget", metavar="N", help="The most queries in the attack on one item."),
    _setting(
        "--helper-device", metavar="DEVICE", help="Where the models above run: cpu, cuda, cuda:1 and so on."
    ),
    engine_options,
    click.option(
        "--template-date",
        metavar="YYYY-MM-DD",
        help="For chat templates that print the date.  [default: the day the run began]",
    ),
    click.option(
        "--shard", default="0/1", metavar="I/N|slurm", help="Write one of N parts; I counts from 0."
    ),
    click.option("--ray", metavar="ADDRESS|local", help="Run engine replicas on a Ray cluster."),
    click.option(
        "--replicas",
        type=click.IntRange(min=1),
        metavar="N",
        help="Copies of the model, each on its own GPUs.  [default: 1; with --ray, all that fit]",
    ),
    format_option,
    config_option,
)


def generate_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `dry_run`, `prices`, `shard`, `output_format`, and the keyword arguments of `planned`."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def planned(
    reporter: Reporter,
    *,
    out: Path | None,
    source: Path | None,
    datasets: Sequence[str],
    examples: Sequence[str],
    prompts: Sequence[str],
    revisions: Sequence[str],
    reading: dict[str, Any],
    encoding: str | None,
    system: Sequence[str],
    no_chat_template: bool,
    engine: str,
    engine_config: EngineConfig,
    ray: str | None,
    replicas: int | None,
    **protocol: Any,
) -> tuple[Plan, NamedModel, Earlier | None]:
    from ...generate.prompts.system import system_settings
    from ...generate.run.job import Questions, plan_job
    from ...generate.run.model import NamedModel

    if not datasets and source is None:
        raise click.MissingParameter(param_hint="'--dataset'", param_type="option")
    protocol |= system_settings(system, reporter.warn)
    settings = Settings(**protocol, chat_template=not no_chat_template)
    model = NamedModel(engine, engine_config, ray, replicas)
    questions = Questions(datasets, examples, prompts, revisions, reading)
    with decoding(encoding, reporter.warn):
        return plan_job(model, questions, settings, out and out.expanduser(), source, reporter)
