"""`hitl follow`: starting the orchestrator's command when people have decided or asked something."""
