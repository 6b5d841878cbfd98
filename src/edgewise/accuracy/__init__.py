"""The graph measured against compilers and runs."""
