"""What the terminal and MCP share."""
