"""How a run samples: from its flags, from the model's own advice, or from another run's manifest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..common.errors import InputError
from ..common.sampling import NEUTRAL, flag
from .settings import Settings

_NAMES = ("temperature", *vars(NEUTRAL))


def with_advice(settings: Settings, advice: Mapping[str, Any], note: Callable[[str], None]) -> Settings:
    """Fill what no flag has set from `advice`, the content of a generation_config.json."""
    stated = {name: advice[name] for name in _NAMES if advice.get(name) is not None}
    if not advice.get("do_sample", bool(stated)) or stated.get("temperature") == 0:
        raise InputError(
            "--sampling model: the model has no generation_config.json that samples. Leave the flag out, "
            "and give --temperature, --top-p and the others as its model card advises."
        )
    if stated.get("top_k") == -1:  # the older spelling of no cut
        del stated["top_k"]
    unset = {k: v for k, v in {"temperature": 1.0, **stated}.items() if getattr(settings, k) is None}
    try:
        settings = replace(settings, **unset)
    except (InputError, TypeError, ValueError) as error:
        raise InputError(f"--sampling model: the model's generation_config.json is faulty. {error}") from None
    used = {"temperature": settings.heat, **settings.shape.changed()}
    greedy = " The prompt and order arms stay greedy without --decoding sampled."
    note(
        f"Sampling with {' '.join(f'{flag(name)} {value:g}' for name, value in used.items())}."
        + greedy * (settings.decoding == "greedy" and not {"prompt", "order"}.isdisjoint(settings.arms))
    )
    return settings


def recorded_sampling(conditions: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The fields of `Settings` that sample as a manifest's conditions did."""
    sampled = [condition for condition in conditions if condition["settings"].get("temperature")]
    if not sampled:
        return {}
    stored = sampled[0]["settings"]
    decoding = "greedy" if all(condition["arm"] == "seed" for condition in sampled) else "sampled"
    return {"decoding": decoding, **{name: stored.get(name) for name in _NAMES}}
