"""The LLM's part in `add`: facts that the rules missed, contradictions, and hazards.

`asking` puts the question, `drafting` keeps what the user's own words bear out, `withholding`
screens that for consent, and `settling` applies it under the store's lock.
"""
