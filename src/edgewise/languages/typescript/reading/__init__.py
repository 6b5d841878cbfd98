"""From one file's syntax to its symbols, terms and uses. Each module reads one part of the language."""
