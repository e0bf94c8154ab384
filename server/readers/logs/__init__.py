"""Log lines as events and as templates."""
