"""Fuzz targets for `scripts/fuzz`. Each module has `check(data)`, which raises on a fault, and `seeds()`."""
