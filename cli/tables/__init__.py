"""What the terminal shows: results as tables for people."""
