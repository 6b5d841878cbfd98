"""Layer 1 across files: what every language's binder is given, and what it returns."""
