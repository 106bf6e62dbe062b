"""MCP, on the official SDK: over stdio for one user, and over HTTP for a team."""
