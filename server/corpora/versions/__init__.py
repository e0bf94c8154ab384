"""Two corpora as the new and the old version of one thing, with items that can be compared."""
