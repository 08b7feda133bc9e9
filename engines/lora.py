"""A LoRA adapter as peft saves it: finding it, hashing it, and what the runtimes cannot apply."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from .base import EngineConfig
from .weights import content_hash, model_folder, model_json

_log = logging.getLogger(__name__)

_CONFIG = "adapter_config.json"
_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")
# peft's variations on plain LoRA. A GPU runtime may pass over one in silence.
_VARIATIONS = (
    *("use_dora", "lora_bias", "rank_pattern", "alpha_pattern", "modules_to_save", "layer_replication"),
    *("trainable_token_indices", "target_parameters"),
)


@dataclass(frozen=True)
class Lora:
    folder: Path
    settings: dict[str, Any]
    sha256: str  # of its config and all its weights

    @property
    def rank(self) -> int:
        return int(self.settings["r"])

    def require_plain(self, engine: str) -> None:
        found = [name for name in _VARIATIONS if self.settings.get(name)]
        found += ["bias"] * (self.settings.get("bias", "none") != "none")
        # PiSSA and its kin change the base weights as they load.
        initial = self.settings.get("init_lora_weights", True)
        found += ["init_lora_weights"] * (initial not in (True, False, "gaussian", "eva", "orthogonal"))
        if found:
            raise InputError(
                f"The {engine} engine applies plain LoRA only, and {self.folder} uses {' and '.join(found)}. "
                "Use --engine transformers, or merge it into its base model and pass the result as --model."
            )


def find_lora(config: EngineConfig) -> Lora | None:
    if config.adapter is None:
        return None
    folder = Path(config.adapter).expanduser().resolve()
    weights = [folder / name for name in _WEIGHTS if (folder / name).is_file()]
    if not (settings := model_json(folder, _CONFIG)) or not weights:
        raise InputError(f"--adapter {config.adapter}: expected a folder with {_CONFIG} and {_WEIGHTS[0]}.")
    is_lora = settings.get("peft_type", "LORA") == "LORA" and type(settings.get("r")) is int
    if not is_lora or settings.get("alora_invocation_tokens"):
        raise InputError(f"--adapter {config.adapter}: this is not a LoRA that applies to every token.")
    return Lora(folder, settings, content_hash([folder / _CONFIG, weights[0]]))


def lora_identity(lora: Lora | None) -> dict[str, str | None]:
    return {"adapter": lora.folder.name if lora else None, "adapter_sha256": lora.sha256 if lora else None}


def load_lora(config: EngineConfig) -> Lora | None:
    """As `find_lora`, with warnings. An adapter fits any model of its shape, even the wrong one."""
    if not (lora := find_lora(config)):
        return None
    trained_on = str(lora.settings.get("base_model_name_or_path") or config.model)
    if Path(trained_on).name.lower() != Path(config.model).resolve().name.lower():
        _log.warning(f"Warning: the adapter was trained on {trained_on}, and --model is {config.model}.")
    if _template(lora.folder) not in (None, _template(model_folder(config))):
        _log.warning(
            "Warning: the adapter has a chat template of its own, but the model's is used. For the "
            "adapter's, copy its tokenizer files over a copy of the model's folder."
        )
    return lora


def _template(folder: Path) -> Any:
    if (path := folder / "chat_template.jinja").is_file():
        return path.read_text(encoding="utf-8", errors="replace")
    return model_json(folder, "tokenizer_config.json").get("chat_template")
