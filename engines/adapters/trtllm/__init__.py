"""TensorRT-LLM, through a built engine or its PyTorch back end."""

from .engine import TrtllmEngine

__all__ = ["TrtllmEngine"]
