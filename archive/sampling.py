"""The sampling that a server engine puts in every request, whatever each condition asked for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..common.sampling import NEUTRAL

# Servers have many more samplers than steady has flags, and `extra_body` can reach them all.
_SHAPES_TOKENS = re.compile(
    r"temperature|^top_(?!logprobs)|_p$|penalty|sampl|mirostat|logit_bias|beam|^(dry|xtc|tfs|dynatemp)_"
)
_NO_EFFECT = [*vars(NEUTRAL).items(), ("top_k", -1), ("repeat_penalty", 1.0)]


def fixed_sampling(engine: Mapping[str, Any]) -> dict[str, Any]:
    """From a manifest's `engine`. None stands for a field that had to be left out."""
    fields = engine.get("request_fields")
    pairs = fields.items() if isinstance(fields, Mapping) else ()
    return {
        name: value
        for name, value in pairs
        if _SHAPES_TOKENS.search(name) and (name, value) not in _NO_EFFECT
    }
