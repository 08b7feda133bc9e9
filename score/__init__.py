"""Archives and logs in, metrics out."""
