"""Benchmarks that users can run: `graphmem eval`."""
