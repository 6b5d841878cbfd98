"""The language server that answers editors from the index."""
