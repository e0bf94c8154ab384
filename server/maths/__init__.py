"""The maths that several tools share. It works on arrays, and knows nothing of MCP, files or async."""
