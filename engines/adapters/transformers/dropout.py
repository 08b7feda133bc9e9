"""Monte Carlo dropout (Gal and Ghahramani, 2016), added to models that were trained without any."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from ....common.errors import InputError
from ...base import LikelihoodRequest

_SUBLAYER = re.compile("attention|mlp|moe|feedforward|ffn|mixer|deltanet|shortconv", re.IGNORECASE)


@contextmanager
def dropout(
    model: Any, runs: Sequence[tuple[LikelihoodRequest, int]], layout: torch.Tensor | None = None
) -> Iterator[None]:
    """Drop from the output of every attention and feed-forward block, where the Transformer paper does.

    `runs` gives each request's number of tokens in the pass. Each draws its masks from a generator
    of its own. `layout` says which of those tokens stands at each place, if they are not end to end.
    """
    if not any(request.dropout for request, _ in runs):
        yield
        return
    generators = [torch.Generator(model.device).manual_seed(request.seed) for request, _ in runs]
    applied = False

    def drop(module: object, inputs: object, output: Any) -> Any:
        nonlocal applied
        applied = True
        hidden = output[0] if isinstance(output, tuple) else output
        mask = torch.cat(
            [
                _mask(request.dropout, (count, hidden.shape[-1]), generator)
                for (request, count), generator in zip(runs, generators, strict=True)
            ]
        )
        hidden = (hidden * (mask if layout is None else mask[layout]).view(hidden.shape)).to(hidden.dtype)
        return (hidden, *output[1:]) if isinstance(output, tuple) else hidden

    with ExitStack() as hooks:
        for module in _sublayers(model):
            hooks.callback(module.register_forward_hook(drop).remove)
        yield
    if not applied:
        raise InputError(f"Dropout cannot be added to {type(model).__name__}: its layers are unfamiliar.")


def _mask(rate: float, shape: tuple[int, int], generator: torch.Generator) -> torch.Tensor:
    return (torch.rand(shape, generator=generator, device=generator.device) >= rate) / (1 - rate)


def _sublayers(module: torch.nn.Module, *, in_layer: bool = False) -> Iterator[torch.nn.Module]:
    """The outermost modules, inside the model's list of layers, that are named like a sublayer."""
    is_list = isinstance(module, torch.nn.ModuleList)
    for child in module.children():
        name = type(child).__name__
        if in_layer and _SUBLAYER.search(name) and "Norm" not in name:
            yield child
        else:
            yield from _sublayers(child, in_layer=in_layer or is_list)
