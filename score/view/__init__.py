"""`steady view`: a local page that leads from any figure to the responses behind it."""
