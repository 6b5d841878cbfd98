"""The MCP server. docs/agents.md describes its tools."""
