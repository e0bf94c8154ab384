"""An expression in, SQLite's SQL out, with every value converted by what it meets. Only this imports sqlglot."""
