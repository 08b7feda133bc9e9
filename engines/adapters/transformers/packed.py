"""One forward pass over many sequences, laid end to end with no padding.

The model runs unchanged, but for an attention function registered with transformers. That function
keeps each sequence's keys and values in a slot of a cache, which it writes in place.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

ATTENTION = "steady_packed"
# Tokens meet only in plain softmax attention in these. A test compares each with `generate`.
PACKED_MODEL_TYPES = frozenset(
    {
        *("cohere", "gemma", "gemma3_text", "glm4", "gpt2", "gpt_neox", "granite", "llama", "mistral"),
        *("mixtral", "olmo", "olmo2", "phi", "phi3", "qwen2", "qwen3", "qwen3_moe", "smollm3"),
    }
)
# cuDNN is left out because it plans anew for every shape, and shapes here change at each step.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_ALIGNMENT = 16  # CUDA kernels copy a mask whose rows are not a multiple of this


def can_pack(config: Any, context_length: int) -> bool:
    return (
        config.model_type in PACKED_MODEL_TYPES
        and type(config).__module__.startswith("transformers.")
        and not getattr(config, "use_bidirectional_attention", False)
        and not positions_depend_on_batch(config, context_length)
    )


def positions_depend_on_batch(config: Any, context_length: int) -> bool:
    """Some rotary embeddings rescale every row once the longest passes a threshold."""
    rope = getattr(config.get_text_config(), "rope_scaling", None) or {}
    if rope.get("rope_type", rope.get("type")) != "longrope":
        return False  # the `dynamic` kind's threshold is the context length, which is never passed
    stated = getattr(config, "original_max_position_embeddings", None)
    return context_length > int(stated or rope.get("original_max_position_embeddings", 0))


class Cache:
    """For each layer, a tensor of shape (slots, 2, heads, width, head size): keys, then values.

    Unused cells hold zeros or stale numbers. They are masked, which would not hide a NaN.
    """

    def __init__(self, model: Any) -> None:
        config = model.config
        heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        if config.model_type in ("gpt2", "gpt_neox"):
            heads = config.num_attention_heads
        size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        empty = torch.zeros(0, 2, heads, 0, size, dtype=model.dtype, device=model.device)
        self.layers = [empty] * config.num_hidden_layers
        self.bytes_per_token: int = len(self.layers) * 2 * heads * size * empty.element_size()
        self.slots = self.width = 0

    @staticmethod
    def width_for(length: int) -> int:
        """Round up by at most a quarter, so that a growing cache is seldom copied."""
        return _round_up(length, max(64, 2 ** (length.bit_length() - 3)))

    def resize(self, slots: int, width: int) -> None:
        """Keep what fits. Going a layer at a time needs little spare memory."""
        kept_slots, kept_width = min(slots, self.slots), min(width, self.width)
        for index, old in enumerate(self.layers):
            new = old.new_zeros(slots, 2, old.shape[2], width, old.shape[4])
            new[:kept_slots, :, :, :kept_width] = old[:kept_slots, :, :, :kept_width]
            self.layers[index] = new
        self.slots, self.width = slots, width

    def move(self, source: int, target: int, length: int) -> None:
        for layer in self.layers:
            layer[target, :, :, :length] = layer[source, :, :, :length]

    def wipe(self, slot: int) -> None:
        for layer in self.layers:
            layer[slot] = 0


@dataclass(frozen=True)
class Segment:
    """A sequence to read into a slot. Its first `reused` tokens are already in the slot `source`.

    Segments take effect in order, so a source may have been filled earlier in the same pass.
    """

    slot: int
    tokens: Sequence[int]
    reused: int = 0
    source: int = 0
    outputs: int = 1  # how many of the last tokens need logits
    # For a tree: each token's position, and chains of indices that start at the trunk's last token.
    positions: Sequence[int] | None = None
    branches: Sequence[Sequence[int]] = ()


@dataclass
class _Pass:
    """What the attention function needs to know. Masks are built once, for all layers."""

    cache: Cache
    positions: torch.Tensor  # of the single tokens, which come first: one each for slots 0, 1, ...
    span: int  # covers the longest of their sequences
    segments: Sequence[Segment]
    masks: dict[int | None, list[torch.Tensor]] = field(default_factory=dict)

    def masks_for(self, window: int | None) -> list[torch.Tensor]:
        if window not in self.masks:
            like = self.cache.layers[0]
            cells = torch.arange(self.span, device=like.device)
            visible = [_in_reach(self.positions, cells, window)[:, None, None]]
            visible += [_visible(segment, window, like.device) for segment in self.segments]
            self.masks[window] = [like.new_zeros(v.shape).masked_fill_(~v, -math.inf) for v in visible]
        return self.masks[window]


# Not an argument, because some models do not hand theirs down to the attention function.
_CURRENT_PASS: ContextVar[_Pass] = ContextVar("current_pass")


def forward(
    model: Any, cache: Cache, singles: Sequence[tuple[int, int]], segments: Sequence[Segment]
) -> torch.Tensor:
    """Logits for each of `singles`, the (token, position) that extends slot 0, 1, ...; then the segments'."""
    tokens, positions = [token for token, _ in singles], [position for _, position in singles]
    span = _round_up(max(positions, default=0) + 1, _ALIGNMENT)
    outputs = list(range(len(singles)))
    for segment in segments:
        tokens += segment.tokens[segment.reused :]
        positions += (segment.positions or range(len(segment.tokens)))[segment.reused :]
        outputs += range(len(tokens) - segment.outputs, len(tokens))
    inputs = torch.tensor([tokens, positions], device=model.device)
    outside = _CURRENT_PASS.set(_Pass(cache, inputs[1, : len(singles)], span, segments))
    try:
        with sdpa_kernel(_KERNELS):
            logits: torch.Tensor = model(
                input_ids=inputs[:1],
                position_ids=inputs[1:],
                logits_to_keep=torch.tensor(outputs, device=model.device) if segments else 0,
                use_cache=False,
            ).logits
    finally:
        _CURRENT_PASS.reset(outside)
    return logits[0]


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: object,
    *,
    scaling: float | None = None,
    **unused: object,
) -> tuple[torch.Tensor, None]:
    current = _CURRENT_PASS.get()
    layer = current.cache.layers[module.layer_idx]
    singles_mask, *segment_masks = current.masks_for(_sliding_window(module.config, module.layer_idx))
    fresh = torch.cat([key.to(layer.dtype), value.to(layer.dtype)])  # (2, heads, tokens, head size)
    query, heads, outputs = query.to(layer.dtype), layer.shape[2], []
    group = query.shape[1] // heads
    if done := len(current.positions):
        slots = torch.arange(done, device=layer.device)
        layer[slots, :, :, current.positions] = fresh[:, :, :done].permute(2, 0, 1, 3)
        keys, values = layer[:done, :, :, : current.span].unbind(1)
        # Query heads that share a key head pose as its successive queries, so the cache is not copied.
        grouped = query[0, :, :done].transpose(0, 1).reshape(done, heads, group, -1)
        attended = scaled_dot_product_attention(grouped, keys, values, singles_mask, scale=scaling)
        outputs.append(attended.flatten(1, 2))
    for segment, mask in zip(current.segments, segment_masks, strict=True):
        slot, reused, (count, span) = layer[segment.slot], segment.reused, mask.shape
        if reused and segment.source != segment.slot:
            slot[:, :, :reused] = layer[segment.source, :, :, :reused]
        slot[:, :, reused : reused + count] = fresh[:, :, done : done + count]
        keys, values = (
            slot[:, :, None, :span].expand(-1, -1, group, -1, -1).flatten(1, 2).contiguous().chunk(2)
        )
        own = query[:, :, done : done + count]
        outputs.append(
            scaled_dot_product_attention(own, keys, values, mask, scale=scaling)[0].transpose(0, 1)
        )
        done += count
    return torch.cat(outputs)[None], None


def _sliding_window(config: Any, layer: int) -> int | None:
    kinds = getattr(config, "layer_types", None)
    if config.model_type in ("mistral", "mixtral", "phi3", "qwen3_moe") or (
        kinds and kinds[layer] == "sliding_attention"
    ):
        window: int | None = config.sliding_window
        return window
    return None


def _visible(segment: Segment, window: int | None, device: torch.device) -> torch.Tensor:
    """Which cells of its slot each new token of a segment attends to."""
    length, reused = len(segment.tokens), segment.reused
    span = _round_up(length, _ALIGNMENT)
    if segment.positions is None or segment.outputs == 1:
        cells = torch.arange(span, device=device)
        return _in_reach(cells[reused:length], cells, window)
    cells = torch.tensor([*segment.positions, *range(length, span)], device=device)
    visible = _in_reach(cells[reused:length], cells, window)
    trunk = length - segment.outputs + 1
    related = torch.zeros(length - trunk, length - trunk, dtype=torch.bool)
    for branch in segment.branches:
        nodes = torch.tensor(branch[1:], dtype=torch.long) - trunk
        related[nodes[:, None], nodes] = True
    visible[trunk - reused :, trunk:length] &= related.to(device)
    return visible


def _in_reach(queries: torch.Tensor, keys: torch.Tensor, window: int | None) -> torch.Tensor:
    earlier = keys <= queries[:, None]
    return earlier if window is None else earlier & (keys > queries[:, None] - window)


def _round_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit


AttentionInterface.register(ATTENTION, _attend)
