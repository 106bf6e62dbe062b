"""Every way out of the process: HTTP, MCP and child programs."""
