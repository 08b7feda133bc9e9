"""Bounds on input that lie well above real use."""

MAX_ROW_BYTES = 16 * 2**20
MAX_NESTING = 64
MAX_DECOMPRESSED_BYTES = 32 * 2**30
# A JSON document, unlike JSON Lines, is held in memory whole.
MAX_DOCUMENT_BYTES = 2**30
