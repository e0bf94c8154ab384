"""One engine process for all of a user's servers."""
