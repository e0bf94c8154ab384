"""What changed between two versions of a text or a table. Words decide what is the same, and a cosine never does."""
