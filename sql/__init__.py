"""Every parser and metric, as SQL files."""
