"""Paths in, a corpus out: documents, keywords and the stored index."""
