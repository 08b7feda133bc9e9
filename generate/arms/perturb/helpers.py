"""The small models that write and judge perturbations. They load on first use, and are freed after."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

from ....common.errors import InputError, how_to_install
from ....common.files import read_json
from ....engines.base import EngineConfig
from ....engines.runtime import release_gpu_memory
from ....engines.weights import first_line, no_progress_bars, resolve_model

if TYPE_CHECKING:
    from torch import Tensor

_BATCH = 32
_MOST_TOKENS = 512
_FREE_GPU_BYTES = 4 * 2**30


class Helper:
    """Making one fetches its files, so that a missing model is known before any work starts."""

    auto_class: ClassVar[str]
    has_head: ClassVar[bool] = False  # transformers would give a model that lacks it a random one

    def __init__(self, name: str, flag: str, device: str) -> None:
        self._label, self._device = f"{flag} {name}", device
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(f"{self._label} needs PyTorch. {how_to_install('transformers')}")
        try:
            self.snapshot = resolve_model(EngineConfig(name))
        except InputError as error:
            raise InputError(f"{flag}: {error} See docs/perturbations.md for other choices.") from error

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        level = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity(logging.ERROR)
        try:
            with no_progress_bars():
                tokenizer = transformers.AutoTokenizer.from_pretrained(self.snapshot.folder)
                model, report = getattr(transformers, self.auto_class).from_pretrained(
                    self.snapshot.folder, dtype=torch.float32, output_loading_info=True
                )
            model = model.to(_choose_device(self._device)).eval().requires_grad_(False)
        except Exception as error:  # transformers raises whatever its file readers do
            raise InputError(f"{self._label} cannot be loaded: {first_line(error)}.") from error
        finally:
            transformers.logging.set_verbosity(level)
        if self.has_head and (missing := sorted(report["missing_keys"])):
            raise InputError(f"{self._label} is the wrong kind of model: it has no weights for {missing[0]}.")
        if tokenizer.pad_token is None:
            raise InputError(f"{self._label} is the wrong kind of model: it has no padding token.")
        return tokenizer, model

    @property
    def tokenizer(self) -> Any:
        return self._loaded[0]

    @property
    def model(self) -> Any:
        return self._loaded[1]

    @property
    def most_tokens(self) -> int:
        positions = getattr(self.model.config, "max_position_embeddings", _MOST_TOKENS)
        return int(min(positions, self.tokenizer.model_max_length, _MOST_TOKENS))

    def check(self) -> None:
        """Load it, and raise InputError if it cannot do its job."""
        _ = self.model

    def batches(self, *columns: Sequence[str]) -> Iterator[Any]:
        for start in range(0, len(columns[0]), _BATCH):
            yield self.tokenizer(
                *(list(column[start : start + _BATCH]) for column in columns),
                padding=True,
                truncation=True,
                max_length=self.most_tokens,
                return_tensors="pt",
            ).to(self.model.device)

    def free(self) -> None:
        if self.__dict__.pop("_loaded", None) is not None:
            release_gpu_memory()


def _choose_device(device: str) -> str:
    import torch

    if device != "auto":
        return device
    return "cuda" if torch.cuda.is_available() and torch.cuda.mem_get_info()[0] > _FREE_GPU_BYTES else "cpu"


class Encoder(Helper):
    """A mean-pooled sentence encoder."""

    auto_class = "AutoModel"

    def check(self) -> None:
        if self.model.config.is_encoder_decoder:
            raise InputError(f"{self._label} is the wrong kind of model: expected a sentence encoder.")

    def embed(self, texts: Sequence[str]) -> Tensor:
        """A unit vector for each text."""
        import torch

        sums = [
            (self.model(**batch).last_hidden_state * batch["attention_mask"].unsqueeze(-1)).sum(dim=1)
            for batch in self.batches(texts)
        ]
        return torch.nn.functional.normalize(torch.cat(sums))

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The cosine of each pair."""
        texts = sorted({text for pair in pairs for text in pair}, key=lambda text: (len(text), text))
        vectors = dict(zip(texts, self.embed(texts), strict=True)) if texts else {}
        return [float(vectors[first] @ vectors[second]) for first, second in pairs]


class Judge(Helper):
    """A natural-language-inference classifier. Embeddings put opposites side by side; this does not."""

    auto_class = "AutoModelForSequenceClassification"
    has_head = True

    def check(self) -> None:
        self._entailment()

    def _entailment(self) -> int:
        for place, label in self.model.config.id2label.items():
            if label.lower() == "entailment":
                return int(place)
        raise InputError(f"{self._label} is the wrong kind of model: it has no label named entailment.")

    def equivalent(self, pairs: Sequence[tuple[str, str]]) -> list[bool]:
        """Whether each text of a pair more likely than not entails the other."""
        premises = [text for pair in pairs for text in pair]
        hypotheses = [text for pair in pairs for text in reversed(pair)]
        entails = [
            chance > 0.5
            for batch in self.batches(premises, hypotheses)
            for chance in self.model(**batch).logits.softmax(dim=-1)[:, self._entailment()].tolist()
        ]
        return [forth and back for forth, back in zip(entails[::2], entails[1::2], strict=True)]


class Filler(Helper):
    """A masked language model, which tells whether a word suits its place in a sentence."""

    auto_class = "AutoModelForMaskedLM"
    has_head = True

    def check(self) -> None:
        if self.tokenizer.mask_token is None:
            raise InputError(f"{self._label} is the wrong kind of model: it has no mask token.")

    def fits(self, before: str, after: str, words: Sequence[str]) -> list[float]:
        """Each word's log-probability in the gap, or minus infinity if it is not one token."""
        tokenizer = self.tokenizer
        before, after = (text.replace(tokenizer.mask_token, "") for text in (before, after))
        batch = next(self.batches([before + tokenizer.mask_token + after]))
        gap = batch["input_ids"][0] == tokenizer.mask_token_id
        spelled = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
        if not gap.any():  # it lies beyond the model's length
            return [-math.inf] * len(words)
        logprobs = self.model(**batch).logits[0, gap][0].log_softmax(dim=-1)
        return [float(logprobs[ids[0]]) if len(ids) == 1 else -math.inf for ids in spelled]


class Translator(Helper):
    """A Marian model, which knows one direction, or a T5 model, which is told it."""

    auto_class = "AutoModelForSeq2SeqLM"

    def __init__(self, name: str, flag: str, device: str) -> None:
        super().__init__(name, flag, device)
        config = read_json(self.snapshot.folder / "config.json")
        self.takes_direction = isinstance(config, dict) and "t5" in str(config.get("model_type"))
        if self.snapshot.revision and not self.takes_direction:
            self._fetch_vocabularies(name)

    def _fetch_vocabularies(self, name: str) -> None:
        """Marian's tokenizer has files of a kind that no language model needs."""
        from huggingface_hub import snapshot_download

        try:
            if len(list(self.snapshot.folder.glob("*.spm"))) < 2:
                snapshot_download(name, revision=self.snapshot.revision, allow_patterns=["*.spm"])
        except Exception as error:  # the hub client's exception types change with its HTTP library
            raise InputError(
                f"{self._label}: its tokenizer could not be fetched ({first_line(error)})."
            ) from error

    def translate(self, texts: Sequence[str], source: str, target: str) -> dict[str, str]:
        """Greedily. A text that is too long, or whose translation does not end, is left out, not cut."""
        task = f"translate {source} to {target}: " if self.takes_direction else ""
        sizes = {text: len(self.tokenizer(task + text, verbose=False)["input_ids"]) for text in texts}
        fitting = sorted(
            (text for text in sizes if sizes[text] <= self.most_tokens // 2), key=sizes.__getitem__
        )
        outputs: list[list[int]] = []
        for batch in self.batches([task + text for text in fitting]):
            outputs += self.model.generate(
                input_ids=batch["input_ids"],
                attention_mask=batch["attention_mask"],
                do_sample=False,
                num_beams=1,
                max_length=min(self._room(batch["input_ids"].shape[1]) + 1, self.most_tokens),
                forced_eos_token_id=None,
            ).tolist()
        return {
            text: self.tokenizer.decode(ids, skip_special_tokens=True).strip()
            for text, ids in zip(fitting, outputs, strict=True)
            if self.tokenizer.eos_token_id in ids[1 : self._room(sizes[text]) + 1]
        }

    @staticmethod
    def _room(tokens: int) -> int:
        return 2 * tokens + 8
