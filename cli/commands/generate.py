"""`steady generate`."""

from __future__ import annotations

import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...common.encoding import decoding
from ...common.errors import SteadyError
from ...common.text import counted, printable
from ...engines.base import EngineConfig
from ...generate.settings import Settings
from ..options.config_file import CommaList, config_option
from ..options.datasets import dataset_options
from ..options.engine import engine_options
from ..options.sampling import sampling_options
from ..options.score import encoding_option
from ..output import Table, emit, format_option

if TYPE_CHECKING:
    from ...generate import Summary
    from ...generate.run.precision import Precision
    from ...generate.run.preview import Estimate

_MOST_SEEDS = 10_000
_WIDE = 0.03  # a margin that a dry run remarks on: about 1,000 items or fewer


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


@click.command("generate")
@click.option(
    "--dataset",
    "datasets",
    multiple=True,
    required=True,
    metavar="NAME[=PATH]",
    help="A benchmark that `steady datasets` lists, a file of questions, or hf:ORG/NAME. Repeatable.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="RUN", help="The folder to start or carry on."
)
@click.option(
    "--arms",
    type=CommaList(),
    default=",".join(Settings.arms),
    show_default=True,
    help="What to vary. There are also wording, system, language, protocol, format and fewshot, "
    "and crs, which is clean,typos,paraphrase,adversarial,dropout.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="ITEMS", help="A fixed sample of each dataset.")
@_setting("--max-tokens", type=click.IntRange(min=1), metavar="N", help="The most tokens in a response.")
@click.option(
    "--seeds", type=_Seeds(), default="5", show_default=True, help="N for seeds 1 to N, or a list: 1,2,7-9."
)
@sampling_options
@click.option(
    "--system", multiple=True, metavar="TEXT|@FILE", help="A system message. Repeat it for the system arm."
)
@click.option(
    "--prompts",
    multiple=True,
    metavar="[DATASET=]FILE",
    help="Your own instructions, or lm-eval's prompt_templates.json. Repeatable.",
)
@click.option("--logprobs", is_flag=True, help="Store the log-probability of each generated token.")
@click.option(
    "--no-chat-template", is_flag=True, help="Prompt in plain text, as for a model that has no template."
)
@click.option(
    "--likelihood",
    is_flag=True,
    help="In the format and fewshot arms, score the options instead of generating a choice.",
)
@_setting("--shots", metavar="N", help="The most examples in the fewshot arm.")
@click.option(
    "--examples",
    multiple=True,
    metavar="[DATASET=]FILE",
    help="For the fewshot arm. Repeatable.  [default: the dev split]",
)
@_setting("--dropout-rate", metavar="P", help="For the dropout arm.")
@_setting("--dropout-passes", metavar="N", help="For the dropout arm.")
@click.option("--perturbations-from", metavar="RUN", help="Take typos and paraphrases from another run.")
@click.option(
    "--translator",
    "translators",
    multiple=True,
    default=Settings.translators,
    show_default=True,
    metavar="MODEL",
    help="For paraphrases. Twice, into German and back; or once, for a T5 model that does both.",
)
@_setting("--similarity-model", metavar="MODEL", help="Compares sentences, and finds a word's neighbours.")
@_setting("--entailment-model", metavar="MODEL", help="Rejects changes of meaning.")
@_setting("--masked-model", metavar="MODEL", help="Rejects words that do not suit their place.")
@_setting("--min-similarity", help="The least cosine between a sentence and its rewording.")
@_setting("--query-budget", metavar="N", help="The most queries in the attack on one item.")
@_setting(
    "--helper-device", metavar="DEVICE", help="Where the models above run: cpu, cuda, cuda:1 and so on."
)
@dataset_options
@encoding_option
@click.option("--shard", default="0/1", metavar="I/N|slurm", help="Write one of N parts; I counts from 0.")
@click.option("--ray", metavar="ADDRESS|local", help="Run engine replicas on a Ray cluster.")
@click.option(
    "--replicas",
    type=click.IntRange(min=1),
    metavar="N",
    help="Copies of the model, each on its own GPUs.  [default: 1; with --ray, all that fit]",
)
@click.option("--dry-run", is_flag=True, help="Show counts and sample prompts. Load no weights.")
@engine_options
@click.option(
    "--template-date",
    metavar="YYYY-MM-DD",
    help="For chat templates that print the date.  [default: the day the run began]",
)
@format_option
@config_option
def command(
    datasets: Sequence[str],
    out: Path | None,
    prompts: Sequence[str],
    examples: Sequence[str],
    system: Sequence[str],
    reading: dict[str, Any],
    encoding: str | None,
    shard: str,
    ray: str | None,
    replicas: int | None,
    dry_run: bool,
    no_chat_template: bool,
    engine: str,
    engine_config: EngineConfig,
    output_format: str,
    **protocol: Any,
) -> None:
    """Ask a model each question in many ways, and archive its responses.

    If it stops for any reason, the same command carries on.
    """
    from ...generate.datasets import load_datasets
    from ...generate.datasets.selection import Shard
    from ...generate.prompts.system import system_settings
    from ...generate.reporter import Reporter
    from ...generate.run.model import NamedModel, advised
    from ...generate.run.plan import make_plan
    from ...generate.run.precision import precision
    from ...generate.run.preview import preview
    from ...generate.run.session import write_run

    if out is None and not dry_run:
        raise click.MissingParameter(param_hint="'--out'", param_type="option")
    out = out and out.expanduser()
    part, reporter = Shard.parse(shard), Reporter(sys.stderr)
    protocol |= system_settings(system, reporter.warn)
    settings = Settings(**protocol, chat_template=not no_chat_template)
    model = NamedModel(engine, engine_config, ray, replicas)
    settings = advised(settings, model, reporter)
    with decoding(encoding, reporter.warn):
        loaded = load_datasets(datasets, examples, settings.arms, reporter.warn, **reading)
        plan = make_plan(loaded, settings, prompts, reporter.warn, model.traits(), out)
    if dry_run or out is None:
        estimates = preview(plan, model, out, part, reporter)
        _print_preview(estimates, precision(plan), reporter.warnings, output_format)
        return
    with resumable():
        summary = write_run(plan, model, out, part, reporter)
    _print_summary(summary, output_format)
    require_complete(summary)


@contextmanager
def resumable() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C: close the engine and the files, and say how to go on."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler) if in_main_thread else None
    try:
        yield
    except KeyboardInterrupt:
        raise SteadyError("Stopped. Finished rows are saved, and the same command carries on.") from None
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)


def require_complete(summary: Summary) -> None:
    if summary.failed:
        raise SteadyError(f"The run lacks {counted(summary.failed, 'row')}. The same command retries them.")


def _print_summary(summary: Summary, output_format: str) -> None:
    counts = {name: value for name, value in asdict(summary).items() if isinstance(value, int)}
    table = Table(["run", *counts], [[str(summary.out), *(f"{count:,}" for count in counts.values())]])
    records = [{"out": str(summary.out), **counts}]
    emit(output_format, document=asdict(summary), records=records, tables=[table])


def _print_preview(
    estimates: Sequence[Estimate], intervals: Sequence[Precision], warnings: Sequence[str], output_format: str
) -> None:
    from ...generate.run.precision import advice

    records = [asdict(estimate) for estimate in estimates]
    summed = ("rows", "requests", "prompt_tokens", "max_completion_tokens")
    totals = {name: sum(record[name] for record in records) for name in summed}
    rows = [[r["dataset"], r["arm"], *(f"{r[name]:,}" for name in ("items", *summed))] for r in records]
    rows.append(["total", "", "", *(f"{total:,}" for total in totals.values())])
    columns = ["dataset", "arm", "items", "rows", "requests", "tokens in, about", "out, at most"]
    table = Table(columns, rows, notes=[advice(each) for each in intervals if each.margin > _WIDE])
    document = {**totals, "results": records, "intervals": list(map(asdict, intervals)), "warnings": warnings}
    emit(output_format, document=document, records=records, tables=[table])
    for estimate in estimates if output_format == "table" else ():
        if estimate.sample_prompt is not None:
            heading = f"--- A prompt from {estimate.dataset}, {estimate.arm} arm ---"
            click.echo(printable(f"\n{heading}\n{estimate.sample_prompt}"))
