"""Reads transcripts, and the exports of other products."""
