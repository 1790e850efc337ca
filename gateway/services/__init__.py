"""What the gateway does: each service reads the store, applies the rules of the core, and writes."""
