"""Requests in, completions out. Engines know nothing of datasets or arms."""
