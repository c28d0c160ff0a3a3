"""LongMemEval: a question about a history of some fifty conversations."""
