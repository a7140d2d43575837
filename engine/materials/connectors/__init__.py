"""Connectors: MCP servers whose tools speakers may call. Only `session` and `transports` import the slow `mcp`."""
