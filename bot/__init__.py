"""The front ends and the command line. Internal: only the commands, settings, routes and MCP tools are offered."""
