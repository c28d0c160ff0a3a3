"""`Memory` for an event loop."""
