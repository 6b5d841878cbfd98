"""From one file's text to its facts. Knows one file and nothing else."""
