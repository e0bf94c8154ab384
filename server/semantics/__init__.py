"""The maths. It takes and returns arrays and strings, and knows nothing of MCP, files or async."""
