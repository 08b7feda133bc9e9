"""What every layer needs and none owns: user-facing errors and the reading of text files."""
