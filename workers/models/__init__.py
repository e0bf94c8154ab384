"""A model's files and what they say, without running it."""
