"""The format of a run's folder, which is the contract between `generate` and `score`. See docs/archive.md."""
