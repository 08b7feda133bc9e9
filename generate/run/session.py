"""One writer's turn at a run: see what is there, refuse what conflicts, and generate the rest."""

from __future__ import annotations

import platform
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timezone
from importlib import metadata
from itertools import chain, islice
from pathlib import Path
from typing import cast

from ...archive.encoding import as_stored
from ...archive.manifest import Manifest
from ...common.errors import InputError, SteadyError
from ...common.text import counted
from ...engines.base import Capability, Engine, Result
from ...engines.check import check_seeds, fixes_temperature
from ...engines.registry import ENGINES, capabilities_of
from ..arms.base import Workbench
from ..datasets.selection import Shard
from ..reporter import Reporter
from .earlier import Earlier, drop_copied_attacks
from .locks import folder_lock, shard_lock
from .model import M, Model
from .pipeline import Recorder, ask_engine, preparing
from .plan import Plan, Work, describe, find_work
from .prices import Prices
from .resume import Run, check_folder
from .rows import RowWriter, read_written

_ABILITIES: dict[Capability, str] = {
    "token_logprobs": "give token log-probabilities",
    "loglikelihood": "score continuations",
    "raw_text": "take a prompt without its chat template",
    "dropout": "apply dropout",
}


@dataclass(frozen=True)
class Summary:
    """What one call did. `rows` is `present + written + failed`."""

    out: Path
    rows: int  # asked for, in this shard
    present: int  # in the archive already
    written: int
    failed: int  # listed in errors/, and retried by the same call
    requests: int  # sent to the engine; identical ones are sent once
    warnings: tuple[str, ...]
    filtered: int = 0  # of those written, blocked by a server's content filter; they are final
    copied: int = 0  # of those written, taken from an earlier run


def write_run(
    plan: Plan,
    model: Model,
    out: Path,
    shard: Shard,
    reporter: Reporter,
    earlier: Earlier | None = None,
    prices: Prices | None = None,
) -> Summary:
    check_folder(out)
    with shard_lock(out, shard):
        with folder_lock(out):
            run = Run(out)
            if not (run.manifest.conditions or earlier):
                drop_copied_attacks(out)
        model, asked = prepare(plan, model, run, earlier)
        wanted = asked.as_sent(run.manifest.engine)
        written = read_written(out, shard, repair=True)
        work = find_work(plan, shard, written.keys, written.requests)
        if earlier:
            earlier.read(shard)
            earlier.spare(work)
            with folder_lock(out):
                earlier.copy_texts(out)
        if written.failed:
            work.postpone(written.failed)
        reporter.note(outline(work, shard))
        with closing(RowWriter(out, shard)) as writer, ExitStack() as stack:
            results: Iterable[tuple[str, Result]] = ()
            # Even with nothing to generate, only the engine can show that it is the one that made those rows.
            if starts := bool(work.requests or work.taken):
                model = model.expecting(work.examples())
                check_capabilities(model, work)
                for condition, waiting in preparing(work):
                    stack.enter_context(condition.ready(list(waiting), out, reporter))
                engine = stack.enter_context(model.open(reporter))
                wanted = _proven(engine, work, asked, run, earlier, reporter)
                for condition, waiting in preparing(work):
                    condition.check(list(waiting), engine)
                wanted.unknown["started_at"] = round(time.time(), 3)
                reporter.start(work.requests)
                stack.callback(reporter.end_line)
                answers = stack.enter_context(closing(ask_engine(engine, work, reporter)))
                # Settings bind the run only once the engine has taken them, so a false start can be mended.
                results = chain(list(islice(answers, 1)), answers)
            if starts or run.manifest.conditions:
                run = _commit(out, plan, wanted, writer.name if starts else None)
            recorder = Recorder(writer, reporter, written.served_by, prices, earlier)
            recorder.store(work, written, results)
            if work.unprepared:
                so_far = read_written(out, shard, repair=False)
                recorder.prepare_and_store(work, so_far, Workbench(engine, out, reporter, so_far.answer_to))
    added, failed, sent = work.rows - work.present, recorder.rows["error"], work.requests - recorder.spared
    _report(recorder, sum(key not in written.keys for key in run.expected(shard)) - added, reporter)
    warnings, filtered = tuple(reporter.warnings), recorder.rows["content_filter"]
    return Summary(
        out, work.rows, work.present, added - failed, failed, sent, warnings, filtered, recorder.copied
    )


def prepare(plan: Plan, model: M, run: Run, earlier: Earlier | None = None) -> tuple[M, Manifest]:
    """Pin the run's date on the model, and refuse all that can be refused without loading it."""
    started = bool(run.manifest.conditions)
    today = datetime.now(timezone.utc).date().isoformat()
    model = cast(M, model.pinned((run.manifest.settings.get("template_date") if started else None) or today))
    wanted = describe(plan, model.settings())
    wanted.datasets |= plan.sources
    run.check_items(plan)
    run.check_settings(wanted.as_sent(run.manifest.engine))
    if earlier:
        earlier.check(replace(wanted.as_sent(earlier.manifest.engine), engine=as_stored(model.identity())))
    if started:
        run.check_settings(Manifest(engine=as_stored(model.identity())))
    return model, wanted


def outline(work: Work, shard: Shard) -> str:
    whole = f"Shard {shard} has" if shard.count > 1 else "The run has"
    present = f", {work.present:,} of them written already" if work.present else ""
    present += f", {work.rows_taken:,} to copy" if work.taken else ""
    return f"{whole} {counted(work.rows, 'row')}{present}: {counted(work.requests, 'request')} to make."


def check_capabilities(engine: Model | Engine, work: Work) -> None:
    for condition in work.conditions():
        for lacking in sorted(condition.needs - engine.capabilities):
            able = [
                name
                for name in ENGINES
                if name not in ("auto", engine.name) and condition.needs <= capabilities_of(name)
            ]
            remedy = f"Use --engine {' or '.join(able)}" if able else "Choose another --engine"
            raise InputError(
                f"The {engine.name} engine cannot {_ABILITIES[lacking]}, as the {condition.arm} arm needs. "
                f"{remedy}, or leave the arm out."
            )


def _proven(
    engine: Engine, work: Work, wanted: Manifest, run: Run, earlier: Earlier | None, reporter: Reporter
) -> Manifest:
    """`wanted` with the engine's part, provided that the engine fits the run and its seeds work."""
    check_capabilities(engine, work)
    info = engine.describe()
    if wanted.settings["use_chat_template"] and info.identity.get("chat_template", "unknown") is None:
        raise InputError("The model turned out to have no chat template. Add --no-chat-template.")
    software = {"steady": metadata.version("steady-eval"), "python": platform.python_version()}
    environment = as_stored({**info.environment, **software})
    wanted = replace(wanted, engine=as_stored(info.identity), environments=[environment])
    wanted = wanted.as_sent(wanted.engine)
    run.check_settings(wanted)
    if earlier:
        earlier.check(wanted)
        wanted.environments += earlier.manifest.environments
        wanted.unknown["from"] = earlier.folder.resolve().name
    if fixes_temperature(engine):
        reporter.warn(
            "The server refuses to change its temperature, so every arm samples, and none is greedy. "
            f"The manifest lists what it refused: {', '.join(info.identity['refused_fields'])}."
        )
    if not any(condition.samples for condition in work.conditions()):
        return wanted
    reporter.note("Checking that the engine honours seeds.")
    checks = check_seeds(engine)
    wanted.checks = [asdict(check) for check in checks]
    if fatal := [check.detail for check in checks if check.fatal]:
        with folder_lock(run.out):
            Run(run.out).commit(replace(wanted, datasets={}, conditions=[]), (), None)
        raise SteadyError(
            f"The {engine.name} engine failed the seed check, so nothing was generated. {' '.join(fatal)} "
            "Choose another --engine, or sample nothing, with --arms prompt,order --decoding greedy."
        )
    for check in checks:
        if not check.passed:
            reporter.warn(check.detail)
    return wanted


def _commit(out: Path, plan: Plan, wanted: Manifest, writer: str | None) -> Run:
    with folder_lock(out):
        run = Run(out)  # afresh: another shard may have added to it while the model loaded
        run.check_items(plan)
        run.check_settings(wanted)
        run.commit(wanted, (item for part in plan.parts for item in part.items), writer)
    return run


def _report(recorder: Recorder, elsewhere: int, reporter: Reporter) -> None:
    if recorder.earlier:
        recorder.earlier.report(reporter.warn)
    if count := recorder.rows["prompt_too_long"]:
        reporter.warn(
            f"The prompt was too long for the model in {counted(count, 'row')}. "
            "Such a row has no response, and counts as wrong."
        )
    if count := recorder.rows["content_filter"]:
        reporter.warn(
            f"The server's content filter blocked {counted(count, 'row')}. "
            "Such a row has no response, counts as wrong, and is not asked again."
        )
    if count := recorder.rows["error"]:
        errors = recorder.writer.errors.path
        reporter.warn(
            f"{counted(count, 'row')} failed; see {errors}. The first error: {recorder.first_error}"
        )
    if elsewhere > 0:
        reporter.warn(
            f"The run lacks {counted(elsewhere, 'row')} that this command did not ask for. To fill them, "
            "run it with all of the run's datasets, arms and seeds, and its largest --limit."
        )
