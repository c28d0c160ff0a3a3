"""InMind: one fact lies in a long history, and a request that does not resemble it follows."""
