"""Ours beside each peer, on the same work. `make bench` runs them; see docs/benchmarks.md."""
