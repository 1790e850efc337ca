"""A tool call that waits for a person: its exact arguments, its names, and the gate that it is judged as."""
