"""`hitl proxy`, which stands between an MCP client and a stdio server, and gates the calls of its tools."""
