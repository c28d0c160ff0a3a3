"""Adapters for agent frameworks. They use the public API alone."""
