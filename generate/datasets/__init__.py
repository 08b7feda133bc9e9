"""Benchmarks and users' own questions, read into items."""

from .benchmarks import BENCHMARKS
from .load import load_dataset, load_datasets, load_parts

__all__ = ["BENCHMARKS", "load_dataset", "load_datasets", "load_parts"]
