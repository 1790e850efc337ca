"""SIGKILL before the first durable step of a piece of work, then before the second, and so on until it gets through."""
