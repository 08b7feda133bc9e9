"""A team's own extractor as a parser: `--parser FILE.py:FUNCTION`, or a callable."""
