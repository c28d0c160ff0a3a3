"""Finds what a user's turn says is true, or no longer true. All pure functions."""
