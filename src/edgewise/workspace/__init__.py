"""The files of a project: which they are, how they are decoded, and the settings."""
