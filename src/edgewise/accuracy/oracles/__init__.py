"""Sources of truth, one module for each language."""
