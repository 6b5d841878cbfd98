"""Layer 1 for every language that is described by a query file alone. docs/languages.md has the vocabulary."""
