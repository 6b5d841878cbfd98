"""Answers as lines of text, for the command line, the MCP tools and the hooks alike."""
