"""The limits on reading one file. docs/documents.md states them."""

FILE_BYTES = 50_000_000
LARGEST_TEXT = 20_000_000
MEMORY = 2**30
MEMORY_WITH_PROGRAM = 4 * 2**30
"""Of address space. LibreOffice reserves far more than it uses."""
SECONDS = 60
FLAG_SECONDS = 20
MODEL_BYTES = 32 * 2**20
