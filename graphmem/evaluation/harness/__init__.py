"""What the benchmarks share: stores, the systems under comparison, statistics and saved runs."""
