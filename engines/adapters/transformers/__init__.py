"""The engine that runs a model in this process, with Hugging Face transformers."""

from .engine import TransformersEngine

__all__ = ["TransformersEngine"]
