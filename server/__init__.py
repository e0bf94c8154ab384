"""The async front end: MCP, the command line, and the four tools behind both."""
