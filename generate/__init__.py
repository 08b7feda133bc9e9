"""Datasets and prompts in, an archive out."""

from .api import generate
from .run.session import Summary

__all__ = ["Summary", "generate"]
