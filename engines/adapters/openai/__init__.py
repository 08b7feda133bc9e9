"""Any server that speaks OpenAI's chat completions."""

from .engine import ServerEngine

__all__ = ["ServerEngine"]
