"""What an orchestrator calls. None of it needs the signing key or a running server."""
