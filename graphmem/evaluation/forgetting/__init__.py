"""A simulated life on the injected clock, to see what is forgotten and what that costs."""
