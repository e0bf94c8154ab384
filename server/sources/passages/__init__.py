"""Cut prose, code and logs into items."""
