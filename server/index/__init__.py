"""Corpora with their vectors and keywords, in memory and on disk."""
