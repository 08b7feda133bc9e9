"""Writing a run's folder, and reading back enough of it to carry on. See docs/archive.md."""
