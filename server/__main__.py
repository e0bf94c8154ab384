"""`python -m mcp_local_semantics.server` serves MCP on stdio."""

from .cli.main import main

if __name__ == "__main__":
    main(["serve"])
