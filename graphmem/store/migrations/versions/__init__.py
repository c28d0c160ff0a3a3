"""One module for each store format, oldest first."""
