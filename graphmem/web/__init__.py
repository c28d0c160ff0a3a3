"""The page of `graphmem ui`, and the JSON API under it."""
