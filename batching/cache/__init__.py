"""Vectors in memory and on disk."""
