"""Finding out why a request would not reach someone, before a real one fails to."""
