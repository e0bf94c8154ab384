"""The `local-semantics` command."""
