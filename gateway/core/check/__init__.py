"""What the orchestrator is told: each gate's verdict, the resume plan, and the safe repairs."""
