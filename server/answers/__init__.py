"""What a tool found, as an answer that fits and as files."""
