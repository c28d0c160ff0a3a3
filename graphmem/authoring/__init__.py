"""Tools for whoever writes a pack: start, lint, test, explain, count and export it."""
