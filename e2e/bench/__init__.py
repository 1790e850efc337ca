"""The benchmark that `scripts/bench` runs. docs/performance.md gives its method and its figures."""
