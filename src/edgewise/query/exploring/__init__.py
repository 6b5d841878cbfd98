"""How does this work? From a question in plain words to the few symbols that matter, without a model."""

BUDGET = 12_000
"""The characters of an answer as text, unless another number is asked for."""
