"""Faults done to real `hitl serve` processes. The tests run them short, and `scripts/faults` runs them long."""
