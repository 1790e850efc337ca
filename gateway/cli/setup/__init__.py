"""Commands that set a gateway up for real work."""
