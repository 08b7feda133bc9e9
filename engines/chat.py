"""Prompts to token ids and back, in the same way for every engine that takes token ids."""

from __future__ import annotations

import bisect
import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from .base import EngineConfig, Message, Prompt
from .weights import first_line, model_folder, model_json

_CONTEXT_FIELDS = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length", "context_length")
# Stands in for the context length of recurrent and ALiBi models, which state none.
_NO_LIMIT = 2**20
_RESERVED_KWARGS = {"messages", "add_generation_prompt", "continue_final_message", "tokenize", "strftime_now"}
# Hides the function that gives templates the time. It is a macro because a template can be passed only data.
_PINNED_CLOCK = (
    "{% macro strftime_now(format) %}{% set now = namespace(text=format) %}"
    "{% for code, value in pinned_date.items() %}{% set now.text = now.text.replace(code, value) %}"
    "{% endfor %}{{ now.text }}{% endmacro %}\n"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOKENIZER_FILES = ("tokenizer.json", "*.model", "*.tiktoken", "vocab.*", "merges.txt", "added_tokens.json")


class ChatTokenizer:
    """A model's tokenizer, chat template, end tokens and context length. It loads no weights."""

    def __init__(self, config: EngineConfig) -> None:
        self._model = config.model
        self._folder = model_folder(config)
        self._tokenizer, model_config = _load(self._folder, config)
        self._template: str | None = None
        if self._tokenizer.chat_template:
            self._template = self._tokenizer.get_chat_template()
        self._kwargs = dict(config.chat_template_kwargs)
        self._check_kwargs()
        self._date = parse_date(config.template_date)
        self._date_fields = _date_fields(self._date) if self._template_uses("strftime_now") else {}
        self._opening_ids = _opening_ids(self._tokenizer)
        self.vocabulary_size = len(self._tokenizer)
        self.end_token_ids = _end_token_ids(self._folder, self._tokenizer, model_config)
        self.context_length = min(_context_length(model_config), config.max_length or _NO_LIMIT)

    def render(self, prompt: Prompt) -> str:
        """The text that is tokenized. Without a template, each message is followed by a blank line."""
        if not prompt.messages or self._template is None:
            return "".join(f"{message.content}\n\n" for message in prompt.messages) + prompt.text
        if prompt.messages[0].role == "system" and not self.takes_system_message:
            raise InputError(f"The chat template of {self._model} takes no system message. Leave it out.")
        return self._apply_template(prompt.messages) + prompt.text

    def encode(self, prompt: Prompt) -> list[int]:
        return self._encode(prompt, [""])[0] or [self._start_token()]

    def encode_continuations(
        self, prompt: Prompt, continuations: Sequence[str]
    ) -> list[tuple[list[int], int]]:
        """For each continuation, the ids of prompt plus continuation, and how many of them to score.

        The two are tokenized as one text, since a token can span the boundary. Scoring starts at
        the first token that any continuation changes, so that all are conditioned on the same ids.
        """
        alone, *joined = self._encode(prompt, ["", *continuations])
        shared = min((shared_length(alone, ids) for ids in joined), default=0)
        start = [] if shared else [self._start_token()]
        return [(start + ids, len(ids) - shared) for ids in joined]

    def decode(self, ids: Iterable[int]) -> str:
        """The text as the model wrote it, less end tokens. Other special tokens, such as `<think>`, stay."""
        kept = [token for token in ids if token not in self.end_token_ids]
        return str(
            self._tokenizer.decode(kept, skip_special_tokens=False, clean_up_tokenization_spaces=False)
        )

    def tokens_in(self, text: str, ids: Sequence[int]) -> int:
        """How many of `ids` it takes to spell `text`, with which they begin."""
        return bisect.bisect_left(range(len(ids)), True, key=lambda n: self.decode(ids[:n]).startswith(text))

    def identity(self) -> dict[str, Any]:
        """Everything here that could change an output. `chat_template` is null for a base model."""
        files = sorted({path for pattern in _TOKENIZER_FILES for path in self._folder.glob(pattern)})
        special = json.dumps([self._opening_ids, self._tokenizer.bos_token, self._tokenizer.eos_token])
        return {
            "tokenizer": _digest(special.encode(), *(path.read_bytes() for path in files)),
            "chat_template": _digest(self._template.encode()) if self._template else None,
            "chat_template_kwargs": self._kwargs,
            "template_date": self._date.isoformat() if self._date_fields else None,
            "end_token_ids": sorted(self.end_token_ids),
            "context_length": self.context_length,
        }

    def _encode(self, prompt: Prompt, endings: Sequence[str]) -> list[list[int]]:
        text = self.render(prompt)
        if _SURROGATE.search(text + "".join(endings)):
            raise InputError("The prompt holds half of a Unicode surrogate pair, which cannot be tokenized.")
        encode, opening = self._tokenizer.encode, self._opening_ids
        encoded = [encode(text + ending, add_special_tokens=False, verbose=False) for ending in endings]
        # A template writes its own BOS, if the model wants one.
        if (prompt.messages and self._template) or encoded[0][: len(opening)] == opening:
            return encoded
        return [opening + ids for ids in encoded]

    def _start_token(self) -> int:
        """What an empty prompt is conditioned on."""
        for token in (self._tokenizer.bos_token_id, self._tokenizer.eos_token_id):
            if token is not None:
                return int(token)
        raise InputError(f"The prompt is empty, and {self._model} has no token to start from.")

    def _apply_template(self, messages: Sequence[Message]) -> str:
        try:
            text = self._tokenizer.apply_chat_template(
                [message._asdict() for message in messages],
                tokenize=False,
                add_generation_prompt=True,
                chat_template=f"{_PINNED_CLOCK}{self._template}",
                pinned_date=self._date_fields,
                **self._kwargs,
            )
        except Exception as error:  # a template is a program, and can raise anything
            raise InputError(f"The chat template of {self._model} failed: {first_line(error)}.") from error
        return str(text)

    @cached_property
    def takes_system_message(self) -> bool:
        """Some templates raise on a system message, and some drop it without a word."""
        if self._template is None:
            return True
        system, user = Message("system", "A system message"), Message("user", "A question")
        self._apply_template([user])
        try:
            return system.content in self._apply_template([system, user])
        except InputError:
            return False

    def _template_uses(self, name: str) -> bool:
        return re.search(rf"\b{re.escape(name)}\b", self._template or "") is not None

    def _check_kwargs(self) -> None:
        """Jinja ignores unknown variables, so a misspelt `enable_thinking` would change nothing."""
        for name in self._kwargs:
            if name in _RESERVED_KWARGS:
                raise InputError(f"--chat-template-kwargs cannot set `{name}`. Leave it out.")
            if not self._template_uses(name):
                fault = "a chat template that never reads it" if self._template else "no chat template"
                raise InputError(
                    f"--chat-template-kwargs sets `{name}`, but {self._model} has {fault}. "
                    "Correct it or leave it out."
                )


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """How many leading tokens or characters two sequences have in common."""
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))


def load_error(config: EngineConfig, error: Exception) -> InputError:
    """Why transformers could not load a model, in one line."""
    if "trust_remote_code" in str(error):
        return InputError(f"{config.model} runs its own code. If you trust it, pass --trust-remote-code.")
    return InputError(f"{config.model} could not be loaded: {first_line(error)}.")


def _load(folder: Path, config: EngineConfig) -> tuple[Any, Any]:
    from transformers import AutoConfig, AutoTokenizer

    try:
        model_config = AutoConfig.from_pretrained(folder, trust_remote_code=config.trust_remote_code)
        tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=config.trust_remote_code)
    except Exception as error:  # damaged files surface as many types, even a bare Exception
        raise load_error(config, error) from error
    # Given no files, transformers 5 builds a tokenizer that holds only special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise InputError(f"{config.model} has no tokenizer files. Save the tokenizer beside the weights.")
    return tokenizer, model_config


def parse_date(text: str | None) -> date:
    """The day that `--template-date` names, or today."""
    try:
        return date.fromisoformat(text) if text else date.today()
    except ValueError:
        raise InputError(f"--template-date must look like 2025-01-31, not {text!r}.") from None


def _date_fields(day: date) -> dict[str, str]:
    """What each `strftime` code stands for, at the start of that day."""
    fields = {f"%{code}": day.strftime(f"%{code}") for code in "aAbBcdDeFHIjmMpRSTuUVwWxXyYzZ"}
    return fields | {"%-d": str(day.day), "%-m": str(day.month)}


def _opening_ids(tokenizer: Any) -> list[int]:
    """The special tokens that the tokenizer puts before plain text. Any that it puts after are unwanted."""
    bare = tokenizer.encode("a", add_special_tokens=False)
    full = tokenizer.encode("a", add_special_tokens=True)
    return list(full[: full.index(bare[0])]) if bare and bare[0] in full else []


def _end_token_ids(folder: Path, tokenizer: Any, model_config: Any) -> frozenset[int]:
    found = [
        tokenizer.eos_token_id,
        getattr(model_config, "eos_token_id", None),
        getattr(model_config.get_text_config(), "eos_token_id", None),
        model_json(folder, "generation_config.json").get("eos_token_id"),
    ]
    lists = [ids if isinstance(ids, list | tuple) else [ids] for ids in found]
    return frozenset(token for ids in lists for token in ids if token is not None and token >= 0)


def _context_length(model_config: Any) -> int:
    text_config = model_config.get_text_config()
    stated = (getattr(text_config, field, None) for field in _CONTEXT_FIELDS)
    length = next((value for value in stated if isinstance(value, int) and value > 0), _NO_LIMIT)
    rope = getattr(text_config, "rope_scaling", None) or {}
    if rope.get("rope_type", rope.get("type")) == "yarn" and rope.get("original_max_position_embeddings"):
        return max(length, int(rope["original_max_position_embeddings"] * (rope.get("factor") or 1)))
    return length


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()
