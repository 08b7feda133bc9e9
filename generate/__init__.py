"""Datasets and prompts in, an archive out."""

from .api import generate
from .session import Summary

__all__ = ["Summary", "generate"]
