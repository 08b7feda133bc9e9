"""Choose a device and a dtype, and load a model onto them."""

from __future__ import annotations

import importlib
import re
from pathlib import Path
from typing import Any

import torch
import transformers

from ....common.errors import InputError
from ...base import EngineConfig
from ...chat import load_error
from ...lora import Lora
from ...weights import first_line, no_progress_bars
from .memory import is_out_of_memory
from .packed import ATTENTION, can_pack

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


def check_settings(config: EngineConfig) -> None:
    if config.dtype != "auto" and config.dtype not in _DTYPES:
        raise InputError(f"--dtype must be auto, {', '.join(_DTYPES)}; not {config.dtype!r}.")
    if config.batch_size is not None and config.batch_size < 1:
        raise InputError("--batch-size must be at least 1.")


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cpu":
        return torch.device("cpu")
    match = re.fullmatch(r"cuda(?::([0-9]+))?", name)
    if not match:
        raise InputError(f"--device must be auto, cpu, cuda or cuda:N; not {name!r}.")
    index, count = int(match[1] or 0), torch.cuda.device_count()
    if index >= count:
        raise InputError(f"There is no device {name}: torch {torch.__version__} sees {count} GPUs.")
    return torch.device("cuda", index)


def decoder_config(config: EngineConfig, folder: Path) -> Any:
    try:
        found = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=config.trust_remote_code)
    except Exception as error:  # damaged files surface as many types
        raise load_error(config, error) from error
    masked = any(name.endswith("ForMaskedLM") for name in found.architectures or ())
    if masked or getattr(found, "is_encoder_decoder", False):
        raise InputError(f"{config.model} is not a decoder-only language model.")
    return found


def load_model(config: EngineConfig, folder: Path, device: torch.device, context_length: int) -> Any:
    model_config = decoder_config(config, folder)
    loader: Any = transformers.AutoModelForCausalLM
    try:
        with no_progress_bars():
            model, report = loader.from_pretrained(
                folder,
                dtype=_DTYPES.get(config.dtype) or _suitable_dtype(device, model_config),
                device_map=device,
                attn_implementation=ATTENTION if can_pack(model_config, context_length) else None,
                trust_remote_code=config.trust_remote_code,
                output_loading_info=True,
            )
    except Exception as error:  # damaged files surface as many types
        if is_out_of_memory(error):
            raise InputError(f"{config.model} does not fit in the free memory of {device}.") from error
        raise load_error(config, error) from error
    # transformers fills the gaps with random numbers, and only warns.
    if missing := sorted(report["missing_keys"]):
        raise InputError(f"{config.model} is not a whole language model: it has no weights for {missing[0]}.")
    # The checkpoint's own top-k, repetition penalty and the like must not reach `generate`.
    model.generation_config = type(model.generation_config)()
    return model.eval()


def apply_lora(model: Any, lora: Lora, config: EngineConfig) -> Any:
    """Beside the weights, not merged: in half precision, merging would round small changes away."""
    peft, folder = importlib.import_module("peft"), str(lora.folder)
    mismatch = f"--adapter {config.adapter} does not fit {config.model}"
    try:
        wrapped = peft.PeftModel(model, peft.PeftConfig.from_pretrained(folder))
        report = wrapped.load_adapter(folder, "default", torch_device=str(model.device))
    except Exception as error:  # damaged files surface as many types
        raise InputError(f"{mismatch}: {first_line(error)}.") from error
    # peft only warns of these, and the base model would answer.
    if strays := [*report.missing_keys, *report.unexpected_keys]:
        raise InputError(f"{mismatch}: only one of them has {strays[0]}.")
    return wrapped.get_base_model().eval()


def _suitable_dtype(device: torch.device, model_config: Any) -> torch.dtype:
    if device.type == "cpu":
        return torch.float32
    if model_config.dtype == torch.float16 or torch.cuda.get_device_capability(device) < (8, 0):
        return torch.float16
    return torch.bfloat16
