"""Commands for the orchestrator."""
