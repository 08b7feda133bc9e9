"""What a run would ask, found without loading weights or writing a file."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...archive.encoding import draw
from ...common.errors import InputError
from ...engines.base import Prompt, Request
from ...engines.chat import ChatTokenizer
from ...engines.registry import resolve_engine
from ..arms.base import Preparing
from ..datasets.selection import Shard
from ..reporter import Reporter
from .earlier import Earlier
from .locks import require_lockable
from .model import NamedModel
from .plan import Cell, Plan, find_work
from .resume import Run
from .rows import Written, read_written
from .session import check_capabilities, outline, prepare

_TOKENIZED_PROMPTS = 500  # of each dataset and arm; the estimate scales from these
_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Estimate:
    """One dataset and arm. A request that several arms share counts under the first."""

    dataset: str
    arm: str
    items: int
    rows: int
    requests: int  # still to be made
    prompt_tokens: int  # estimated
    max_completion_tokens: int
    sample_prompt: str | None  # None if no request is left, or if it is not known before the run


def preview(
    plan: Plan, model: NamedModel, out: Path | None, shard: Shard, reporter: Reporter, earlier: Earlier | None
) -> list[Estimate]:
    """It refuses what `write_run` would before the model loads, unless this is plainly a run for elsewhere.

    That is a run that is read-only here, or a new one on a machine that has no engine at all.
    """
    written, run = Written(), Run(out)
    if out is not None:
        if run.manifest.conditions and not os.access(out, os.W_OK, effective_ids=True):
            reporter.warn(f"{out} is read-only here. To carry it on, copy it first.")
        else:
            require_lockable(out, shard)
        written = read_written(out, shard, repair=False)
    work = find_work(plan, shard, written.keys, written.requests)
    if earlier:
        earlier.read(shard)
        earlier.spare(work)
    if model.name != "auto":  # what the engine can never do matters more than whether it is installed here
        check_capabilities(model.expecting(work.examples()), work)
    runs_here = bool(run.manifest.conditions or earlier) or _has_engine(model, reporter.warn)
    if runs_here:
        model, _ = prepare(plan, model, run, earlier)
    reporter.note(outline(work, shard))
    if runs_here and (work.requests or work.taken):
        check_capabilities(model := model.expecting(work.examples()), work)
        model.rehearse()
    arms = [condition.arm for part in plan.parts for condition in part.conditions]
    pending: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cells in (*work.generations.values(), *work.likelihoods.values()):
        cell = min(cells, key=lambda cell: arms.index(cell.condition.arm))
        pending[cell.item.dataset, cell.condition.arm].append(cell)
    for cell in work.unprepared:
        pending[cell.item.dataset, cell.condition.arm].append(cell)
    reader = _Reader(model, reporter.warn)
    estimates = []
    for part in plan.parts:
        items = list(filter(shard.holds, part.items))
        rows = Counter(cell.condition.arm for item in items for cell in part.cells(item))
        for arm, count in rows.items():
            cells = pending[part.dataset.name, arm]
            tokens = _tokens(cells, reader)
            known = cells and not isinstance(cells[0].condition, Preparing)
            sample = reader.render(cells[0].ask().request.prompt) if known else None
            estimates.append(Estimate(part.dataset.name, arm, len(items), count, len(cells), *tokens, sample))
    if reader.too_long:
        reporter.warn(
            f"{reader.too_long} of the {reader.counted} prompts measured are too long for the model."
        )
    return estimates


def _has_engine(model: NamedModel, warn: Callable[[str], None]) -> bool:
    """One that is named has to be installed. `auto` stands for what is installed where the run is made."""
    try:
        resolve_engine(model.name, model.config)
    except InputError as error:
        if model.name != "auto":
            raise InputError(f"{error} To plan the run without it, leave out --engine.") from error
        warn(f"This machine cannot make the run, so the engine's settings are not checked. {error}")
        return False
    return True


class _Reader:
    """The model's tokenizer where this machine reads it, and otherwise a rule of thumb."""

    def __init__(self, model: NamedModel, warn: Callable[[str], None]) -> None:
        self.counted = self.too_long = 0
        self._chat: ChatTokenizer | None = None
        rough = f"Tokens are estimated at {_CHARACTERS_PER_TOKEN} characters each"
        if model.is_local and model.ray in (None, "local"):
            try:
                self._chat = ChatTokenizer(model.config)
            except ImportError as error:
                warn(f"{rough}, since the tokenizer cannot be used: {str(error).rstrip('.')}.")
        else:
            where = "cluster" if model.is_local else "server"
            warn(f"The {where} applies the chat template. {rough}.")

    def render(self, prompt: Prompt) -> str:
        if self._chat:
            return self._chat.render(prompt)
        return "\n".join(f"[{role}]\n{content}" for role, content in prompt.messages) + prompt.text

    def count(self, prompt: Prompt) -> float:
        if self._chat is None:
            return len(self.render(prompt)) / _CHARACTERS_PER_TOKEN
        tokens = len(self._chat.encode(prompt))
        self.counted += 1
        self.too_long += tokens >= self._chat.context_length
        return tokens


def _tokens(cells: Sequence[Cell], reader: _Reader) -> tuple[int, int]:
    """Prompt tokens, and the most that can be generated."""
    if not cells:
        return 0, 0
    sample = cells
    if len(cells) > _TOKENIZED_PROMPTS:
        sample = [cells[draw(place) % len(cells)] for place in range(_TOKENIZED_PROMPTS)]
    requests = [cell.ask().request for cell in sample]
    scale = len(cells) / len(sample)
    return (
        round(scale * sum(reader.count(request.prompt) for request in requests)),
        round(scale * sum(request.max_tokens for request in requests if isinstance(request, Request))),
    )
