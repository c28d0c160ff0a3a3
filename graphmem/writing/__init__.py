"""The write route: normalise, screen, store, extract, reconcile."""
