"""What a handle may see, and how things stand there now. Writing and reading both build on it."""
