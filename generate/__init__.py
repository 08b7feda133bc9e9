"""Datasets and prompts in, an archive out."""
