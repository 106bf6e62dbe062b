"""The ways in: the tools, the command line, MCP and dsh. Each parses, calls the client and prints."""
