"""Reading one call, asking about it, and following what became of calls. None of it needs the signing key."""
