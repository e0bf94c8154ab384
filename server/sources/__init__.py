"""From inline texts or paths to a corpus of items and windows."""
