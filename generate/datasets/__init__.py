"""Benchmarks and users' own questions, read into items."""

from .load import BENCHMARKS, load_dataset

__all__ = ["BENCHMARKS", "load_dataset"]
