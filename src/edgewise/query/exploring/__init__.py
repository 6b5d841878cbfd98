"""How does this work? From a question in plain words to the few symbols that matter, without a model."""
