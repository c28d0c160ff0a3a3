"""One scope and the map as a property graph, and the reasons behind a recall."""
