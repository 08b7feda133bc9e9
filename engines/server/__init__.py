"""Any server that speaks OpenAI's chat completions."""

from .engine import ServerEngine, recorded_name

__all__ = ["ServerEngine", "recorded_name"]
