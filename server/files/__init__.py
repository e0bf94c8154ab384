"""Paths in, files out: roots, the walk, globs, ignore rules and secrets."""
