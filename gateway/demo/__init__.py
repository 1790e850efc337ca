"""`hitl demo`: the real gateway over sample engagements, with a sample orchestrator."""
