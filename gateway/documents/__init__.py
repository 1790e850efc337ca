"""Bytes in, one document model out. It knows nothing of gates.

`model` is what a reviewer reads, `registry` says which reader takes a file, and `child` runs a reader within limits.
"""
