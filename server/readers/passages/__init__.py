"""Cut prose and code into passages."""
