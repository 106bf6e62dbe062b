"""The search MCP servers that a user adds."""
